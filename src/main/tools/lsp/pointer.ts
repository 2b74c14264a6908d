import { z } from 'zod';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import type { SymbolTarget } from '../../code/lsp/navigate/target.ts';
import { defineTool, type Outcome } from '../tool.ts';

const fromOne = z.number().int().min(1).optional();

export const symbolArguments = z.object({
  path: z.string(),
  symbol: z.string().trim().min(1).max(500).optional().describe('A name in that file, such as total or Cart.total'),
  line: fromOne,
  column: fromOne.describe('With line, instead of symbol'),
});

type Lookups = typeof import('../../code/lsp/navigate/lookups.ts');

interface Lookup {
  name: string;
  description: string;
  /** What the card says before the name. */
  summary: string;
  answer(lookups: Lookups, ...about: [Checkout, SymbolTarget, AbortSignal]): Promise<Outcome>;
}

/** A tool that asks about one name in one file. */
export function defineLookup({ name, description, summary, answer }: Lookup) {
  return defineTool({
    name,
    description,
    schema: symbolArguments,
    parallel: true,
    async prepare(args, { checkout, signal }) {
      const { path } = await filesOf(checkout).resolve(args.path);
      const subject = args.symbol ?? [path, args.line, args.column].filter(Boolean).join(':');
      return {
        proposal: { kind: 'read', activity: 'search', summary: `${summary} ${subject}`, paths: [path] },
        async apply() {
          const { targetOf } = await import('../../code/lsp/navigate/target.ts');
          const target = await targetOf(checkout, { ...args, path });
          return answer(await import('../../code/lsp/navigate/lookups.ts'), checkout, target, signal);
        },
      };
    },
  });
}
