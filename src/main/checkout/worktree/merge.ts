import type { Revisions } from '../../../shared/changes.ts';
import { folderHash } from '../../../shared/history.ts';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { MergeFile } from '../../../shared/worktrees.ts';
import { pace } from '../../concurrency/timing.ts';
import { isWithin } from '../../host/paths.ts';
import type { MergeRecord, WorktreeRow } from '../../store/worktrees.ts';
import type { FileChange } from '../changes/change.ts';
import { describeChange, textsOf } from '../changes/diff.ts';
import { revise } from '../changes/revise.ts';
import type { Checkout } from '../checkout.ts';
import { TextFile } from '../files/text-file.ts';
import { type Content, contentOf, isLarge, nothing, readContents } from '../history/contents.ts';
import { historyOf } from '../history/history.ts';
import { foldersAbove } from '../history/paths.ts';
import { step } from '../history/step.ts';
import { sameVersion } from '../history/versions.ts';
import type { PendingWrite } from '../history/write.ts';
import { changedFiles } from './files.ts';
import { MergeBases, type NewBase, type Sides, withMerge } from './merge-base.ts';
import { movedInProject, pairMoves } from './moves.ts';
import { readSharedCommits } from './shared-commits.ts';
import { isText, readUncommitted } from './uncommitted.ts';

/** A file that the worktree has changed since its merge base. */
export interface PlannedFile extends Sides<Content> {
  path: string;
  /** Its path in the worktree. That differs if the user has moved it in the project. */
  source: string;
  base: Content;
  /** The base with the commits that both have got since, and without the uncommitted changes that the worktree has lost. */
  common: Content;
  standing: MergeRecord[];
  /** The project's file with the worktree's change. Where the two collide, it follows the worktree. */
  result: Content;
  /** `texts` has the result with the project's side of each collision, and with the worktree's. */
  conflict?: { reason: string; texts?: [ours: string, theirs: string] };
}

export interface MergePlan {
  row: WorktreeRow;
  checkouts: Sides<Checkout>;
  /** Those that a merge would write. */
  files: PlannedFile[];
  /** Those whose change the project has already. */
  same: PlannedFile[];
  leftOut: { path: string; reason: string }[];
  /** The files in which the worktree has lost uncommitted changes of the user's. The merge leaves those in place. */
  spared: string[];
  /** The earlier merges of which something is still in the project. */
  merged: Set<MergeRecord>;
}

const markers = { ours: '<<<<<<< project', middle: '=======', theirs: '>>>>>>> worktree' };
const unresolved = 'It still has conflict markers.';

export const asFile = (content: Content) => (content.hash === folderHash ? nothing : content);

export function changeBetween(path: string, from: Content, to: Content): FileChange {
  const [before, after] = [asFile(from), asFile(to)];
  return {
    path,
    before: before.bytes ?? null,
    after: after.bytes ?? null,
    beforeMode: before.mode,
    afterMode: after.mode,
  };
}

function hasMarkers(content: Content): boolean {
  const lines = isText(content) ? textsOf(null, content.bytes ?? null)[1].split('\n') : [];
  return lines.includes(markers.ours) || lines.includes(markers.theirs);
}

function merged(base: Content, ours: Content, theirs: Content, { blobs }: Checkout) {
  const side = (overwrite: boolean) => {
    const { content, conflict } = step(ours, base, theirs, blobs, overwrite);
    return { result: { ...content, bytes: content.hash === theirs.hash ? theirs.bytes : content.bytes }, conflict };
  };
  const { result, conflict } = side(true);
  if (!conflict)
    return { result, ...(hasMarkers(result) && !hasMarkers(ours) && { conflict: { reason: unresolved } }) };
  if (!ours.hash)
    return { result, conflict: { reason: 'It was deleted in the project, and changed in the worktree.' } };
  if (!theirs.hash)
    return { result, conflict: { reason: 'It was changed in the project, and deleted in the worktree.' } };
  if (!isText(ours) || !isText(theirs))
    return { result, conflict: { reason: 'Both have changed it, and it is not text.' } };
  const reason = base.hash
    ? 'The same lines were changed in the project and in the worktree.'
    : 'Both have created it.';
  return { result, conflict: { reason, texts: textsOf(side(false).result.bytes ?? null, result.bytes ?? null) } };
}

