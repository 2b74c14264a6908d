import { z } from 'zod';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import type { SymbolTarget } from '../../code/lsp/navigate/target.ts';
import { defineTool, type Outcome } from '../tool.ts';
import { formatLocations, listing, viewOf } from './listing.ts';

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
function defineLookup({ name, description, summary, answer }: Lookup) {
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

export const lspDefinition = defineLookup({
  name: 'lsp_definition',
  description: 'Find where a name is defined.',
  summary: 'Looked for the definition of',
  answer: async ({ definition }, checkout, ...about) =>
    listing(await definition(checkout, ...about), 'No definition found.', checkout),
});

export const lspReferences = defineLookup({
  name: 'lsp_references',
  description: 'Find every use of a symbol, without others of the same name.',
  summary: 'Looked for references to',
  answer: async ({ references }, checkout, ...about) =>
    listing(await references(checkout, ...about), 'No references found.', checkout),
});

export const lspHover = defineLookup({
  name: 'lsp_hover',
  description: "Show a name's type and documentation.",
  summary: 'Looked up the type of',
  async answer({ hover }, ...about) {
    const { value, source } = await hover(...about);
    return { text: `${value || 'Nothing is known about it.'}\n${source}` };
  },
});

export const lspCalls = defineLookup({
  name: 'lsp_calls',
  description: 'List what calls a function, and what it calls.',
  summary: 'Followed the calls of',
  async answer({ calls }, checkout, ...about) {
    const { value, source } = await calls(checkout, ...about);
    if (!value) return { text: `That is not a function or a method.\n${source}` };
    const { callers, callees } = value;
    const outgoing = formatLocations(callees ?? [], callees ? 'Nothing.' : 'The server cannot tell.', checkout);
    return {
      text: ['Called by:', ...formatLocations(callers, 'Nothing.', checkout), 'Calls:', ...outgoing, source].join('\n'),
      view: viewOf([...callers, ...(callees ?? [])]),
    };
  },
});
