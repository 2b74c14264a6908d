import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import { overwrite } from '../../checkout/files/edit/guard.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { fingerprint } from '../../store/hash.ts';
import { defineTool } from '../tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace all of one that you have read.',
  everyday: true,
  schema: z.object({ path: z.string(), content: z.string() }),
  async prepare(args, { checkout, known }) {
    if (Buffer.byteLength(args.content) > limits.editableFileBytes) {
      throw new Error(`content is larger than ${limits.editableFileBytes / 2 ** 20} MiB, the limit for a whole file.`);
    }
    if (args.path.endsWith('/')) throw new Error(`${args.path} names a folder. Give the path of a file.`);
    const { path, bytes: before = null } = await filesOf(checkout).load(args.path);
    const after = overwrite(path, before, args.content, known());
    if (before?.equals(after)) {
      const text = `${path} already has this content.`;
      return {
        proposal: { kind: 'read', activity: 'other', summary: `Left ${path} as it is` },
        apply: async () => ({ text }),
      };
    }
    return {
      changes: [{ path, before, after, known: true }],
      report: `${before ? 'Overwrote' : 'Created'} ${path} (${count(after.length, 'byte')}, sha256 ${fingerprint(after)}).`,
    };
  },
});
