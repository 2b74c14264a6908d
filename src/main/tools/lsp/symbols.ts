import { z } from 'zod';
import { filesOf } from '../../checkout/files/files.ts';
import { defineTool } from '../tool.ts';
import { listing } from './listing.ts';

export const lspSymbols = defineTool({
  name: 'lsp_symbols',
  description: "List a file's classes, functions and variables, or find them by name in the whole project.",
  schema: z.object({
    path: z.string().optional(),
    query: z.string().trim().max(500).regex(/^.*$/, 'must be one line').optional().describe('A part of the name'),
  }),
  parallel: true,
  async prepare({ path: spelled, query }, context) {
    const { checkout, signal } = context;
    const { path, stat } = await filesOf(checkout).resolve(spelled || '.');
    if (!stat) throw new Error(`${path} does not exist.`);
    const isFolder = stat.kind === 'folder';
    if (isFolder && !query) throw new Error('Give the path of a file, or a query.');
    const summary = query ? `Looked for symbols named ${query}` : `Listed the symbols of ${path}`;
    return {
      proposal: { kind: 'read', activity: 'search', summary, paths: isFolder ? [] : [path] },
      async apply() {
        const { findSymbols, symbolsIn } = await import('../../code/lsp/navigate/symbols.ts');
        return listing(
          await (isFolder ? findSymbols : symbolsIn)(checkout, path, query ?? '', signal),
          'No symbols found.',
          context,
        );
      },
    };
  },
});