/** What the user has changed in a file that the worktree has moved goes with it to its new place. */
async function followingMoves(files: PlannedFile[], main: Checkout): Promise<PlannedFile[]> {
  const gone = files.filter(({ worktree, project, conflict }) => conflict && !worktree.hash && project.bytes);
  const added = files.filter(({ base, project }) => !base.hash && !project.hash);
  const moves = await pairMoves(
    new Map(gone.map(({ path, base }) => [path, base])),
    new Map(added.map(({ path, worktree }) => [path, worktree])),
  );
  const followed = new Map<PlannedFile, PlannedFile>();
  for (const from of gone) {
    const to = added.find(({ path }) => path === moves.get(from.path));
    if (!to) continue;
    const { result, conflict } = merged(from.common, from.project, to.worktree, main);
    const reason = `It was moved to ${to.path} in the worktree, and both have changed the same part of it.`;
    followed.set(from, { ...from, conflict: conflict && { reason } });
    if (conflict) continue;
    followed.set(to, { ...to, result: result.hash === from.project.hash ? { ...from.project, ...result } : result });
  }
  return files.map((file) => followed.get(file) ?? file);
}

/** Whether a folder of the project holds nothing but files that the merge deletes. */
async function isEmptied({ host, root }: Checkout, folder: string, deleted: Set<string>): Promise<boolean> {
  const entries = await host.scan(`${root}/${folder}`);
  return entries.every(({ path, kind }) => kind === 'folder' || deleted.has(`${folder}/${path}`));
}

/** Works out a three-way merge of the worktree's files into the project's. It writes nothing. */
export async function planMerge(row: WorktreeRow, checkouts: Sides<Checkout>): Promise<MergePlan> {
  const main = checkouts.project;
  const bases = new MergeBases(row, checkouts);
  const changed = await changedFiles(main, row, bases.paths);
  const isOutside = (path: string) => isWithin(path, '..');
  const inside = changed.flatMap(({ path }) => (isOutside(path) ? [] : path));
  const [current, withoutLostWork, withSharedCommits] = await Promise.all([
    readContents(main, inside, new Set()),
    readUncommitted(checkouts.worktree, row, changed),
    changed[0] && readSharedCommits(checkouts, row),
  ]);
  const moved = await movedInProject(main, row, changed, current);
  const plan: MergePlan = { row, checkouts, files: [], same: [], leftOut: [], spared: [], merged: new Set() };
  const yieldIfDue = pace();

  for (const { path, start, now: worktree } of changed) {
    await yieldIfDue();
    const { path: target, content: project } = moved.get(path) ?? { path, content: current.get(path) };
    if (!start || !worktree || !project) {
      const reason = isOutside(path) ? "outside the project's folder" : 'unreadable, or behind a link';
      plan.leftOut.push({ path, reason });
      continue;
    }
    const standing = bases.standing(path, asFile(start), { project, worktree });
    for (const merge of standing) if (merge.into === 'project') plan.merged.add(merge);
    const base = await bases.load(path, asFile(start), standing);
    if (sameVersion(base, asFile(worktree))) continue;
    if ([base, project, worktree].some(isLarge)) {
      plan.leftOut.push({ path, reason: 'too large' });
      continue;
    }
    const sides = { path, start: asFile(start), now: asFile(worktree) };
    const kept = withoutLostWork(sides, base, standing.at(-1)?.entry);
    const differs = !sameVersion(project, worktree);
    if (differs && !sameVersion(kept, base)) plan.spared.push(path);
    const common = differs && withSharedCommits ? await withSharedCommits(path, kept, sides.now) : kept;
    if (sameVersion(common, sides.now)) continue;
    const outcome = merged(common, asFile(project), sides.now, main);
    const file = { path: target, source: path, base, common, standing, project, worktree, ...outcome };
    plan[sameVersion(file.result, asFile(project)) ? 'same' : 'files'].push(file);
  }

  const deleted = new Set(plan.files.flatMap(({ path, result }) => (result.hash ? [] : path)));
  const files: PlannedFile[] = [];
  for (const file of await followingMoves(plan.files, main)) {
    if (file.project.hash !== folderHash || (await isEmptied(main, file.path, deleted))) files.push(file);
    else plan.leftOut.push({ path: file.path, reason: 'a folder is in its place' });
  }
  return { ...plan, files };
}

const collisionsOf = ([ours, theirs]: [string, string]) => lineEdits(splitLines(ours), splitLines(theirs));

export async function describeMerge({ files, checkouts }: MergePlan): Promise<MergeFile[]> {
  const described: MergeFile[] = [];
  const yieldIfDue = pace();
  for (const { path, project, result, conflict } of files) {
    await yieldIfDue();
    const lines = conflict?.texts ? collisionsOf(conflict.texts).map(({ start }) => start + 1) : [];
    const diff = describeChange(changeBetween(path, project, result), [], checkouts.project.blobs);
    described.push({ ...diff, ...(conflict && { conflict: { reason: conflict.reason, lines } }) });
  }
  return described;
}

