import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import type { StructuralHit } from '../../code/search/syntax/patterns.ts';
import { defineTool } from '../tool.ts';
import { inScope, leftOutNotes, permitted, resolveScope } from './scope.ts';

const limit = 100;

export const astGrepSearch = defineTool({
  name: 'ast_grep_search',
  description:
    'Find code by its syntax, whatever its layout. The pattern is code in which $A matches one node and $$$A any number, e.g. fetch($URL, $$$REST).',
  schema: z.object({
    pattern: z.string().trim().min(1).max(2000),
    language: z.string().optional().describe('By default, each file is read in its own'),
    path: z.string().optional(),
  }),
  parallel: true,
  async prepare({ pattern, language, path }, { checkout, signal, searchable }) {
    const scope = await resolveScope(checkout, path);
    return {
      proposal: { kind: 'read', activity: 'search', summary: `Searched for code like ${pattern}${inScope(scope)}` },
      async apply() {
        const { findStructure } = await import('../../code/search/syntax/syntax.ts');
        const found = await findStructure(checkout, pattern, { language, path: scope, limit, signal });
        const { results, notes } = permitted(found.results, searchable);
        const lines = results.length > 0 ? results.flatMap(describe) : ['No matches.'];
        if (!found.complete) lines.push(`[Showing the first ${limit} matches. Narrow the pattern or path.]`);
        if (found.unread.length > 0) {
          lines.push(
            `[${count(found.unread.length, 'file')} over 1 MiB or unreadable, such as ${found.unread[0]}, not parsed. Use grep.]`,
          );
        }
        if (found.otherLanguages.length > 0) {
          lines.push(
            `[${count(found.otherLanguages.length, 'file')} with no grammar, such as ${found.otherLanguages[0]}, not parsed. Use grep.]`,
          );
        }
        const matches = results.map(({ captures, ...match }) => match);
        return {
          text: [...lines, ...notes, ...leftOutNotes(found.leftOut)].join('\n'),
          view: { kind: 'matches', matches },
        };
      },
    };
  },
});

function describe({ path, line, text, captures }: StructuralHit): string[] {
  return [`${path}:${line}:${text}`, ...Object.entries(captures).map(([name, value]) => `  ${name} = ${value}`)];
}
