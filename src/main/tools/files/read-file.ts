import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import { isBinary } from '../../checkout/files/encoding.ts';
import {
  type Excerpt,
  encodingOfHead,
  excerptByByte,
  excerptByLine,
  type OpenFile,
} from '../../checkout/files/excerpt.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { fingerprint, sha256 } from '../../store/hash.ts';
import { defineTool } from '../tool.ts';
import { readFormat } from './read-formats.ts';

const hugeFileHead = 2 ** 20;

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a file: text as "N|line", a picture, a PDF or a notebook. Give only path, unless it is very long.',
  everyday: true,
  parallel: true,
  schema: z.object({
    path: z.string(),
    offset: z.number().int().min(0).optional(),
    limit: z.number().int().min(0).optional(),
    byte_offset: z.number().int().min(0).optional(),
    byte_limit: z.number().int().min(0).optional(),
  }),
  async prepare(args, { checkout, signal }) {
    const saved = savedOutputsOf(checkout).find(args.path);
    const files = filesOf(saved?.checkout ?? checkout);
    const { path, stat } = await files.resolve(saved?.path ?? args.path);
    if (!stat) throw new Error(`${path} does not exist. Find it with glob or list_files.`);
    if (stat.kind === 'folder') throw new Error(`${path} is a folder. Use list_files.`);
    if (stat.kind !== 'file') throw new Error(`${path} is not a regular file.`);

    // Some models fill in every argument. So 0 means none, and the start that is not the top of the file decides.
    const { offset = 0, limit = 0, byte_offset: byteOffset = 0, byte_limit: byteLimit = 0 } = args;
    const byByte = byteOffset ? offset <= 1 : byteLimit > 0 && !offset && !limit;
    const excerpt = async (file: OpenFile): Promise<Excerpt> => {
      if (file.size <= encodingOfHead(file).bom) return { text: '(Empty file.)' };
      if (byByte) return excerptByByte(files, file, byteOffset, byteLimit || undefined);
      return excerptByLine(files, file, { offset: offset || 1, limit: limit || 400, signal });
    };

    return {
      proposal: { kind: 'read', activity: 'read', summary: `Read ${path}`, paths: saved ? [] : [path] },
      async apply() {
        const length = stat.size > limits.editableFileBytes ? hugeFileHead : limits.editableFileBytes;
        const read = await files.read(path, { length });
        if (!read.stat || !read.bytes || read.path !== path) throw new Error(`${path} is no longer there.`);
        const file = { path, size: read.stat.size, head: read.bytes };
        const whole = !saved && file.head.length === file.size;
        const seen = whole ? { [path]: sha256(file.head) } : undefined;
        const identity = whole ? `sha256 ${fingerprint(file.head)}` : count(file.size, 'byte');
        const formatted = !saved && (await readFormat(file, { offset, limit, byteOffset, byByte }, signal));
        if (formatted) return { ...formatted, seen };
        if (isBinary(file.head)) return { text: `${path} is a binary file of ${count(file.size, 'byte')}.`, seen };
        const { name } = encodingOfHead(file);
        const { text, lines } = await excerpt(file);
        const seenLines = whole && lines ? { [path]: lines } : undefined;
        return { text: `${path} (${name === 'UTF-8' ? '' : `${name}, `}${identity})\n${text}`, seen, seenLines };
      },
    };
  },
});
