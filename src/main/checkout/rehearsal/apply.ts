import type { Revisions } from '../../../shared/changes.ts';
import { type Entry, fewOf, folderHash, type Intent, type PathChange } from '../../../shared/history.ts';
import type { FileChange } from '../changes/change.ts';
import { mergeFiles } from '../changes/merge.ts';
import { revise } from '../changes/revise.ts';
import { type Checkout, worktreeOfRef } from '../checkout.ts';
import type { GitContext } from '../git/git.ts';
import { type Content, contentOf, nothing, readContents } from '../history/contents.ts';
import { historyOf } from '../history/history.ts';
import { foldersAbove, isBelow } from '../history/paths.ts';
import { kindOf, sameContent, sameVersion } from '../history/versions.ts';
import { changeOf, type PendingWrite } from '../history/write.ts';
import { type HeldWrite, isListed, listedChanges } from './changes.ts';
import { type GitData, loadBlob, prepareGitWrite } from './git-data.ts';
import { type FileTime, ofUnchangedFiles, setTimes } from './times.ts';

/** All that a rehearsal would write, by hash. It outlasts the overlay, and a restart. */
interface Stored {
  writes: (PathChange & Pick<HeldWrite, 'foldedIn'>)[];
  git?: GitData;
  times: FileTime[];
  /** By the host's clock. */
  startedAt: number;
}

type Held = Omit<Stored, 'writes'> & { writes: HeldWrite[] };

/** Returns the hash by which `applyRehearsal` finds them. */
export function storeWrites({ blobs }: Checkout, { writes, ...rest }: Held): string {
  const stored: Stored = { writes: writes.map(changeOf), ...rest };
  return blobs.together(() => {
    for (const { from, to } of writes) for (const { bytes } of [from, to]) if (bytes) blobs.put(bytes);
    return blobs.put(Buffer.from(JSON.stringify(stored)));
  });
}

function load(checkout: Checkout, hash: string): Held {
  const { writes, ...others }: Stored = JSON.parse(String(loadBlob(checkout, hash, 'these files')));
  const loaded = writes.map(({ before, after, beforeMode, afterMode, ...rest }) => {
    const side = (hash: string | null, mode?: number): Content =>
      hash && hash !== folderHash ? { hash, mode, bytes: loadBlob(checkout, hash, rest.path) } : { hash, mode };
    return { ...rest, from: side(before, beforeMode), to: side(after, afterMode) };
  });
  return { writes: loaded, ...others };
}

const isFolder = ({ hash }: Content) => hash === folderHash;

/** The writes that are left after review. What needs a dropped one, or only served it, goes too. */
function keptWrites(writes: HeldWrite[], kept: FileChange[], revisions: Revisions): HeldWrite[] {
  const texts = new Map(kept.map(({ path, after }) => [path, after]));
  const isDropped = (write: HeldWrite) =>
    write.foldedIn ? revisions[write.foldedIn] === null : isListed(write) && !texts.has(write.path);
  const dropped = writes.filter(isDropped);
  const stayFiles = new Set(dropped.flatMap(({ path, to }) => (isFolder(to) ? path : [])));
  const aboveDropped = new Set(dropped.flatMap(({ path }) => foldersAbove(path)));
  const left = writes.filter((write) => !isDropped(write) && !isBelow(write.path, stayFiles));
  const isNeedless = ({ path, from, to }: HeldWrite) => aboveDropped.has(path) && !from.hash && isFolder(to);
  const inUse = new Set(left.flatMap((write) => (isNeedless(write) ? [] : foldersAbove(write.path))));
  return left.flatMap((write) => {
    const { path, from, to } = write;
    if (aboveDropped.has(path) && isFolder(from) && !isFolder(to)) return [];
    if (isNeedless(write) && !inUse.has(path)) return [];
    const text = texts.get(path);
    return text ? { ...write, to: contentOf(text, to.mode) } : write;
  });
}

/** The write as it fits a file that has changed since. Absent if the two collide. */
function rebase(write: HeldWrite, now: Content): HeldWrite | undefined {
  const { from, to } = write;
  const mode = from.mode === to.mode ? now.mode : to.mode;
  if (sameContent(now, from) || sameContent(now, to))
    return { ...write, from: now, to: to.hash ? { ...to, mode } : to };
  if (!from.bytes || !to.bytes || !now.bytes || [from, to, now].some((side) => kindOf(side) !== 'file'))
    return undefined;
  const { result, clean } = sameContent(from, to)
    ? { result: now.bytes, clean: true }
    : mergeFiles(from.bytes, to.bytes, now.bytes);
  return clean ? { ...write, from: now, to: contentOf(result, mode) } : undefined;
}

