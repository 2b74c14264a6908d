import { posix } from 'node:path';
import { count } from '../../../shared/format.ts';
import { fewOf, folderHash, type PathChange } from '../../../shared/history.ts';
import type { Host } from '../../host/host.ts';
import { hashOrNull, sha256 } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { type GitContext, readGit, readGitBytes } from '../git/git.ts';
import { decodeName } from '../git/porcelain.ts';
import type { Repository } from '../git/repository.ts';
import type { Refs } from '../history/refs.ts';
import { changeOf, type PendingWrite } from '../history/write.ts';
import { readWrites, SavedMeanwhile } from './changes.ts';
import { CannotRehearse, type Touched } from './overlay.ts';

/** A command's changes to git's own data. Their bytes are in the blob store. */
export interface GitData {
  repository: Repository;
  /** By path from the repository's common folder. */
  files: PathChange[];
  /** By their paths in the history. */
  refs: PathChange[];
  /** What was checked out, and the hash of the index's entries if the command wrote the index. */
  expected: { head: string; index?: string };
}

/** The files of which the card can say what they mean. With any other, such as a rebase's steps, it could not. */
const sharedFile = /^(?:packed-refs|(?:logs\/)?refs\/.*(?<!\.lock)|rr-cache\/.*)$/s;
const ownFile =
  /^(?:index|(?:logs\/)?HEAD|(?:ORIG|FETCH|MERGE|REVERT|CHERRY_PICK)_HEAD|(?:COMMIT|TAG)_EDITMSG|MERGE_(?:MSG|MODE|RR)|SQUASH_MSG|AUTO_MERGE)$/;
const looseObject = /^objects\/[\da-f]{2}\/[\da-f]+$/;
const operations = { MERGE_HEAD: 'merge', REVERT_HEAD: 'revert', CHERRY_PICK_HEAD: 'cherry-pick' };

/** The name of a file that belongs to this worktree, from the common folder. */
const own = ({ commonFolder, gitFolder }: Repository, name: string) =>
  posix.relative(commonFolder, `${gitFolder}/${name}`);

/** Files that stand in for the repository's own. `null` means none. */
type Instead = ReadonlyMap<string, Buffer | null>;

async function readTexts(host: Host, { commonFolder }: Repository, names: string[], instead?: Instead) {
  const reads = await host.read(names.map((name) => ({ path: `${commonFolder}/${name}` })));
  return names.map((name, at) => String((instead?.has(name) ? instead.get(name) : reads[at]?.bytes) ?? '').trim());
}

const packedRefs = (text: string) =>
  new Map([...text.matchAll(/^([\da-f]+) (.+)$/gm)].map(([, commit = '', name = '']) => [name, commit]));

