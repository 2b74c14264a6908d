import { readFileSync } from 'node:fs';
import { packagePath } from '../../config/paths.ts';

/** One word of a POSIX shell. */
export function quote(text: string): string {
  if (text.includes('\0')) throw new Error('A path or an argument cannot hold a NUL character.');
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export const words = (texts: string[]) => texts.map(quote).join(' ');

export const octal = (byte: number) => `\\${byte.toString(8).padStart(3, '0')}`;

const pieceBytes = 16_000;

/** Commands that print exactly these bytes. They are plain ASCII and need no decoder on the other side. */
export function printing(bytes: Uint8Array): string {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  let commands = ':';
  for (let at = 0; at < text.length; at += pieceBytes) {
    const piece = text.slice(at, at + pieceBytes);
    commands += `; printf '${piece.replace(/^-|[^\n -~]|['%\\]/g, (one) => octal(one.charCodeAt(0)))}'`;
  }
  return commands;
}

/** A test of `find` for any of these folders: a name anywhere, or `/` and a path from the start. */
export function anyFolder(folders: string[]): string[] {
  const literal = (text: string) => text.replace(/[\\*?[]/g, '\\$&');
  const tests = folders.map((one) => (one.startsWith('/') ? ['-path', `.${literal(one)}`] : ['-name', literal(one)]));
  // No path is empty, so this first test only gives the others something to follow.
  return ['-path', '', ...tests.flatMap((test) => ['-o', ...test])];
}

const scripts = new Map<string, string>();

/** The text of one of the shell scripts that run on the other machine. They are sent along, never installed. */
export function script(name: 'read' | 'write' | 'programs' | 'end' | 'grep'): string {
  const text = scripts.get(name) ?? readFileSync(packagePath('resources', 'ssh', `${name}.sh`), 'utf8');
  scripts.set(name, text);
  return text;
}
