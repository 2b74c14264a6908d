// Kept at 1.6, the last line that supports Node 20.
import { getDocumentProxy } from 'unpdf';
import { messageOf } from '../../../../shared/errors.ts';
import { answerCalls } from '../../../concurrency/worker-calls.ts';

/** The text of at most `most` pages from `first` on. It stops at the page that passes `characters`. */
export async function pagesOf(bytes: Uint8Array, first: number, most: number, characters: number) {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0, isEvalSupported: false }).catch((error) => {
    throw new Error(
      error?.name === 'PasswordException'
        ? 'it is encrypted and needs a password. Ask the user for a copy without one'
        : `it is damaged or incomplete (${messageOf(error).replace(/\.$/, '')})`,
    );
  });
  const textOf = async (number: number) => {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    return items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
  };
  /** `null` for a page that is damaged. */
  const pages: (string | null)[] = [];
  for (let room = characters; room > 0 && pages.length < most && first + pages.length <= pdf.numPages; ) {
    const text = await textOf(first + pages.length).catch(() => null);
    pages.push(text?.trim() ?? null);
    room -= text?.length ?? 0;
  }
  return { pages, total: pdf.numPages };
}

answerCalls({ parse: pagesOf });
