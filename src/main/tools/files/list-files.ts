import { z } from 'zod';
import { listFolder } from '../../checkout/files/listing.ts';
import { findReadable, refuseIfHoldsHidden } from '../../checkout/files/readable.ts';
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
    const folder = await findReadable(checkout, path);
    const { file, outside } = folder;
    const name = folder.nameOf(file.path);
    if (!file.stat) throw new Error(`${name} does not exist.`);
    if (file.stat.kind !== 'folder') {
      throw new Error(`${name} is ${outside ? 'outside the project, and ' : ''}not a folder. Use read_file.`);
    }
    if (options.recursive || options.pattern?.includes('/')) refuseIfHoldsHidden(folder);
    return {
      proposal: { kind: 'read', activity: 'other', summary: `Listed ${name === '.' ? 'the project' : name}`, outside },
      apply: async () => ({ text: await listFolder(folder, options) }),
    };
  },
});
