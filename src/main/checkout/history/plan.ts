import type { Conflict, RestoreAnswer } from '../../../shared/changes.ts';
import { describeRef, isRef, isWork, type Progress } from '../../../shared/history.ts';
import { describeChange } from '../changes/diff.ts';
import type { Checkout } from '../checkout.ts';
import { sameTurn } from './attribution.ts';
import { type Content, nothing } from './contents.ts';
import { obstacles } from './obstacles.ts';
import { readRefs } from './refs.ts';
import { byPath, idOf, isFolderRevision, type Revision, type Revisions } from './revisions.ts';
import { planStaging } from './staging.ts';
import { bytesOf, distanceCovered, step } from './step.ts';
import { type Outcome, readUnits, takeBack, type Unit, unitsOf } from './take-back.ts';
import { kindOf, sameContent, sameVersion } from './versions.ts';
import { changeOf, type PendingWrite } from './write.ts';

export interface RestoreOptions {
  /** The doubtful files to take back too, or all. With an answer, the others are left alone. */
  answer?: RestoreAnswer | 'all';
  /** Git refs are put back too. */
  refs?: boolean;
}

export interface Plan {
  writes: PendingWrite[];
  uncertain: string[];
  conflicts: Conflict[];
  uncovered: string[];
  refs: string[];
}

type Answer = Record<keyof RestoreAnswer, (path: string) => boolean> | undefined;

function lookupOf(answer: RestoreOptions['answer']): Answer {
  if (answer === 'all') return { uncertain: () => true, overwrite: () => true };
  const [uncertain, overwrite] = [new Set(answer?.uncertain), new Set(answer?.overwrite)];
  return answer && { uncertain: (path) => uncertain.has(path), overwrite: (path) => overwrite.has(path) };
}

const isUnchanged = ({ current, content }: Outcome) => sameVersion(current, content);

/** What the user is asked before these outcomes are written, each with what writing it would do. */
function conflictsOf(outcomes: Outcome[], { blobs }: Checkout): Conflict[] {
  if (outcomes.every(isUnchanged)) return [];
  return outcomes.flatMap(({ path, current, content, conflict, caution }) => {
    const reason = conflict ?? caution;
    if (!reason) return [];
    const [before = null, after = null] = [current, content].map((one) => bytesOf(one, blobs));
    return { reason, diff: describeChange({ path, before, after }, [], blobs) };
  });
}

/** The outcomes of a unit that the answer allows. What is in doubt and not allowed goes into `plan`. */
function decide(unit: Unit, contents: Map<string, Content>, plan: Plan, checkout: Checkout, answer: Answer): Outcome[] {
  const paths = [...unit.keys()];
  const isAllowed = (what: keyof RestoreAnswer) => answer !== undefined && paths.some(answer[what]);
  const attempt = (overwrite: boolean, chosen?: (revision: Revision) => boolean) =>
    takeBack(unit, contents, checkout.blobs, { overwrite, chosen }) ?? [];
  const whole = attempt(true);
  if (whole.length === 0) plan.uncovered.push(`${paths.join(', ')} (it cannot be read)`);

  // A folder is removed only when it is empty, so it is not asked about.
  const isSure = (revision: Revision) => !revision.uncertain || isFolderRevision(revision);
  const onlySure = (revision: Revision) => unit.size === 1 && isSure(revision);
  const sure = isAllowed('uncertain') || [...unit.values()].flat().every(isSure) ? whole : attempt(true, onlySure);
  // An uncertain change at the turn's own lines can leave the same content both ways, but only by being overwritten.
  const doubtful = whole.filter(
    ({ content }, at) => !sameVersion(content, sure[at]?.content ?? nothing) || (sure !== whole && sure[at]?.conflict),
  );
  plan.uncertain.push(...doubtful.map(({ path }) => path));
  const isCutDown = doubtful.length > 0 && answer !== undefined;
  const outcomes = isCutDown ? sure : whole;

  const conflicts = isAllowed('overwrite') ? [] : conflictsOf(outcomes, checkout);
  plan.conflicts.push(...conflicts);
  if (!answer) return doubtful.length + conflicts.length > 0 ? [] : outcomes;
  if (conflicts.length === 0) return outcomes;
  return unit.size === 1 && !outcomes[0]?.caution ? attempt(false, isCutDown ? onlySure : undefined) : [];
}

/** Older turns' work that was undone after `revision` was made. What that replaced may hold it, and so bring it back. */
function undoneUnder({ path, entries: [made] }: Revision, known: Revisions): Revision[] {
  if (!made || !isWork(made)) return [];
  const isUnder = ({ entries: [older], movedBy = '' }: Revision) =>
    older && isWork(older) && older.id < made.id && movedBy > made.id && !sameTurn(older, made);
  return known.at(path).filter(isUnder);
}

