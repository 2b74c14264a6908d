import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { searchOf, upTo } from '../../code/search/search.ts';
import type { Hit } from '../../host/search.ts';
import { defineTool } from '../tool.ts';
import { inScope, leftOutNotes, permitted, readableScope, withoutDenied } from './scope.ts';

const shown = 100;
/** Looking further than is shown gives a total, and the same first matches every time. */
const counted = 2000;
const mostContext = 100;

export const grep = defineTool({
  name: 'grep',
  description: 'Search file contents with a regex (ripgrep). Start it with (?i) to ignore case.',
  schema: z.object({
    pattern: z
      .string()
      .min(1)
      .max(10_000)
      .regex(/^[^\n\0]*$/, 'is matched a line at a time, and cannot hold a line break or a NUL'),
    path: z.string().optional(),
    glob: z.string().max(1000).optional().describe('e.g. *.ts'),
    context: z.number().int().min(0).max(mostContext).optional().describe('Lines around'),
  }),
  everyday: true,
  parallel: true,
  async prepare({ pattern, path, glob, context }, toolContext) {
    const { checkout, signal } = toolContext;
    const scope = await readableScope(checkout, path);
    const summary = `Searched for ${pattern}${inScope(scope.nameOf(scope.path))}`;
    return {
      proposal: { kind: 'read', activity: 'search', summary, outside: scope.outside },
      async apply() {
        const options = { path: scope.path, glob, context, limit: counted, explainEmpty: true, signal };
        const found = await searchOf(scope.checkout).grep(pattern, options);
        const allowed = scope.inProject
          ? permitted(found.results, toolContext.searchable)
          : withoutDenied(found.results, (hit) => hit.path, scope, toolContext);
        const all = allowed.results.map((hit) => ({ ...hit, path: scope.nameOf(hit.path) }));
        const { results: hits, complete } = upTo(shown, all);
        const lines = hits.length > 0 ? describe(hits, context) : ['No matches.'];
        if (!complete) {
          const amount = count(all.filter((hit) => !hit.context).length, 'match', 'matches');
          const where = savedOutputsOf(checkout).save(describe(all, context).join('\n'), lines.length + 1);
          const total = found.complete ? amount : `more than ${amount}`;
          lines.push(`[Showing ${shown} of ${total}. Narrow the pattern, path or glob. ${where}]`);
        }
        if (glob && isSecretFile(glob.replaceAll('*', '')))
          lines.push('[Files that may hold secrets are not searched.]');
        const text = [...lines, ...allowed.notes, ...leftOutNotes(found.leftOut)].join('\n');
        const matches = hits.filter((hit) => !hit.context);
        return scope.inProject ? { text, view: { kind: 'matches', matches } } : { text };
      },
    };
  },
});

/** As grep prints them: `path:line:` for a match, `path-line-` for a line around one, and `--` for a gap. */
function describe(hits: Hit[], context = 0): string[] {
  return hits.flatMap(({ path, line, text, context: around }, index) => {
    const before = hits[index - 1];
    const gap = context > 0 && before && (before.path !== path || before.line !== line - 1);
    return [...(gap ? ['--'] : []), [path, line, text].join(around ? '-' : ':')];
  });
}
