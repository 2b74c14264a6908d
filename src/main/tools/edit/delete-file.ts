import { z } from 'zod';
import { filesOf } from '../../checkout/files/files.ts';
import { defineTool } from '../tool.ts';

export const deleteFile = defineTool({
  name: 'delete_file',
  description: 'Delete one file.',
  everyday: true,
  schema: z.object({ path: z.string() }),
  async prepare(args, { checkout }) {
    const { path, stat, bytes } = await filesOf(checkout).load(args.path, { keepLink: true });
    if (!stat || !bytes) throw new Error(`${path} does not exist.`);
    return {
      changes: [{ path, before: bytes, after: null, beforeMode: stat.mode }],
      report: `Deleted ${stat.kind === 'symlink' ? 'the symlink ' : ''}${path}.`,
    };
  },
});
