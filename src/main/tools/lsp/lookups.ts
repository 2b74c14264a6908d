import { linesOf, listing, viewOf } from './listing.ts';
import { defineLookup } from './pointer.ts';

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
    const outgoing = linesOf(callees ?? [], callees ? 'Nothing.' : 'The server cannot tell.', checkout);
    return {
      text: ['Called by:', ...linesOf(callers, 'Nothing.', checkout), 'Calls:', ...outgoing, source].join('\n'),
      view: viewOf([...callers, ...(callees ?? [])]),
    };
  },
});
