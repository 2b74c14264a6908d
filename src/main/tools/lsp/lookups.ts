import { z } from 'zod';
import { filesOf } from '../../checkout/files/files.ts';
import type { SymbolTarget } from '../../code/lsp/navigate/target.ts';
import { defineTool, type Outcome } from '../tool.ts';
import { formatLocations, type LookupContext, listing, viewOf } from './listing.ts';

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
  answer(lookups: Lookups, target: SymbolTarget, context: LookupContext): Promise<Outcome>;
}

/** A tool that asks about one name in one file. */
function defineLookup({ name, description, summary, answer }: Lookup) {
  return defineTool({
    name,
    description,
    schema: symbolArguments,
    parallel: true,
    async prepare(args, context) {
      const { checkout } = context;
      const { path } = await filesOf(checkout).resolve(args.path);
      const subject = args.symbol ?? [path, args.line, args.column].filter(Boolean).join(':');
      return {
        proposal: { kind: 'read', activity: 'search', summary: `${summary} ${subject}`, paths: [path] },
        async apply() {
          const { targetOf } = await import('../../code/lsp/navigate/target.ts');
          const target = await targetOf(checkout, { ...args, path });
          return answer(await import('../../code/lsp/navigate/lookups.ts'), target, context);
        },
      };
    },
  });
}

export const lspDefinition = defineLookup({
  name: 'lsp_definition',
  description: 'Find where a name is defined.',
  summary: 'Looked for the definition of',
  answer: async ({ definition }, target, context) =>
    listing(await definition(context.checkout, target, context.signal), 'No definition found.', context),
});

export const lspReferences = defineLookup({
  name: 'lsp_references',
  description: 'Find every use of a symbol, without others of the same name.',
  summary: 'Looked for references to',
  answer: async ({ references }, target, context) =>
    listing(await references(context.checkout, target, context.signal), 'No references found.', context),
});

export const lspHover = defineLookup({
  name: 'lsp_hover',
  description: "Show a name's type and documentation.",
  summary: 'Looked up the type of',
  async answer({ hover }, target, { checkout, signal }) {
    const { value, source } = await hover(checkout, target, signal);
    return { text: `${value || 'Nothing is known about it.'}\n${source}` };
  },
});

export const lspCalls = defineLookup({
  name: 'lsp_calls',
  description: 'List what calls a function, and what it calls.',
  summary: 'Followed the calls of',
  async answer({ calls }, target, context) {
    const { value, source } = await calls(context.checkout, target, context.signal);
    if (!value) return { text: `That is not a function or a method.\n${source}` };
    const { callers, callees } = value;
    const outgoing = formatLocations(callees ?? [], callees ? 'Nothing.' : 'The server cannot tell.', context);
    return {
      text: ['Called by:', ...formatLocations(callers, 'Nothing.', context), 'Calls:', ...outgoing, source].join('\n'),
      view: viewOf([...callers, ...(callees ?? [])]),
    };
  },
});