/** Carries the writes over to what the user has saved since the rehearsal. */
async function withLaterSaves(checkout: Checkout, writes: HeldWrite[]) {
  const paths = writes.map(({ path }) => path);
  const current = await readContents(checkout, paths, new Set());
  const becomeFolders = new Set(writes.flatMap(({ path, to }) => (isFolder(to) ? path : [])));
  const [rebased, merged, conflicts]: [HeldWrite[], string[], string[]] = [[], [], []];
  for (const write of writes) {
    const { path, from, to } = write;
    const now = current.get(path) ?? (isBelow(path, becomeFolders) ? nothing : undefined);
    const next = now && rebase(write, now);
    if (!next) conflicts.push(path);
    else if (!sameVersion(next.from, next.to)) rebased.push(next);
    if (next && next.to.hash !== to.hash) merged.push(path);
    if (!isFolder(from) || !to.bytes || !now || !isFolder(now)) continue;
    const inside = await checkout.host.scan(`${checkout.root}/${path}`);
    conflicts.push(...inside.map((entry) => `${path}/${entry.path}`).filter((inner) => !current.has(inner)));
  }
  return { writes: rebased, merged, conflicts };
}

/** The history has a checkout's own branches, tags and stashes. */
function isRecordedRef(path: string, { worktree }: Checkout): boolean {
  if (path === '/HEAD') return true;
  return /^\/(?:stash|refs\/heads|refs\/tags)\//.test(path) && worktreeOfRef(path.slice(1)) === worktree?.id;
}

/**
 * Build tools compare times. With the time of the approval, their output would look newer than a source that was saved
 * while the card waited, and would not be built again. Sources keep the time of the approval, for the same reason.
 */
function timesOfWritten(written: HeldWrite[], { writes, times, startedAt }: Held): FileTime[] {
  const rehearsed = new Map(writes.map(({ path, to }) => [path, to.hash]));
  const given = new Map(times.map(({ path, mtimeMs }) => [path, mtimeMs]));
  return written.flatMap(({ path, to, ignored }) => {
    const mtimeMs = given.get(path) ?? (ignored ? startedAt : undefined);
    return mtimeMs !== undefined && to.bytes && to.hash === rehearsed.get(path) ? { path, mtimeMs } : [];
  });
}

export interface Applied {
  /** Absent if nothing that the history knows has changed. */
  entry?: Entry;
  /** The listed changes as they were written. */
  changes: FileChange[];
  revised: boolean;
  /** For the model: how that differs from what the command did. */
  notes: string[];
}

/** Writes the very bytes of a rehearsal as one entry of the history. On a conflict it rejects, and has written nothing. */
export async function applyRehearsal(
  context: GitContext,
  intent: Intent,
  { stored, changes, revisions = {} }: { stored: string; changes: FileChange[]; revisions?: Revisions },
): Promise<Applied> {
  const { checkout } = context;
  const held = load(checkout, stored);
  const { changes: kept, report } = revise(changes, revisions);
  const droppedRows = [...new Set(held.writes.flatMap(({ foldedIn }) => foldedIn ?? []))].filter(
    (path) => revisions[path] === null,
  );
  const revised = report !== undefined || droppedRows.length > 0;
  // A commit or the index would hold what the user has just dropped.
  const git = revised ? undefined : held.git;

  return historyOf(checkout).exclusively(async (write) => {
    const { writes, merged, conflicts } = await withLaterSaves(checkout, keptWrites(held.writes, kept, revisions));
    const writeGit = git && (await prepareGitWrite(context, git));
    if (git && !writeGit) conflicts.push("git's data");
    if (conflicts.length > 0) {
      throw new Error(
        `Nothing was changed: since the rehearsal, there is a conflict with other changes to ${fewOf(conflicts, 10).join(', ')}. Run the command again.`,
      );
    }
    const refs = (git?.refs ?? []).filter(({ path }) => isRecordedRef(path, checkout));
    const all: PendingWrite[] = [
      ...writes.map(({ foldedIn, ...pending }) => pending),
      ...refs.map(({ path, before, after }) => ({ path, from: { hash: before }, to: { hash: after } })),
    ];
    const rehearsed = new Set(held.writes.map(({ path }) => path));
    const onlyTouched = revised ? [] : held.times.filter(({ path }) => !rehearsed.has(path));
    const times = [...timesOfWritten(writes, held), ...(await ofUnchangedFiles(checkout, onlyTouched, held.startedAt))];
    const entry = all.length > 0 ? await write(intent, all, writeGit) : void (await writeGit?.());
    // The files are written by now, so this must not make the call look as if it had failed.
    await setTimes(checkout, times).catch(() => {});
    const notes = [
      report,
      ...droppedRows.map((path) => `${path}: the user dropped its files.`),
      revised && held.git && "Git's data is as it was: nothing was staged or committed, and no branch has changed.",
      ...merged.map((path) => `${path}: merged with what the user saved meanwhile.`),
    ];
    return { entry, changes: listedChanges(writes), revised, notes: notes.flatMap((note) => note || []) };
  });
}
