import type { Checkout } from './checkout.ts';

type Place = Pick<Checkout, 'id' | 'notify'>;

const reported = new WeakMap<Place, Map<string, string[]>>();

/** `problems` is all that is wrong with `source` now. Each gets one notice, which is taken back when it is gone. */
export function reportProblems(checkout: Place, source: string, problems: string[]): void {
  const known = reported.get(checkout) ?? new Map<string, string[]>();
  const before = known.get(source) ?? [];
  reported.set(checkout, known.set(source, problems));
  for (const text of before) if (!problems.includes(text)) checkout.notify('workspaces/resolved', { text });
  for (const text of problems.filter((problem) => !before.includes(problem)))
    checkout.notify('workspaces/notice', { workspace: checkout.id, level: 'warning', text });
}
