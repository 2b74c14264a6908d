import type { Readable } from 'node:stream';

export interface MarkListener {
  data(bytes: Buffer): void;
  mark(text: string): void;
}

/** The shell function that writes a mark: NUL, a token that no file or program can know, some text and a newline. */
export const markFunction = (token: string) => `mark() { printf '\\000%s%s\\n' ${token} "\${1-}"; }`;

/** Separates a stream's own bytes from the marks in between. Only what may be the start of a mark is held back. */
export function splitAtMarks(stream: Readable, token: string, listener: MarkListener): void {
  const opening = Buffer.from(`\0${token}`);
  let held: Buffer = Buffer.alloc(0);
  const release = (length: number) => {
    if (length > 0) listener.data(held.subarray(0, length));
    held = held.subarray(length);
  };
  stream.on('data', (chunk: Buffer) => {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (let start = held.indexOf(opening); start >= 0; start = held.indexOf(opening)) {
      release(start);
      const end = held.indexOf('\n');
      if (end < 0) return;
      const text = held.toString('utf8', opening.length, end);
      held = held.subarray(end + 1);
      listener.mark(text);
    }
    const tail = held.subarray(Math.max(0, held.lastIndexOf(0)));
    release(held.length - (tail.equals(opening.subarray(0, tail.length)) ? tail.length : 0));
  });
  stream.on('end', () => release(held.length));
}
