import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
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
import { fitImage, isImage } from '../../checkout/files/formats/image.ts';
import { Notebook } from '../../checkout/files/formats/notebook.ts';
import { notebookExcerpt } from '../../checkout/files/formats/notebook-excerpt.ts';
import { isPdf, pdfText } from '../../checkout/files/formats/pdf.ts';
import { findReadable } from '../../checkout/files/readable.ts';
import { fingerprint, sha256 } from '../../store/hash.ts';
import { defineTool, type Outcome } from '../tool.ts';

const hugeFileHead = 2 ** 20;
/** A remote file up to this size comes with its path's lookup. It is used unless the call has had to wait, as for a card. */
const early = { bytes: 2 ** 18, freshMs: 100 };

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
    const earlyBytes = checkout.host.remote ? early.bytes : 0;
    const { file: found, inProject, outside, ...place } = await findReadable(checkout, args.path, earlyBytes);
    const foundAt = performance.now();
    const files = filesOf(place.checkout);
    const [path, stat] = [place.nameOf(found.path), found.stat];
    if (!stat) throw new Error(`${path} does not exist. Find it with glob or list_files.`);
    if (stat.kind === 'folder') throw new Error(`${path} is a folder. Use list_files.`);
    if (stat.kind !== 'file') throw new Error(`${path} is not a regular file.`);

    // Some models fill in every argument. So 0 means none, and the offset that is past the start is the one used.
    const { offset = 0, limit = 0, byte_offset: byteOffset = 0, byte_limit: byteLimit = 0 } = args;
    const byByte = byteOffset ? offset <= 1 : byteLimit > 0 && !offset && !limit;
    const excerpt = async (file: OpenFile): Promise<Excerpt> => {
      if (file.size <= encodingOfHead(file).bom) return { text: '(Empty file.)' };
      if (byByte) return excerptByByte(files, file, byteOffset, byteLimit || undefined);
      return excerptByLine(files, file, { offset: offset || 1, limit: limit || 400, signal });
    };

    return {
      proposal: { kind: 'read', activity: 'read', summary: `Read ${path}`, paths: [path], outside },
      async apply() {
        const length = stat.size > limits.editableFileBytes ? hugeFileHead : limits.editableFileBytes;
        const isRead =
          stat.size > 0 && found.bytes?.length === stat.size && performance.now() - foundAt < early.freshMs;
        const read = isRead ? found : await files.read(found.path, { length });
        if (!read.stat || !read.bytes || read.path !== found.path) throw new Error(`${path} is no longer there.`);
        const file = { path: found.path, size: read.stat.size, head: read.bytes };
        const whole = inProject && file.head.length === file.size;
        const seen = whole ? { [path]: sha256(file.head) } : undefined;
        const identity = whole ? `sha256 ${fingerprint(file.head)}` : count(file.size, 'byte');
        const formatted = await readFormat({ ...file, path }, { offset, limit, byteOffset, byByte }, signal);
        if (formatted) return { ...formatted, seen, ...(!inProject && { seenLines: undefined }) };
        if (isBinary(file.head)) return { text: `${path} is a binary file of ${count(file.size, 'byte')}.`, seen };
        const { name } = encodingOfHead(file);
        const { text, lines } = await excerpt(file);
        const seenLines = whole && lines ? { [path]: lines } : undefined;
        return { text: `${path} (${name === 'UTF-8' ? '' : `${name}, `}${identity})\n${text}`, seen, seenLines };
      },
    };
  },
});

/** 0 means that none was given. */
interface ReadRange {
  offset: number;
  limit: number;
  byteOffset: number;
  byByte: boolean;
}

async function convertFormat({ path, size, head: bytes }: OpenFile, range: ReadRange, signal: AbortSignal) {
  const kind = isImage(bytes) ? 'picture' : isPdf(path, bytes) ? 'PDF' : undefined;
  if (kind && bytes.length < size) {
    throw new Error(`it is larger than ${limits.editableFileBytes / 2 ** 20} MiB, the limit for a ${kind}`);
  }
  if (kind === 'picture') {
    const image = await fitImage(bytes, signal);
    return { text: `${path} (${image.description})`, images: [image] };
  }
  if (kind === 'PDF') {
    const pages = { first: range.offset || 1, most: range.limit || Infinity, skip: range.byteOffset };
    const { description, text } = await pdfText(bytes, pages, signal);
    return { text: `${path} (${description})\n${text}` };
  }
  const notebook = !range.byByte && bytes.length === size && Notebook.open(path, bytes);
  if (!notebook) return undefined;
  const { text, images, lines } = notebookExcerpt(notebook, range.offset || 1, range.limit || 400);
  const title = `${path} (notebook, ${count(notebook.cells.length, 'cell')}, sha256 ${fingerprint(bytes)})`;
  return { text: `${title}\n${text}`, images, seenLines: lines && { [path]: lines } };
}

/** A picture, a PDF or a notebook in a form that a model can read. Nothing for any other file. */
function readFormat(file: OpenFile, range: ReadRange, signal: AbortSignal): Promise<Outcome | undefined> {
  return convertFormat(file, range, signal).catch((error) => {
    throw new Error(`Cannot read ${file.path}: ${messageOf(error)}.`);
  });
}
