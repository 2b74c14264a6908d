import { createHash } from 'node:crypto';
import { readGit } from '../checkout/git/git.ts';
import type { Run } from '../pipeline/run.ts';
import type { SinceBase } from './base.ts';
import { byPath, storedBytes } from './history.ts';
import { changesSinceBase } from './set-aside.ts';

/** The files whose steps are in the commit that is checked out, or have been replaced by it. */
export async function committedPaths(run: Run, since: SinceBase): Promise<string[]> {
  const steps = byPath((await changesSinceBase(run, since)).steps);
  const paths = [...steps.keys()];
  if (paths.length === 0) return [];
  const scope = ['--', ...(paths.length > 500 ? ['.'] : paths)];
  const list = async (...args: string[]) =>
    (await readGit(run, ['--literal-pathspecs', ...args, ...scope])).split('\0');
  const [tree, differing, untracked] = await Promise.all([
    list('ls-tree', '-r', '-z', 'HEAD'),
    list('diff', '--name-only', '--relative', '--no-renames', '-z', 'HEAD'),
    list('ls-files', '--others', '--exclude-standard', '-z'),
  ]);
  const objects = new Map(tree.map((row) => [row.slice(row.indexOf('\t') + 1), row.split(/\s/)[2] ?? '']));
  const dirty = new Set([...differing, ...untracked]);

  /** The user may have gone on editing a file after committing it. */
  function isInCommit(path: string): boolean {
    const [id, bytes] = [objects.get(path), storedBytes(run, steps.get(path)?.at(-1)?.after ?? null)];
    if (!id || !bytes) return false;
    return (
      createHash(id.length > 40 ? 'sha256' : 'sha1')
        .update(`blob ${bytes.length}\0`)
        .update(bytes)
        .digest('hex') === id
    );
  }

  const committed = paths.filter((path) => !dirty.has(path) || isInCommit(path));
  const isIgnored = (path: string) => !objects.has(path) && steps.get(path)?.at(-1)?.after !== null;
  // No commit holds an ignored file, so it goes along only when all the rest of the work was committed.
  const tracked = committed.filter((path) => !isIgnored(path));
  return committed.length === paths.length && tracked.length > 0 ? committed : tracked;
}
