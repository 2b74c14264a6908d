import { z } from 'zod';
import { filesOf } from '../../workspace/files/files.ts';
import { listFolder } from '../../workspace/files/listing.ts';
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
  async prepare({ path = '.', ...options }, { workspace }) {
    const folder = await filesOf(workspace).resolve(path);
    if (!folder.stat) throw new Error(`${folder.path} does not exist.`);
    if (folder.stat.kind !== 'folder') throw new Error(`${folder.path} is not a folder. Use read_file.`);
    return {
      proposal: {
        kind: 'read',
        activity: 'other',
        summary: `Listed ${folder.path === '.' ? 'the project' : folder.path}`,
      },
      apply: async () => ({ text: await listFolder(workspace, folder, options) }),
    };
  },
});