/** The marks that a write leaves on the revisions it takes back, and on those which these had taken back in their turn. */
function progressOf({ path, current, content, reached }: Outcome, known: Revisions, checkout: Checkout): Progress[] {
  const { blobs } = checkout;
  const progress: Progress[] = [];
  const move = (revision: Revision, to: (from: Content) => Content, always = false) => {
    const entry = idOf(revision);
    const from = progress.findLast((one) => one.entry === entry)?.to ?? revision.left;
    const { hash, mode, bytes } = to(from);
    if (bytes) blobs.put(bytes);
    if (entry && (always || !sameVersion(from, { hash, mode }))) progress.push({ entry, from, to: { hash, mode } });
  };
  for (const [revision, version] of reached) {
    const isWhole = sameVersion(version, revision.before);
    if (!isWhole && sameVersion(version, revision.left)) continue;
    move(revision, () => version, true);
    for (const { entry, from, to } of revision.progress.toReversed()) {
      const earlier = known.find(entry, path);
      const goal = isWhole ? from : distanceCovered(current, content, to, from, blobs);
      if (earlier) move(earlier, (left) => step(left, to, goal, blobs, true).content);
    }
  }
  const under = sameContent(current, content) ? [] : [...reached.keys()].flatMap((one) => undoneUnder(one, known));
  for (const older of new Set(under.filter((one) => !reached.has(one)))) {
    const isMadeAgain = !older.left.hash && !current.hash && kindOf(content) === kindOf(older.after);
    move(older, (left) => (isMadeAgain ? older.after : distanceCovered(current, content, left, older.after, blobs)));
  }
  return progress;
}

const isBranch = (path: string) => path.startsWith('/refs/heads/');

async function refOutcomes(revisions: Revision[], plan: Plan, checkout: Checkout, wanted: boolean): Promise<Outcome[]> {
  if (revisions.length === 0) return [];
  const refs = await readRefs(checkout).catch(() => undefined);
  const outcomes: Outcome[] = [];
  const paths = byPath(revisions);
  const switches = paths.get('/HEAD');
  const head = switches && switches.at(-1)?.left.hash === refs?.['/HEAD'] ? switches[0]?.before.hash : refs?.['/HEAD'];
  // Only before a repository's first commit does HEAD name a branch that does not exist.
  const isInUse = (path: string) => path === `/${head}` && Object.keys(refs ?? {}).filter(isBranch).length > 1;
  for (const [path, own] of paths) {
    const [current, content] = [{ hash: refs?.[path] ?? null }, own[0]?.before ?? nothing];
    const outcome = { path, current, content, reached: new Map(own.toReversed().map((one) => [one, one.before])) };
    const described = describeRef({ path, before: content.hash, after: own.at(-1)?.left.hash ?? null });
    if (refs && isUnchanged(outcome)) outcomes.push(outcome);
    else if (!refs || current.hash !== own.at(-1)?.left.hash) plan.uncovered.push(`${described} (it has moved since)`);
    else if (!content.hash && isInUse(path)) plan.uncovered.push(`${described} (it is checked out)`);
    else if (wanted) outcomes.push(outcome);
    else plan.refs.push(described);
  }
  return outcomes;
}

/** Works out the writes that take these revisions back and spare all else that has happened since. */
export async function planTakingBack(
  checkout: Checkout,
  known: Revisions,
  revisions: Revision[],
  options: RestoreOptions,
) {
  const plan: Plan = { writes: [], uncertain: [], conflicts: [], uncovered: [], refs: [] };
  const units = unitsOf(revisions);
  const contents = await readUnits(checkout, units);
  const answer = lookupOf(options.answer);
  const decided = units.map((unit) => decide(unit, contents, plan, checkout, answer));
  const { possible, problems } = await obstacles(checkout, decided, contents, revisions);
  plan.uncovered.push(...problems);

  const databases = new Map(
    revisions.flatMap(({ database }) => Object.keys(database?.files ?? {}).map((path) => [path, database])),
  );
  const versionAt = (path: string) => ({ hash: contents.get(path)?.hash ?? null, mode: contents.get(path)?.mode });
  const refs = await refOutcomes(revisions.filter(isRef), plan, checkout, options.refs === true);
  checkout.blobs.together(() => {
    for (const outcome of [...possible, ...refs]) {
      const { path, current: from, movedFrom, carried } = outcome;
      const progress = progressOf(outcome, known, checkout);
      if (isUnchanged(outcome) && progress.length === 0) continue;
      const group = databases.get(path);
      const database = group && {
        path: group.path,
        files: Object.fromEntries(Object.keys(group.files).map((one) => [one, versionAt(one)])),
      };
      const to = isUnchanged(outcome) ? from : outcome.content;
      const inClosedFolder = [...outcome.reached.keys()].some((one) => one.inClosedFolder) || undefined;
      plan.writes.push({ path, from, to, movedFrom, carried, database, progress, inClosedFolder });
    }
  });
  const files = new Set(filesWritten(plan.writes));
  const written = plan.writes.filter(({ path }) => files.has(path));
  const staged = await planStaging(checkout, written.map(changeOf), revisions);
  for (const write of written) write.staged = staged.get(write.path);
  return plan;
}

/** The files that a plan writes, without its folders and refs. */
export function filesWritten(writes: PendingWrite[]): string[] {
  const isFile = (content: Content) => content.hash !== null && kindOf(content) !== 'folder';
  const written = writes.filter(({ from, to }) => from !== to && (isFile(from) || isFile(to)));
  return written.filter((write) => !isRef(write)).map(({ path }) => path);
}
