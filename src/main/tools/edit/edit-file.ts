import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { editableAt, inFile, isStale, staleNote } from '../../checkout/files/edit/guard.ts';
import { linesAround, replace } from '../../checkout/files/edit/replace.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { pace } from '../../concurrency/timing.ts';
import { fingerprint } from '../../store/hash.ts';
import { defineTool } from '../tool.ts';

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Change a file that you have read: replace old_string, copied exactly from it, with new_string.',
  everyday: true,
  schema: z.object({
    path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
    expected_hash: z.string().optional(),
  }),
  async prepare(args, { checkout, known: knownFiles }) {
    if (args.old_string && args.old_string === args.new_string) {
      throw new Error(
        `old_string and new_string are the same, which would leave ${args.path} as it is. Correct new_string.`,
      );
    }
    const { path, bytes: before } = await filesOf(checkout).load(args.path);
    if (!before) throw new Error(`${path} does not exist. Create it with write_file.`);
    const yieldIfDue = pace();
    const { file, save } = editableAt(path, before, args.old_string.split('\n'));
    const known = knownFiles();
    // Lines that a search or a command has shown can be edited without reading the whole file.
    const unread =
      !known.hash(path) && !args.expected_hash && known.wasShown(path, linesAround(file.text, args.old_string));
    const stale = !unread && isStale(path, before, known, args.expected_hash);
    const replacement = { old: args.old_string, next: args.new_string, all: args.replace_all, stale: stale || unread };
    const { edits, strategy, line } = inFile(path, () => replace(file, replacement), stale);
    await yieldIfDue();
    const edited = inFile(path, () => file.splice(edits));
    await yieldIfDue();
    const after = save(edited);
    if (after.equals(before)) throw new Error(`The edit would leave ${path} as it is. Line endings are always kept.`);

    const where = edits.length > 1 ? `in ${count(edits.length, 'place')}` : `at line ${line}`;
    const state = stale ? `). ${staleNote}; read it again before you rely on it.` : `, sha256 ${fingerprint(after)}).`;
    return {
      changes: [{ path, before, after, known: !stale }],
      report: `Edited ${path} ${where} (match: ${strategy}${state}`,
    };
  },
});
