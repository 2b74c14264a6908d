import { messageOf } from '../../../../shared/errors.ts';
import { sha256 } from '../../../store/hash.ts';
import { isBinary } from '../encoding.ts';
import { emptyNotebook, Notebook } from '../formats/notebook.ts';
import { isPdf } from '../formats/pdf.ts';
import { TextFile } from '../text-file.ts';
import type { KnownFiles } from './known-files.ts';
import { refusePlaceholder } from './placeholders.ts';

export const staleNote = 'The file has changed since you last read it';

/** Whether the file has changed since the model saw it. Throws if it never has, or names a wrong hash. */
export function isStale(path: string, bytes: Buffer, known: KnownFiles, expectedHash?: string): boolean {
  const hash = sha256(bytes);
  const expected = expectedHash
    ?.trim()
    .toLowerCase()
    .replace(/^sha-?256[: ]?/, '');
  if (expected) {
    if (expected.length >= 8 && hash.startsWith(expected)) return false;
    throw new Error(`expected_hash does not match the SHA-256 of ${path}, so it may have changed. Read it again.`);
  }
  if (!known.hash(path)) throw new Error(`${path} exists and has not been read. Read it with read_file first.`);
  return known.hash(path) !== hash;
}

/** The bytes for a file's whole new text. An existing file must be as the model saw it, and keeps its form. */
export function overwrite(path: string, bytes: Buffer | null, text: string, known: KnownFiles): Buffer {
  if (bytes && isStale(path, bytes, known)) {
    throw new Error(`${path} has changed since you last read it. Read it again before you overwrite it.`);
  }
  if (bytes && isPdf(path, bytes) && !text.startsWith('%PDF-')) {
    throw new Error(`${path} is a PDF, and text written over it would destroy it. Write to another file.`);
  }
  const before = bytes && !isBinary(bytes) ? bytes : Buffer.alloc(0);
  const notebook = /^\s*\{/.test(text) ? undefined : Notebook.open(path, before.length > 0 ? before : emptyNotebook);
  const after = inFile(path, () => (notebook ?? new TextFile(before)).rewrite(text));
  if (notebook) refusePlaceholder(path, Buffer.from(notebook.text), Buffer.from(text));
  else refusePlaceholder(path, before, after);
  const unread = known.unreadLinesLost(path, before, after);
  if (unread.length === 0) return after;
  const named = unread.slice(0, 5).map(([from, to]) => (from === to ? from : `${from}-${to}`));
  throw new Error(
    `Nothing was written: this would remove lines ${named.join(', ')}${unread.length > 5 ? ' and more' : ''} of ${path}, ` +
      'which you have not read, or no longer have in view. Change a part with edit_file, or read those lines first.',
  );
}

export function textFileAt(path: string, bytes: Buffer): TextFile {
  if (isBinary(bytes)) throw new Error(`${path} is a binary file, and cannot be edited as text.`);
  return new TextFile(bytes);
}

/** The text that an edit works on, and a function that turns the edited text into the file's bytes. */
export interface Editable {
  file: TextFile;
  save(edited: Buffer): Buffer;
}

/** A notebook is edited as its cells, unless the lines that the edit quotes are those of its JSON. */
export function editableAt(path: string, bytes: Buffer, quoted: string[]): Editable {
  const notebook = Notebook.open(path, bytes);
  const holds = (text: string) => quoted.every((line) => text.includes(line.trim()));
  const quotesJson = notebook && /["{}[\]]/.test(quoted.join()) && !holds(notebook.text) && holds(notebook.file.text);
  const cells = quotesJson ? undefined : notebook;
  const file = textFileAt(path, cells ? Buffer.from(cells.text) : bytes);
  return {
    file,
    save(edited) {
      refusePlaceholder(path, file.bytes, edited);
      return cells ? inFile(path, () => cells.rewrite(edited.toString())) : edited;
    },
  };
}

/** Names the file in whatever `work` throws. */
export function inFile<Result>(path: string, work: () => Result, stale = false): Result {
  try {
    return work();
  } catch (error) {
    throw new Error(`${path}: ${stale ? `${staleNote}, so only an exact match counts. ` : ''}${messageOf(error)}`);
  }
}
