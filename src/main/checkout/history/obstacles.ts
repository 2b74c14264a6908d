import { folderHash } from '../../../shared/history.ts';
import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { type Content, isLarge, nothing } from './contents.ts';
import { asidePath } from './moved-aside.ts';
import { followMoves } from './moved-folders.ts';
import { foldersAbove, parentOf } from './paths.ts';
import { byPath, type Revision } from './revisions.ts';
import { isBuildFile, isBuildFolder, isInRepository } from './scan.ts';
import { bytesOf } from './step.ts';
import type { Outcome } from './take-back.ts';
import { kindOf, sameVersion } from './versions.ts';

/** Prints those of its arguments that some program has open. */
const printOpenFiles = `for file; do
  if [ -d /proc/self/fd ]; then for open in /proc/[0-9]*/fd/*; do [ "$open" -ef "$file" ] && echo "$file" && break; done
  else lsof -t -- "$file" >/dev/null && echo "$file"; fi
done 2>/dev/null`;

/** Windows itself refuses to replace a database that is open. */
async function openFiles({ host, root }: Checkout, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0 || host.machine.platform === 'win32') return new Set();
  const args = ['-c', printOpenFiles, 'sh', ...paths.map((path) => `${root}/${path}`)];
  const { stdout } = await capture(await host.spawn({ program: 'sh', args, cwd: root }), AbortSignal.timeout(30_000));
  return new Set(paths.filter((path) => stdout.includes(`${root}/${path}\n`)));
}

const isWritten = ({ current, content }: Outcome) => !sameVersion(current, content);

/** Loads the bytes to be written, and returns the paths for which there are none, nor a large file to move there. */
async function unavailable(checkout: Checkout, unit: Outcome[]): Promise<string[]> {
  const missing = unit.filter(isWritten).filter((outcome) => {
    const { current, content } = outcome;
    if (!content.hash || content.hash === folderHash) return false;
    outcome.content = {
      ...content,
      bytes: content.hash === current.hash ? current.bytes : bytesOf(content, checkout.blobs),
    };
    const isThere = (other: Outcome) =>
      other.current.hash === content.hash && isLarge(other.current) && isWritten(other);
    return !outcome.content.bytes && !unit.some(isThere);
  });
  if (missing.length === 0) return [];
  const requests = missing.map(({ path, content }) => ({ path: asidePath(checkout, path, content.hash), length: 0 }));
  const reads = await checkout.host.read(requests);
  return missing.filter((_, at) => !reads[at]?.stat).map(({ path }) => path);
}

/** The repositories and caches among `paths` whose folder is being moved, each with its place in the new one. */
function carriedAlong(paths: string[], planned: Map<string, Outcome>, placeOf: ReturnType<typeof followMoves>) {
  return paths.flatMap((from) => {
    const to = placeOf(from);
    if (!to || planned.has(to)) return [];
    const folder = planned.get(parentOf(to));
    const isNew = folder?.content.hash === folderHash && !folder.current.hash;
    return isNew && (isInRepository(from) || isBuildFolder(from) || isBuildFile(from)) ? { from, to } : [];
  });
}

/** A file that comes back inside a folder which is carried along needs no write of its own. */
async function spareCarried(checkout: Checkout, outcomes: Outcome[]): Promise<void> {
  const sources = new Map(outcomes.flatMap(({ carried = [] }) => carried.map(({ from, to }) => [to, from])));
  const inside = new Map<string, Outcome>();
  for (const outcome of sources.size > 0 ? outcomes : []) {
    const folder = foldersAbove(outcome.path).find((one) => sources.has(one));
    if (folder) inside.set(sources.get(folder) + outcome.path.slice(folder.length), outcome);
  }
  for (const { path, stat } of await filesOf(checkout).inPlace([...inside.keys()], 0)) {
    const outcome = inside.get(path);
    if (outcome && stat) outcome.content = outcome.current;
  }
}

/** Leaves out the units that cannot be written, and says why. A folder that holds anything else stays. */
export async function obstacles(
  checkout: Checkout,
  units: Outcome[][],
  contents: Map<string, Content>,
  revisions: Revision[],
) {
  const problems: string[] = [];
  const planned = new Map(units.flat().map((outcome) => [outcome.path, outcome]));
  const unitOf = new Map(units.flatMap((unit) => unit.map(({ path }) => [path, unit])));
  const refuse = (path: string, why: string) => {
    problems.push(`${path} (${why})`);
    for (const other of unitOf.get(path) ?? []) planned.delete(other.path);
  };
  const willBe = (path: string) => planned.get(path)?.content ?? contents.get(path) ?? nothing;

  for (const unit of units) {
    for (const path of await unavailable(checkout, unit)) refuse(path, 'its earlier version is no longer stored');
  }
  const databases = new Set(revisions.flatMap(({ database }) => database?.path ?? []));
  const rewritten = [...databases].filter(
    (path) => planned.get(path)?.current.hash && unitOf.get(path)?.some(isWritten),
  );
  for (const path of await openFiles(checkout, rewritten))
    refuse(path, 'a program has this database open; close it first');

  for (const { path, content } of [...planned.values()]
    .filter(isWritten)
    .sort((a, b) => a.path.length - b.path.length)) {
    const isBlocked =
      content.hash && foldersAbove(path).some((folder) => (kindOf(willBe(folder)) ?? 'folder') !== 'folder');
    if (isBlocked) refuse(path, 'something else is in its place');
  }

  const leaving = [...planned.values()].filter(
    ({ current, content }) => current.hash === folderHash && content.hash !== folderHash,
  );
  const listings = await Promise.all(
    leaving.map(({ path }) => checkout.host.scan(`${checkout.root}/${path}`, { depth: 1 })),
  );
  const inside = new Map(
    leaving.map(({ path }, at) => [path, listings[at]?.map((entry) => `${path}/${entry.path}`) ?? []]),
  );
  const filled = new Set(
    [...planned.values()].filter(isWritten).flatMap(({ path, content }) => (content.hash ? foldersAbove(path) : [])),
  );
  const own = byPath(revisions);
  const isSpared = (path: string) =>
    own.get(path)?.some((one) => !sameVersion(planned.get(path)?.reached.get(one) ?? one.left, one.before));
  const placeOf = followMoves(planned.values());
  for (const outcome of leaving.sort((a, b) => b.path.length - a.path.length)) {
    const others = inside.get(outcome.path)?.filter((path) => planned.get(path)?.content.hash !== null) ?? [];
    const carried = carriedAlong(
      others.filter((path) => !own.has(path)),
      planned,
      placeOf,
    );
    const staying = others.filter((path) => !carried.some(({ from }) => from === path));
    if (carried.length > 0) outcome.carried = carried;
    if (staying.length === 0 && !filled.has(outcome.path)) continue;
    problems.push(...staying.filter(isInRepository).map((path) => `${path}/ (a repository is never removed)`));
    if (outcome.content.hash) refuse(outcome.path, 'something else is in its place');
    // It goes with the files in it that were spared, if those are taken back later.
    else if (staying.some(isSpared)) planned.delete(outcome.path);
    else outcome.content = outcome.current;
  }
  const possible = [...planned.values()];
  await spareCarried(checkout, possible);
  return { possible, problems };
}
