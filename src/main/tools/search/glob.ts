import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { searchOf } from '../../code/search/search.ts';
import { defineTool } from '../tool.ts';
import { inScope, leftOutNotes, resolveScope } from './scope.ts';

const shown = 200;
const counted = 20_000;

export const glob = defineTool({
  name: 'glob',
  description: 'Find files by name, e.g. src/**/*.test.ts',
  schema: z.object({ pattern: z.string().min(1).max(1000), path: z.string().optional() }),
  everyday: true,
  parallel: true,
  async prepare({ pattern, path }, { checkout, signal }) {
    const scope = await resolveScope(checkout, path);
    return {
      proposal: { kind: 'read', activity: 'search', summary: `Looked for ${pattern}${inScope(scope)}` },
      async apply() {
        const options = { path: scope, glob: pattern, limit: counted, explainEmpty: true, signal };
        const found = await searchOf(checkout).glob(options);
        const paths = found.results.slice(0, shown);
        const lines = paths.length > 0 ? [...paths] : ['No files match.'];
        if (found.results.length > shown) {
          const total = `${found.complete ? '' : 'more than '}${count(found.results.length, 'file')}`;
          const where = savedOutputsOf(checkout).save(found.results.join('\n'), shown + 1);
          lines.push(`[Showing ${shown} of ${total}. Narrow the pattern or path. ${where}]`);
        }
        return {
          text: [...lines, ...leftOutNotes(found.leftOut)].join('\n'),
          view: { kind: 'matches', matches: paths.map((file) => ({ path: file })) },
        };
      },
    };
  },
});
