import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { searchOf } from '../../code/search/search.ts';
import { defineTool } from '../tool.ts';
import { inScope, leftOutNotes, readableScope, withoutDenied } from './scope.ts';

const shown = 200;
const counted = 20_000;

export const glob = defineTool({
  name: 'glob',
  description: 'Find files by name, e.g. src/**/*.test.ts',
  schema: z.object({ pattern: z.string().min(1).max(1000), path: z.string().optional() }),
  everyday: true,
  parallel: true,
  async prepare({ pattern, path }, context) {
    const { checkout, signal } = context;
    const scope = await readableScope(checkout, path);
    const summary = `Looked for ${pattern}${inScope(scope.nameOf(scope.path))}`;
    return {
      proposal: { kind: 'read', activity: 'search', summary, outside: scope.outside },
      async apply() {
        const options = { path: scope.path, glob: pattern, limit: counted, explainEmpty: true, signal };
        const found = await searchOf(scope.checkout).glob(options);
        const allowed = withoutDenied(found.results, (file) => file, scope, context);
        const all = allowed.results.map((file) => scope.nameOf(file));
        const paths = all.slice(0, shown);
        const lines = paths.length > 0 ? [...paths] : ['No files match.'];
        if (all.length > shown) {
          const total = `${found.complete ? '' : 'more than '}${count(all.length, 'file')}`;
          const where = savedOutputsOf(checkout).save(all.join('\n'), shown + 1);
          lines.push(`[Showing ${shown} of ${total}. Narrow the pattern or path. ${where}]`);
        }
        return {
          text: [...lines, ...allowed.notes, ...leftOutNotes(found.leftOut)].join('\n'),
          view: scope.inProject ? { kind: 'matches', matches: paths.map((file) => ({ path: file })) } : undefined,
        };
      },
    };
  },
});