/** From the files, because no git can run on the overlay once its command has ended. */
async function readRefFiles(host: Host, repository: Repository, names: string[], instead?: Instead): Promise<Refs> {
  const [packedText = '', ...loose] = await readTexts(host, repository, ['packed-refs', ...names], instead);
  const packed = packedRefs(packedText);
  const values = names.map((name, at) => [`/${name}`, loose[at] || packed.get(name)]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

/** `name` is the branch's ref, or the commit if there is no branch. */
export async function readHead(host: Host, repository: Repository, instead?: Instead) {
  const [text = ''] = await readTexts(host, repository, [own(repository, 'HEAD')], instead);
  const name = text.replace(/^ref: /, '');
  return { name, commit: name === text ? text : (await readRefFiles(host, repository, [name], instead))[`/${name}`] };
}

async function readState(
  host: Host,
  repository: Repository,
  names: string[],
  instead?: Instead,
): Promise<{ head: string; refs: Refs }> {
  const [head, refs, [stashLog = '']] = await Promise.all([
    readHead(host, repository, instead),
    readRefFiles(host, repository, names, instead),
    readTexts(host, repository, ['logs/refs/stash'], instead),
  ]);
  for (const [, commit, title] of stashLog.matchAll(/^\S+ (\S+) [^\t\n]*\t(.*)$/gm))
    refs[`/stash/${commit}`] = `${commit} ${title}`;
  return { head: `${head.name} ${head.commit}`, refs: { ...refs, '/HEAD': head.name } };
}

/** Without their times, which any `git status` may bring up to date. */
async function indexEntries(context: GitContext): Promise<string[]> {
  return (await readGitBytes(context, ['ls-files', '--stage', '-v', '-z'])).toString('latin1').split('\0');
}

const hashOfEntries = (entries: string[]) => sha256(Buffer.from(entries.join('\0')));

const shortName = (ref: string) =>
  ref.replace(/^\/?refs\/(?:heads|tags)\/|^\//, '').replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1');

async function describeRefChange({ path, before, after }: PathChange, context: GitContext): Promise<string> {
  const [name, title] = [shortName(path), (after ?? before ?? '').replace(/^\S+ /, '')];
  if (path.startsWith('/stash/')) return `Stash ${after ? 'saved' : 'dropped'}: ${title}`;
  if (path === '/HEAD' && after?.startsWith('refs/')) return `Switched to ${shortName(after)}`;
  const kind = /^\/refs\/heads\//.test(path) ? 'branch' : /^\/refs\/tags\//.test(path) ? 'tag' : 'ref';
  if (!after) return `Deleted ${kind} ${name} (was ${shortName(before ?? '')})`;
  const isCommit = (value: string | null) => /^[\da-f]+$/.test(value ?? '');
  if (path === '/HEAD' && !isCommit(before)) return `Switched to ${shortName(after)}, on no branch`;
  if (!isCommit(after) || (kind !== 'branch' && path !== '/HEAD'))
    return `${before ? 'Moved' : 'New'} ${kind} ${name}${before ? ' to' : ' at'} ${shortName(after)}`;

  const subjects = async (...range: string[]) =>
    (await readGit(context, ['log', '--format=%x00%s', ...range, '--']))
      .split('\0')
      .slice(1)
      .map((line) => line.trim());
  const [added, removed] = await Promise.all([
    subjects(after, '--not', ...(isCommit(before) ? [String(before)] : ['--all'])),
    isCommit(before) ? subjects(String(before), '--not', after) : [],
  ]);
  const parts = [
    !before && `New branch ${name}`,
    added.length > 0 && `${count(added.length, 'commit')} on ${name}: ${fewOf(added, 3).join('; ')}`,
    removed.length > 0 && `${count(removed.length, 'commit')} taken off ${name}: ${fewOf(removed, 3).join('; ')}`,
  ];
  return parts.filter(Boolean).join('. ') || `Moved ${name} to ${shortName(after)}`;
}

/** What has no ref or index entry to show for it. */
function describeOthers(writes: PendingWrite[], refs: PathChange[]): string[] {
  const isExplained = (path: string) => path === 'logs/refs/stash' || refs.some((ref) => path === `logs${ref.path}`);
  return writes.flatMap(({ path, from, to }) => {
    const operation = Object.entries(operations).find(([name]) => posix.basename(path) === name)?.[1];
    if (operation) return to.hash ? `A ${operation} is in progress` : `The ${operation} is over`;
    const isCut =
      /(?:^|\/)logs\//.test(path) && from.bytes && !to.bytes?.subarray(0, from.bytes.length).equals(from.bytes);
    return isCut && !isExplained(path) ? 'Entries removed from the reflog' : [];
  });
}

/** Absent if nothing happened that git would tell of. `upper` is the overlay's version of the common folder. */
export async function readGitData(
  context: GitContext,
  repository: Repository,
  { touched, upper, startedAt }: { touched: Touched[]; upper: string; startedAt: number },
): Promise<{ data: GitData; lines: string[] } | undefined> {
  const { host, blobs } = context.checkout;
  const nameFor = (path: string) => posix.relative(repository.commonFolder, path);
  // Git sets the time of an object that it has already, which copies it into the overlay.
  const written = touched.filter(
    ({ path, before, after }) => !(nameFor(path).startsWith('objects/') && before && before.size === after?.size),
  );
  const all = await readWrites(host, written, { startedAt, nameFor });
  const writes = all.filter(({ from, to }) => from.bytes || to.bytes);
  for (const { path, from, to } of writes) {
    const isOwn = ownFile.test(posix.relative(repository.gitFolder, `${repository.commonFolder}/${path}`));
    const isKnown = isOwn || sharedFile.test(path) || (looseObject.test(path) && !from.hash);
    const isPlain = [from, to].every(({ hash, mode = 0 }) => !hash || (hash !== folderHash && mode >> 12 === 8));
    if (!isKnown || !isPlain) throw new CannotRehearse(`it changes .git/${path}, which a card cannot show`);
  }
  if (writes.length === 0) return undefined;

  const instead = new Map(writes.map(({ path, to }) => [path, to.bytes ?? null]));
  const packed = writes.find(({ path }) => path === 'packed-refs');
  const inPack = [packed?.from, packed?.to].flatMap((side) => [...packedRefs(String(side?.bytes ?? '')).keys()]);
  const names = [...new Set([...instead.keys(), ...inPack])].filter((name) => /^refs\/(?!stash$)/.test(name));
  const [was, now] = await Promise.all([
    readState(host, repository, names),
    readState(host, repository, names, instead),
  ]);
  const checkedOut = [own(repository, 'HEAD'), was.refs['/HEAD'] ?? ''].map(
    (name) => `${repository.commonFolder}/${name}`,
  );
  const stamps = await host.read(checkedOut.map((path) => ({ path, length: 0 })));
  if (stamps.some(({ stat }) => stat && stat.ctimeMs >= startedAt))
    throw new SavedMeanwhile('something else keeps changing the repository');

  const refs = Object.keys({ ...was.refs, ...now.refs })
    .map((path) => ({ path, before: was.refs[path] ?? null, after: now.refs[path] ?? null }))
    .filter(({ before, after }) => before !== after);
  const index = own(repository, 'index');
  const withObjects = {
    ...context,
    readable: [upper],
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${upper}/objects"` },
  };
  const withIndex = { ...withObjects, env: { ...withObjects.env, GIT_INDEX_FILE: `${upper}/${index}` } };
  const [described, [old, next] = []] = await Promise.all([
    Promise.all(refs.slice(0, 20).map((ref) => describeRefChange(ref, withObjects))),
    instead.has(index) ? Promise.all([indexEntries(context), instead.get(index) ? indexEntries(withIndex) : []]) : [],
  ]);
  const [oldSet, nextSet] = [new Set(old), new Set(next)];
  const differing = [...oldSet, ...nextSet].filter((entry) => entry && oldSet.has(entry) !== nextSet.has(entry));
  const staged = differing.map((entry) => decodeName(entry.slice(entry.indexOf('\t') + 1)));
  const lines = [
    ...described,
    ...(refs.length > 20 ? [`${count(refs.length - 20, 'more ref')} changed`] : []),
    ...(staged.length > 0 ? [`Index updated for ${fewOf(staged, 5).join(', ')}`] : []),
    ...new Set(describeOthers(writes, refs)),
  ];
  const objects = writes.filter(({ path }) => looseObject.test(path)).length;
  if (lines.length === 0 && objects > 0) lines.push(`${count(objects, 'new object')}, on no branch`);
  if (lines.length === 0) return undefined;

  blobs.together(() => {
    for (const { to } of writes) if (to.bytes) blobs.put(to.bytes);
  });
  const expected = { head: was.head, index: old && hashOfEntries(old) };
  return { data: { repository, files: writes.map(changeOf), refs, expected }, lines };
}

export function loadBlob({ blobs }: Checkout, hash: string, path: string): Buffer {
  const bytes = blobs.get(hash);
  if (!bytes) throw new Error(`The rehearsed version of ${path} is no longer stored. Run the command again.`);
  return bytes;
}

/** Returns the function that writes all of it. Absent if the repository has changed since, or git is at work in it. */
export async function prepareGitWrite(context: GitContext, { repository, files, refs, expected }: GitData) {
  const { checkout } = context;
  const { host } = checkout;
  const index = own(repository, 'index');
  const others = files.filter(({ path }) => !looseObject.test(path));
  const locks = [...others.map(({ path }) => path), index, own(repository, 'HEAD')].map((path) => `${path}.lock`);
  const read = (names: string[]) => host.read(names.map((name) => ({ path: `${repository.commonFolder}/${name}` })));
  const names = refs.flatMap(({ path }) => (path.startsWith('/refs/') ? path.slice(1) : []));
  const [present, locked, state] = await Promise.all([
    read(files.map(({ path }) => path)),
    read(locks),
    readState(host, repository, names),
  ]);
  if (state.head !== expected.head || locked.some(({ stat }) => stat)) return undefined;
  if (refs.some(({ path, before }) => (state.refs[path] ?? null) !== before)) return undefined;

  const [objects, rest]: Parameters<Host['write']>[0][] = [[], []];
  for (const [at, { path, before, after, afterMode: mode }] of files.entries()) {
    const now = hashOrNull(present[at]?.bytes ?? null);
    const isObject = looseObject.test(path);
    if (isObject && now) continue;
    if (present[at]?.stat?.kind === 'folder') return undefined;
    if (now !== before && (path !== index || hashOfEntries(await indexEntries(context)) !== expected.index))
      return undefined;
    const bytes = after ? loadBlob(checkout, after, `.git/${path}`) : null;
    (isObject ? objects : rest)?.push({ path: `${repository.commonFolder}/${path}`, bytes, expected: now, mode });
  }
  // The objects come first, so that nothing points at a missing one if Tenon is killed in between.
  return async () => {
    for (const batch of [objects, rest]) if (batch?.length) await host.write(batch);
  };
}
