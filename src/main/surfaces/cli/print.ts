import { fstatSync, writeFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

export const exitCodes = { done: 0, failed: 1, usage: 2, limit: 3, interrupted: 130 } as const;

/** Text from a model, a file or a command, without the control sequences that a terminal would act on. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|\p{Surrogate}/gu, '');
}

export function oneLine(text: string, most = 200): string {
  return stripControls(text.slice(0, most)).replace(/\s+/g, ' ').trim() + (text.length > most ? '…' : '');
}

/** A result, on stdout. A pipe gets it exactly. */
export function print(text: string): void {
  const { stdout } = process;
  const line = `${stdout.isTTY ? stripControls(text) : text}\n`;
  if (!fstatSync(stdout.fd).isFile()) return void stdout.write(line);
  // The stream does not notice a write that a full disk cuts short.
  try {
    writeFileSync(stdout.fd, line);
  } catch (error) {
    stdout.emit('error', error);
  }
}

/** Anything that is not a result, on stderr. */
export function say(text: string): void {
  process.stderr.write(`${stripControls(text)}\n`);
}