/** A folder goes with its last file, as it does in git. One that still holds something is left by the write. */
async function emptiedFolders({ project, worktree }: Sides<Checkout>, writes: PendingWrite[]): Promise<PendingWrite[]> {
  const written = new Set(writes.map(({ path }) => path));
  const above = new Set(writes.flatMap(({ path, to }) => (to.hash ? [] : foldersAbove(path))));
  const paths = [...above].filter((path) => !written.has(path));
  const [here, there] = await Promise.all([project, worktree].map((side) => readContents(side, paths, new Set())));
  return paths.flatMap((path) => {
    const from = here?.get(path);
    return from?.hash === folderHash && there?.get(path)?.hash === null ? { path, from, to: nothing } : [];
  });
}

/**
 * Writes the plan as one entry of the project's history. A file that the review drops stays unmerged. Any other counts
 * as merged, so a hunk that was dropped or retyped is not proposed again.
 */
export async function writeMerge(plan: MergePlan, title: string, revisions: Revisions = {}) {
  const { row, checkouts } = plan;
  const files = plan.files.filter(({ path }) => revisions[path] !== null);
  const { changes } = revise(
    files.map(({ path, project, result }) => changeBetween(path, project, result)),
    revisions,
  );
  const revised = new Map(changes.map((change) => [change.path, change]));
  const needed = new Set(changes.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
  const writes = files.flatMap(({ path, project }): PendingWrite[] => {
    const change = revised.get(path);
    if (!change) return [];
    return [
      { path, from: project, to: needed.has(path) ? { hash: folderHash } : contentOf(change.after, change.afterMode) },
    ];
  });
  const all = [...writes, ...(await emptiedFolders(checkouts, writes))];
  const history = historyOf(checkouts.project);
  const entry = all[0] && (await history.exclusively((write) => write({ kind: 'merge', title }, all)));

  const replaced = new Set(writes.flatMap(({ path, from, to }) => (from.hash === to.hash ? [] : path)));
  const bases = [...files, ...plan.same].map(({ path, source, base, project, worktree, standing }): NewBase => {
    return {
      path: source,
      ...(path !== source && { movedTo: path }),
      standing,
      from: base,
      to: asFile(worktree),
      ...(replaced.has(path) && { replaced: project.hash }),
    };
  });
  const merges = await withMerge(checkouts.project, row, { into: 'project', entry: entry?.id }, bases);
  return { entry: entry?.id, paths: writes.map(({ path }) => path), merges };
}

function withMarkers(texts: [string, string]): string {
  const [ours, theirs] = [splitLines(texts[0]), splitLines(texts[1])];
  const whole = (lines: string[]) => lines.join('').replace(/(?<=[^\n])$/, '\n');
  const collisions = collisionsOf(texts);
  const parts = collisions.map(({ from, to, start, end }, at) => {
    const sides = `${whole(ours.slice(from, to))}${markers.middle}\n${whole(theirs.slice(start, end))}`;
    return `${whole(ours.slice(collisions[at - 1]?.to ?? 0, from))}${markers.ours}\n${sides}${markers.theirs}\n`;
  });
  return parts.join('') + ours.slice(collisions.at(-1)?.to ?? 0).join('');
}

/**
 * Merges the other way, for the text files in conflict: the worktree gets both sides between markers, and the project's
 * version becomes the base. `paths` are all the files that have markers then.
 */
export async function writeConflicts({ row, checkouts, files }: MergePlan) {
  const marked = files.flatMap((file) => {
    const { worktree, conflict } = file;
    if (!conflict?.texts || !worktree.bytes) return [];
    const bytes = new TextFile(worktree.bytes).rewrite(withMarkers(conflict.texts));
    return { ...file, change: changeBetween(file.source, worktree, contentOf(bytes, worktree.mode)) };
  });
  const paths = files.flatMap(({ source, conflict }) =>
    conflict?.texts || conflict?.reason === unresolved ? source : [],
  );
  if (marked.length === 0) return { paths, merges: row.merges };
  const entry = await historyOf(checkouts.worktree).write(
    { kind: 'merge', title: "Brought in the project's side of the conflicts" },
    marked.map(({ change }) => change),
  );
  const bases = marked.map(({ source: path, base, project, worktree, standing }): NewBase => {
    return { path, standing, from: base, to: project, replaced: worktree.hash };
  });
  return { paths, merges: await withMerge(checkouts.project, row, { into: 'worktree', entry: entry.id }, bases) };
}
