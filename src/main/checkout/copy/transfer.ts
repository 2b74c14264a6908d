import { constants, copyFile, lutimes, readlink, rm, symlink } from 'node:fs/promises';
import type { FileEntry } from '../../host/files.ts';
import type { Host } from '../../host/host.ts';
import { capture } from '../../host/processes.ts';

/** Moves many files at once on one host. Paths are relative, and no symlink is followed. */
export interface Transfer {
  /** Folders go with all that is in them. */
  remove(folder: string, paths: string[], signal: AbortSignal): Promise<void>;
  /** Files and symlinks, with their modes and times. Their folders exist, and their places are free. */
  copy(from: string, to: string, entries: FileEntry[], signal: AbortSignal): Promise<void>;
}

const atOnce = 16;

/** Settles only when no work is left running, so that nothing is written after a failure or a stop. */
async function inParallel<Item>(items: Item[], signal: AbortSignal, work: (item: Item) => Promise<void>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) {
      signal.throwIfAborted();
      await work(item);
    }
  };
  const results = await Promise.allSettled(Array.from({ length: atOnce }, worker));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

const local: Transfer = {
  remove: (folder, paths, signal) =>
    inParallel(paths, signal, (path) => rm(`${folder}/${path}`, { recursive: true, force: true })),
  copy: (from, to, entries, signal) =>
    inParallel(entries, signal, async ({ path, kind, mtimeMs }) => {
      const [source, target] = [`${from}/${path}`, `${to}/${path}`];
      try {
        if (kind === 'symlink') await symlink(await readlink(source), target);
        else await copyFile(source, target, constants.COPYFILE_FICLONE);
        await lutimes(target, mtimeMs / 1000, mtimeMs / 1000);
      } catch (error) {
        // The folder is in use, so a file may be gone by now. One that the user cannot read, tests cannot read either.
        if (!['ENOENT', 'EACCES'].includes(String((error as NodeJS.ErrnoException).code))) throw error;
      }
    }),
};

/** Only GNU's cp makes reflinks and takes a list. Its `-p` would also make a folder read-only before that is filled. */
const copyScript = `export LC_ALL=C; umask 0
if cp --version >/dev/null 2>&1; then xargs -0 cp -P --preserve=timestamps --reflink=auto --parents -t "$1" --
else tar -cf - --null -T - | tar -xpf - -C "$1"; fi`;

function byScript(host: Host): Transfer {
  async function run(script: string, cwd: string, args: string[], paths: string[], signal: AbortSignal) {
    if (paths.length === 0) return;
    const process = await host.spawn({ program: 'sh', args: ['-c', script, 'sh', ...args], cwd, stdin: true });
    process.stdin?.on('error', () => {}).end(paths.map((path) => `./${path}\0`).join(''));
    const { code, stderr } = await capture(process, signal);
    signal.throwIfAborted();
    const problem = stderr
      .split('\n')
      .find((line) => line && !/No such file|(for reading|cannot stat .*): Permission/.test(line));
    if (code !== 0 && problem) throw new Error(problem);
  }
  return {
    remove: (folder, paths, signal) => run('xargs -0 rm -rf --', folder, [], paths, signal),
    copy: (from, to, entries, signal) =>
      run(
        copyScript,
        from,
        [to],
        entries.map(({ path }) => path),
        signal,
      ),
  };
}

/** From this many files on, starting `cp` pays: it takes half the time, and none of it on the main thread. */
const manyFiles = 200;

export function transferOn(host: Host): Transfer {
  if (host.remote) return byScript(host);
  const copierOf = ({ length }: FileEntry[]) =>
    host.machine.platform === 'linux' && length >= manyFiles ? byScript(host) : local;
  return { ...local, copy: (from, to, entries, signal) => copierOf(entries).copy(from, to, entries, signal) };
}
