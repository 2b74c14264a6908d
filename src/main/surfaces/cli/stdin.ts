import { fstatSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { UsageError } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { decode, isBinary } from '../../checkout/files/encoding.ts';
import { say } from './print.ts';

/**
 * Milliseconds to wait for the first byte. A shell's pipe may come from a slow command. A socket comes from a program
 * that started Tenon, and such a program writes at once or just leaves it open.
 */
const patience = { pipe: 3000, socket: 50 };

/** All of standard input, however long that takes. */
export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > limits.editableFileBytes)
      throw new UsageError(`Standard input holds more than ${limits.editableFileBytes / 2 ** 20} MiB.`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (isBinary(bytes)) throw new UsageError('Standard input is not text. To attach an image, give --image FILE.');
  return decode(bytes);
}

/** What is piped or redirected to standard input. Empty if that is a terminal, or stays open with nothing in it. */
export async function pipedInput(): Promise<string> {
  const stat = fstatSync(0);
  if (stat.isFile()) return readStdin();
  if (!stat.isFIFO() && !stat.isSocket()) return '';
  const { stdin } = process;
  const readable = new Promise<true>((resolve) => stdin.once('readable', () => resolve(true)));
  // On a busy computer the timer can fire before the input that is already there has been read.
  const idle = setTimeout(stat.isFIFO() ? patience.pipe : patience.socket).then(() => setImmediate(false));
  if (await Promise.race([readable, idle])) return readStdin();
  const advice = 'To wait for it, end the command with "-".';
  if (stat.isFIFO()) say(`Nothing came on standard input, so Tenon goes on without it. ${advice}`);
  void readable.then(() => {
    if (stdin.readableLength > 0) say(`Warning: standard input came too late, and was not sent. ${advice}`);
    // Whoever writes it must not block on a full pipe.
    stdin.resume();
  });
  return '';
}
