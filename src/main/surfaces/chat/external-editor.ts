import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { decode } from '../../checkout/files/encoding.ts';
import { withLineFeeds } from '../../checkout/files/text-file.ts';

/** While the editor has the terminal, Ctrl+C is meant for it and must not end Tenon. */
async function ignoringInterrupts<Result>(work: Promise<Result>): Promise<Result> {
  const listeners = process.listeners('SIGINT');
  const ignore = () => {};
  process.on('SIGINT', ignore);
  for (const listener of listeners) process.off('SIGINT', listener);
  try {
    return await work;
  } finally {
    for (const listener of listeners) process.on('SIGINT', listener);
    process.off('SIGINT', ignore);
  }
}

/** Opens a text in the user's editor, in a file that is named like `path`, and returns what they have saved. */
export async function editText(path: string, text: string): Promise<string> {
  const { VISUAL, EDITOR } = process.env;
  const editor = VISUAL || EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
  const folder = await mkdtemp(join(tmpdir(), 'tenon-edit-'));
  // The name comes from the model, and goes into a command line.
  const file = join(folder, basename(path).replace(/[^\w.-]/g, '_'));
  try {
    await writeFile(file, text);
    const child = spawn(`${editor} "${file}"`, { shell: true, stdio: 'inherit' });
    const [code, signal] = await ignoringInterrupts(once(child, 'exit'));
    if (code !== 0)
      throw new Error(
        `${editor} ended with ${signal ?? code}, so nothing is changed. VISUAL or EDITOR names the editor.`,
      );
    return withLineFeeds(decode(await readFile(file)));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
