import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { sha256 } from '../../store/hash.ts';
import { defineTool } from '../tool.ts';
import { symbolArguments } from './lookups.ts';

const listed = 30;

const some = (paths: string[]) => paths.slice(0, listed).join(', ') + (paths.length > listed ? ', …' : '');

export const lspRename = defineTool({
  name: 'lsp_rename',
  description: 'Rename a symbol in every file that uses it.',
  schema: symbolArguments.extend({
    new_name: z
      .string()
      .trim()
      .max(200)
      .regex(/^[^\s\d]\S*$/, 'must be one name'),
  }),
  async prepare({ new_name: newName, ...args }, { checkout, signal, known }) {
    const { targetOf } = await import('../../code/lsp/navigate/target.ts');
    const { rename } = await import('../../code/lsp/navigate/rename.ts');
    const target = await targetOf(checkout, args);
    if (target.name === newName) throw new Error(`It is already named ${newName}.`);
    const { value, source } = await rename(checkout, target, newName, signal);
    const { changes, places, unchanged } = value;
    const paths = changes
      .filter(({ after }) => after)
      .map(({ path, movedFrom }) => (movedFrom ? `${path} (was ${movedFrom})` : path));
    const report = [
      `Renamed ${target.name} to ${newName} in ${count(places, 'place')} of ${count(paths.length, 'file')}: ${some(paths)}`,
      ...(unchanged.length > 0
        ? [`These also have the word ${target.name}, and were left alone: ${some(unchanged)}`]
        : []),
      source,
    ];
    const knownFiles = known();
    return {
      changes: changes.map((change) => ({
        ...change,
        known: change.before !== null && knownFiles.hash(change.path) === sha256(change.before),
      })),
      report: report.join('\n'),
    };
  },
});
