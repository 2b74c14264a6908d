import type { PathChange } from '../../../shared/history.ts';
import { type Checkout, worktreeOfRef } from '../checkout.ts';
import { plainGit } from '../git/plain-git.ts';
import { findRepository, type Repository } from '../git/repository.ts';

/** Branches, tags, stashes and HEAD, by their path in the history. */
export type Refs = Record<string, string>;

type Place = Pick<Checkout, 'host' | 'root'>;

const git = (place: Place, ...args: string[]) => plainGit(place, args);

const linesOf = (text: string) => text.split('\n').filter(Boolean);

const stashesOf = async (place: Place) => linesOf(await git(place, 'log', '-g', '--format=%H %gs', 'refs/stash', '--'));

const commitOf = (stash: string) => stash.slice(0, stash.indexOf(' '));

export async function readRefs(place: Place): Promise<Refs> {
  const format = '--format=%(HEAD)%09%(refname)%09%(objectname)';
  const refs: Refs = {};
  for (const line of linesOf(await git(place, 'for-each-ref', format, 'refs/heads', 'refs/tags', 'refs/stash'))) {
    const [mark, name = '', commit = ''] = line.split('\t');
    if (name !== 'refs/stash') refs[`/${name}`] = commit;
    else for (const stash of await stashesOf(place)) refs[`/stash/${commitOf(stash)}`] = stash;
    if (mark === '*') refs['/HEAD'] = name;
  }
  refs['/HEAD'] ??= (
    await git(place, 'symbolic-ref', '-q', 'HEAD').catch(() => git(place, 'rev-parse', 'HEAD'))
  ).trim();
  return refs;
}

/** All checkouts of a project share their refs. A worktree's own are its branch and HEAD, and the rest are the project's. */
export function refChanges(before: Refs | undefined, after: Refs | undefined, worktree?: string): PathChange[] {
  if (!before || !after || before === after) return [];
  const changes = Object.keys({ ...before, ...after }).map((path) => ({
    path,
    before: before[path] ?? null,
    after: after[path] ?? null,
  }));
  const isCheckedOut = (name: string) => name === 'HEAD' || (before['/HEAD'] === name && after['/HEAD'] === name);
  const isOwn = (name: string) => isCheckedOut(name) || worktreeOfRef(name) === worktree;
  return changes.filter((change) => change.before !== change.after && isOwn(change.path.slice(1)));
}

/** Moves refs, each only from its `before`. The index follows the commit that is checked out; no file is touched. */
export async function moveRefs(place: Place, changes: PathChange[]): Promise<void> {
  if (changes.length === 0) return;
  const head = () => git(place, 'rev-parse', '-q', '--verify', 'HEAD').then(linesOf, () => []);
  const [from] = await head();
  for (const { path, before, after } of changes) {
    const name = path.slice(1);
    if (name === 'HEAD' && after) {
      await git(place, ...(after.startsWith('refs/') ? ['symbolic-ref'] : ['update-ref', '--no-deref']), name, after);
    } else if (!name.startsWith('stash/')) {
      await git(place, 'update-ref', '-m', 'Tenon: undo', ...(after ? [name, after] : ['-d', name]), before ?? '');
    } else if (after) {
      await git(place, 'stash', 'store', '-m', after.slice(after.indexOf(' ') + 1), commitOf(after));
    } else await git(place, 'stash', 'drop', `stash@{${(await stashesOf(place)).indexOf(before ?? '')}}`);
  }
  const [to] = await head();
  // It refuses if that would lose something staged, and the index then stays as it is.
  if (from && to && from !== to) await git(place, 'read-tree', '-m', '-i', from, to).catch(() => {});
}

/** Tells without starting git whether a repository's refs or its list of tracked files may have changed. */
export class RepositoryStamps {
  private repository?: Repository;
  private lookedAt = -Infinity;

  constructor(private readonly place: Place) {}

  /** `isLikely` says that the project has a `.git`. One above the project is looked for only now and then. */
  async read(isLikely: boolean): Promise<{ refs: string; indexSize: number } | undefined> {
    const { host, root } = this.place;
    if (!this.repository && (isLikely || performance.now() - this.lookedAt > 60_000)) {
      this.repository = await findRepository(host, root);
      this.lookedAt = performance.now();
    }
    if (!this.repository) return undefined;
    const { gitFolder, commonFolder } = this.repository;
    const shared = ['packed-refs', 'logs/refs/stash', 'reftable/tables.list'].map((name) => `${commonFolder}/${name}`);
    const paths = [`${gitFolder}/index`, `${gitFolder}/HEAD`, ...shared];
    const [loose, [index, ...others]] = await Promise.all([
      host.scan(`${commonFolder}/refs`, { skip: ['/remotes'] }),
      host.read(paths.map((path) => ({ path, length: 0 }))),
    ]);
    if (!others[0]?.stat) {
      this.repository = undefined;
      return undefined;
    }
    const stats = [...loose.filter(({ kind }) => kind === 'file'), ...others.flatMap(({ stat }) => stat ?? [])];
    const newest = stats.reduce((latest, { ctimeMs }) => Math.max(latest, ctimeMs), 0);
    return { refs: `${stats.length} ${newest}`, indexSize: index?.stat?.size ?? 0 };
  }
}
