import type { NetChange } from '../../../shared/changes.ts';
import type { Entry, Intent, Progress } from '../../../shared/history.ts';
import { choose, draftOf, draftText } from '../../../shared/hunks.ts';
import { pace } from '../../concurrency/timing.ts';
import { diffTexts, textsOf } from '../changes/diff.ts';
import type { Checkout } from '../checkout.ts';
import { isBinary } from '../files/encoding.ts';
import { TextFile, versionOf } from '../files/text-file.ts';
import { type Content, contentOf, nothing } from './contents.ts';
import { historyOf } from './history.ts';
import { planTakingBack } from './plan.ts';
import { idOf, isFolderRevision, isInPlace, type Revision, Revisions } from './revisions.ts';
import { bytesOf, distanceCovered, step } from './step.ts';
import { type Outcome, readUnits, takeBack, type Unit, unitsOf } from './take-back.ts';
import { kindOf, sameVersion } from './versions.ts';

const asFile = (content: Content) => (kindOf(content) === 'folder' ? nothing : content);

/** A row for a change between two versions, which the window then asks for by their hashes. */
export function rowOf(path: string, from: Content, to: Content, { blobs }: Pick<Checkout, 'blobs'>): NetChange {
  const [before, after] = [asFile(from), asFile(to)];
  const [old, next] = [before, after].map((content) => (content.hash ? bytesOf(content, blobs) : null));
  for (const { bytes } of [before, after]) if (bytes) blobs.put(bytes);
  const isText = old !== undefined && next !== undefined && ![old, next].some((bytes) => bytes && isBinary(bytes));
  const { added, removed } = isText ? diffTexts(...textsOf(old, next)) : { added: 0, removed: 0 };
  return { path, before: before.hash, after: after.hash, added, removed };
}

/** The sides of each row of a unit. A move is one row, under its new path. */
function sidesOf(unit: Unit, outcomes: Outcome[]) {
  const sources = new Map(outcomes.flatMap((outcome) => (outcome.movedFrom ? [[outcome.movedFrom, outcome]] : [])));
  const overtaken = outcomes.some(({ conflict }) => conflict);
  return outcomes.flatMap(({ path, current, content, movedFrom }) => {
    const revisions = unit.get(path) ?? [];
    if (movedFrom || revisions.length === 0 || sameVersion(asFile(current), asFile(content))) return [];
    const source = sources.get(path);
    const made = revisions[0]?.origin && source ? revisions[0].origin.version : revisions[0]?.before;
    const [from = nothing, to = nothing] = overtaken
      ? [made, revisions.at(-1)?.left]
      : [source?.content ?? content, current];
    return {
      path,
      from,
      to,
      movedFrom: source?.path,
      overtaken,
      uncertain: revisions.some(({ uncertain }) => uncertain),
    };
  });
}

/** Each file as it is now, against what it would be without these revisions. Others' work shows on neither side. */
export async function netChanges(checkout: Checkout, revisions: Revision[]): Promise<NetChange[]> {
  const units = unitsOf(revisions.filter((revision) => isInPlace(revision) && !isFolderRevision(revision)));
  const contents = await readUnits(checkout, units);
  const rows: NetChange[] = [];
  const yieldIfDue = pace();
  for (const unit of units) {
    await yieldIfDue();
    const outcomes = takeBack(unit, contents, checkout.blobs, { overwrite: true }) ?? [];
    for (const { from, to, ...rest } of sidesOf(unit, outcomes))
      rows.push({ ...rowOf(rest.path, from, to, checkout), ...rest });
  }
  return rows.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export interface Reversion {
  path: string;
  /** The version that the user was looking at. */
  after: string | null;
  hunk?: number;
}

/** The file without one hunk of its row, or nothing if that hunk is all there is. */
function withoutHunk(path: string, from: Content, current: Content, hunk: number, checkout: Checkout) {
  if (!current.bytes) return undefined;
  const earlier = new TextFile(bytesOf(from, checkout.blobs) ?? Buffer.alloc(0));
  const file = versionOf(earlier, current.bytes);
  const draft = draftOf(earlier.text, file.text);
  if (hunk >= draft.hunks.length) throw new Error(`${path} has no hunk ${hunk + 1}.`);
  return {
    isOnly: draft.hunks.length === 1,
    content: contentOf(file.rewrite(draftText(choose(draft, hunk, 'dropped'))), current.mode),
  };
}

/** A hunk of the net change may hold parts of several revisions. Those are gone that can no longer be taken back after it. */
function progressOfHunk(revisions: Revision[], current: Content, written: Content, { blobs }: Checkout): Progress[] {
  let [old, next] = [current, written];
  return revisions.toReversed().flatMap((revision) => {
    const { left, before, origin } = revision;
    const goal = before.hash ? before : (origin?.version ?? before);
    const to = distanceCovered(old, next, left, goal, blobs);
    [old, next] = [step(old, left, goal, blobs, false).content, step(next, left, goal, blobs, false).content];
    return sameVersion(to, left) ? [] : { entry: idOf(revision) ?? '', from: left, to };
  });
}

/** Takes back one row of the net change of the selected revisions, or one hunk of it, as a new entry. */
export function revert(
  checkout: Checkout,
  select: (known: Revisions) => Revision[],
  wanted: Reversion,
  intent: Intent,
): Promise<Entry> {
  const { path, after, hunk } = wanted;
  const history = historyOf(checkout);
  return history.exclusively(async (write) => {
    const known = new Revisions(history.entries());
    const revisions = select(known).filter(isInPlace);
    const unit = unitsOf(revisions).find((each) => each.get(path)?.length);
    if (!unit) throw new Error(`${path} is not among these changes.`);
    const outcomes = takeBack(unit, await readUnits(checkout, [unit]), checkout.blobs, { overwrite: true }) ?? [];
    const row = sidesOf(unit, outcomes).find((each) => each.path === path);
    if (!row || row.overtaken || asFile(row.to).hash !== after) {
      throw new Error(`${path} has changed since it was shown, so nothing was reverted.`);
    }
    const part = hunk === undefined ? undefined : withoutHunk(path, row.from, row.to, hunk, checkout);
    if (part && (!part.isOnly || row.movedFrom)) {
      const progress = progressOfHunk(unit.get(path) ?? [], row.to, part.content, checkout);
      return write(intent, [{ path, from: row.to, to: part.content, progress }]);
    }
    const isOnTheWay = (folder: Revision) =>
      isFolderRevision(folder) && [...unit.keys()].some((one) => one.startsWith(`${folder.path}/`));
    const chosen = revisions.filter((revision) => unit.has(revision.path) || isOnTheWay(revision));
    const { writes, uncovered } = await planTakingBack(checkout, known, chosen, { answer: 'all' });
    if (uncovered[0]) throw new Error(`Nothing was reverted: ${uncovered.join(', ')}.`);
    return write(intent, writes);
  });
}
