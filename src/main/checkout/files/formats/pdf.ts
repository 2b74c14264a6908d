import { count } from '../../../../shared/format.ts';
import { limits } from '../../../../shared/limits.ts';
import { parseInWorker } from '../../../concurrency/worker-calls.ts';
import type { pagesOf } from './pdf.worker.ts';

const budget = limits.resultCharacters - 2000;

export function isPdf(path: string, bytes: Buffer): boolean {
  // Readers accept up to 1,024 bytes before the mark.
  const mark = bytes.subarray(0, 1024).indexOf('%PDF-');
  return mark === 0 || (mark > 0 && /\.pdf$/i.test(path));
}

export interface PageRange {
  first: number;
  most: number;
  /** Characters of the first page that have been read already. */
  skip: number;
}

/** As many pages as a result holds, and then how to go on. */
export async function pdfText(bytes: Buffer, { first, most, skip }: PageRange, signal: AbortSignal) {
  const { pages, total } = await parseInWorker<typeof pagesOf>('pdf', [bytes, first, most, budget + skip], signal);
  const description = `PDF, ${count(total, 'page')}`;
  if (pages.length === 0) throw new Error(`it has only ${count(total, 'page')}, and offset counts pages`);

  const shown: string[] = [];
  let room = budget;
  for (const [index, page] of pages.entries()) {
    const text = page === null ? '(This page is damaged.)' : page.slice(index ? 0 : skip) || '(No text.)';
    const section = `--- Page ${first + index} ---\n`;
    if (index === 0 && text.length > budget) {
      const more = `(The page goes on. Continue with offset=${first} and byte_offset=${skip + budget}.)`;
      return { description, text: `${section}${text.slice(0, budget).toWellFormed()}\n${more}` };
    }
    room -= section.length + text.length + 1;
    if (index > 0 && room < 0) break;
    shown.push(section + text);
  }
  const next = first + shown.length;
  const scanned =
    '(A page with no text is blank or is a picture, such as a scan. To see it, convert it to PNG with a command such as pdftoppm, and read that.)';
  const notes = [
    pages.slice(0, shown.length).includes('') ? scanned : [],
    next <= total ? `(Pages ${first}-${next - 1} of ${total}. Continue with offset=${next}.)` : [],
  ];
  return { description, text: [...shown, ...notes.flat()].join('\n') };
}
