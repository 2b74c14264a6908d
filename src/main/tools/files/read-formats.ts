import { messageOf } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import type { OpenFile } from '../../checkout/files/excerpt.ts';
import { fitImage, isImage } from '../../checkout/files/formats/image.ts';
import { Notebook } from '../../checkout/files/formats/notebook.ts';
import { notebookExcerpt } from '../../checkout/files/formats/notebook-excerpt.ts';
import { isPdf, pdfText } from '../../checkout/files/formats/pdf.ts';
import { fingerprint } from '../../store/hash.ts';
import type { Outcome } from '../tool.ts';

/** 0 means that none was given. */
interface Part {
  offset: number;
  limit: number;
  byteOffset: number;
  byByte: boolean;
}

async function read({ path, size, head: bytes }: OpenFile, part: Part, signal: AbortSignal) {
  const kind = isImage(bytes) ? 'picture' : isPdf(path, bytes) ? 'PDF' : undefined;
  if (kind && bytes.length < size) {
    throw new Error(`it is larger than ${limits.editableFileBytes / 2 ** 20} MiB, the limit for a ${kind}`);
  }
  if (kind === 'picture') {
    const image = await fitImage(bytes, signal);
    return { text: `${path} (${image.description})`, images: [image] };
  }
  if (kind === 'PDF') {
    const range = { first: part.offset || 1, most: part.limit || Infinity, skip: part.byteOffset };
    const { description, text } = await pdfText(bytes, range, signal);
    return { text: `${path} (${description})\n${text}` };
  }
  const notebook = !part.byByte && bytes.length === size && Notebook.open(path, bytes);
  if (!notebook) return undefined;
  const { text, images, lines } = notebookExcerpt(notebook, part.offset || 1, part.limit || 400);
  const title = `${path} (notebook, ${count(notebook.cells.length, 'cell')}, sha256 ${fingerprint(bytes)})`;
  return { text: `${title}\n${text}`, images, seenLines: lines && { [path]: lines } };
}

/** A picture, a PDF or a notebook as a model can take it. Nothing for any other file. */
export function readFormat(file: OpenFile, part: Part, signal: AbortSignal): Promise<Outcome | undefined> {
  return read(file, part, signal).catch((error) => {
    throw new Error(`Cannot read ${file.path}: ${messageOf(error)}.`);
  });
}
