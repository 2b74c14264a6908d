import { z } from 'zod';
import type { Passage } from '../../code/search/ranked/chunks.ts';
import { defineTool } from '../tool.ts';
import { coverageNote, permitted } from './scope.ts';

export const codeSearch = defineTool({
  name: 'code_search',
  description: 'Rank the whole project by a few words, for when you do not know the exact name to grep for.',
  schema: z.object({
    query: z.string().trim().min(1).max(1000),
    expand: z.boolean().optional().describe('Favour symbols that much other code calls'),
  }),
  parallel: true,
  prepare: ({ query, expand = false }, { checkout, signal, searchable }) => ({
    proposal: { kind: 'read', activity: 'search', summary: `Searched the code for ${query}` },
    async apply() {
      const { codeIndexOf } = await import('../../code/search/ranked/code-index.ts');
      const found = await codeIndexOf(checkout).search(query, { expand, limit: 10, signal });
      const { results: passages, notes } = permitted(found.passages, searchable);
      const lines = passages.length > 0 ? passages.map(describe) : ['No matches. Try other words, or grep.'];
      return {
        text: [...lines, ...notes, coverageNote(found.coverage)].join('\n'),
        view: { kind: 'matches', matches: passages.map(({ path, line, text }) => ({ path, line, text })) },
      };
    },
  }),
});

function describe({ path, line, text, symbol, matched }: Passage): string {
  return `${path}:${line}${symbol ? ` in ${symbol}` : ''} (matched: ${matched.join(', ')})\n  ${text}`;
}
