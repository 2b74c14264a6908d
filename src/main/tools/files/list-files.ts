import { z } from 'zod';
import { filesOf } from '../../checkout/files/files.ts';
import { listFolder } from '../../checkout/files/listing.ts';
import { defineTool } from '../tool.ts';

export const listFiles = defineTool({
  name: 'list_files',
  description: 'List a folder.',
  everyday: true,
  parallel: true,
  schema: z.object({
    path: z.string().optional(),
    recursive: z.boolean().optional(),
    pattern: z.string().max(1000).optional(),
    sort: z.enum(['name', 'time']).optional(),
  }),
  async prepare({ path = '.', ...options }, { checkout }) {
    const folder = await filesOf(checkout).resolve(path);
    if (!folder.stat) throw new Error(`${folder.path} does not exist.`);
    if (folder.stat.kind !== 'folder') throw new Error(`${folder.path} is not a folder. Use read_file.`);
    return {
      proposal: {
        kind: 'read',
        activity: 'other',
        summary: `Listed ${folder.path === '.' ? 'the project' : folder.path}`,
      },
      apply: async () => ({ text: await listFolder(checkout, folder, options) }),
    };
  },
});
