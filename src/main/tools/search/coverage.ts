import { count } from '../../../shared/format.ts';
import type { Coverage } from '../../code/search/ranked/corpus.ts';

const reasons = {
  binary: 'binary',
  large: 'over 1 MiB',
  minified: 'minified or lock files',
  unreadable: 'unreadable',
  overflow: 'past the limit of 100,000',
} as const;

export function coverageNote({ indexed, omitted }: Coverage): string {
  const parts = Object.entries(reasons).flatMap(([reason, wording]) => {
    const amount = omitted[reason as keyof typeof reasons];
    return amount ? [count(amount, wording, wording)] : [];
  });
  return `[Searched ${count(indexed, 'file')}.${parts.length > 0 ? ` Left out: ${parts.join(', ')}.` : ''}]`;
}
