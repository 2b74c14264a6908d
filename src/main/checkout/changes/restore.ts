import { posix } from 'node:path';
import type { Checkpoint, Conflict, FileVersions, RestoreAnswer } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/errors.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { type FileChange, writeChanges } from './change.ts';
import { describeChange } from './diff.ts';
import { type Content, type FileRevision, foldersOf, revisionsOf, type TakenBack, takeBack } from './history.ts';

export interface Restored {
  /** What was written. Absent if the user has to be asked first. */
  checkpoint?: Checkpoint;
  files: string[];
  uncertain: string[];
  conflicts: Conflict[];
  uncovered: string[];
}

interface Plan extends Pick<Restored, 'uncertain' | 'conflicts' | 'uncovered'> {
  changes: FileChange[];
  /** Files whose place is taken by a folder, or whose folder's place by a file or a link. */
  blocked: Map<string, FileRevision[]>;
}

/**
 * Takes the checkpoints back, and spares all else that has happened since. Without an `answer` it writes
 * nothing if there is something to ask; with one, it leaves alone the doubtful files that are not named.
 */
export async function restore(
  checkout: Checkout,
  checkpoints: Checkpoint[],
  answer?: RestoreAnswer,
): Promise<Restored> {
  const files = filesOf(checkout);
  const { changes, blocked, ...found } = await plan(checkout, revisionsOf(checkpoints), answer);
  found.uncovered = [...new Set([...checkpoints.flatMap(({ uncovered }) => uncovered ?? []), ...found.uncovered])];
  if (!answer && found.uncertain.length + found.conflicts.length > 0) {
    return { ...found, files: changes.map(({ path }) => path) };
  }

  const written: FileVersions[] = [];
  const made: string[] = [];
  async function write(some: FileChange[]) {
    const { versions, madeFolders } = await writeChanges(some, files, checkout.blobs);
    made.push(...madeFolders);
    for (const file of versions) written.push(file);
  }
  await write(changes);

  const trusted = checkpoints.filter(({ uncertain }) => !uncertain || !answer || answer.uncertain.length > 0);
  const folders = { made, removed: [] as string[] };
  // From here on a failure must not hide what has been written already.
  try {
    const { remove, make } = await files.arrangeFolders(foldersOf(trusted));
    folders.removed = remove;
    made.push(...make);
    const rest = await plan(checkout, blocked, answer);
    await write(rest.changes);
    found.uncertain.push(...rest.uncertain);
    found.conflicts.push(...rest.conflicts);
    found.uncovered.push(
      ...rest.uncovered,
      ...[...rest.blocked.keys()].map((path) => `${path} (something else is in its place)`),
    );
  } catch (error) {
    found.uncovered.push(`${[...blocked.keys()].join(', ') || 'folders'} (${messageOf(error)})`);
  }
  return { ...found, files: written.map(({ path }) => path), checkpoint: { files: written, folders } };
}

async function plan(checkout: Checkout, history: Map<string, FileRevision[]>, answer?: RestoreAnswer): Promise<Plan> {
  const { blobs } = checkout;
  const plan: Plan = { changes: [], uncertain: [], conflicts: [], uncovered: [], blocked: new Map() };
  const [accepted, overwritten] = [new Set(answer?.uncertain), new Set(answer?.overwrite)];
  const contents = await filesOf(checkout).contents([...history.keys()]);
  const liesInFile = (path: string): boolean =>
    path !== '.' && (Boolean(contents.get(posix.dirname(path))?.bytes) || liesInFile(posix.dirname(path)));

  for (const [path, steps] of history) {
    const current = contents.get(path);
    if (!current || liesInFile(path)) {
      plan.blocked.set(path, steps);
      continue;
    }
    const sure = steps.filter(({ uncertain }) => !uncertain);
    const whole = takeBack(current, steps, blobs);
    const part = sure.length === steps.length ? whole : takeBack(current, sure, blobs);
    if (!whole || !part) {
      plan.uncovered.push(`${path} (its earlier version is no longer stored)`);
      continue;
    }
    const doubtful = !isSame(whole, part) && !accepted.has(path);
    if (doubtful) plan.uncertain.push(path);
    const chosen: TakenBack = doubtful && answer ? part : whole;
    if (isSame(chosen, current)) continue;
    const change = changeOf(path, current, chosen);
    if (chosen.conflict && !overwritten.has(path)) {
      plan.conflicts.push({ reason: chosen.conflict, diff: describeChange(change, [], blobs) });
    } else if (answer || !doubtful) plan.changes.push(change);
  }
  return plan;
}

export function isSame(one: Content, other: Content): boolean {
  return one.bytes && other.bytes
    ? one.bytes.equals(other.bytes) && one.mode === other.mode
    : one.bytes === other.bytes;
}

export function changeOf(path: string, from: Content, to: Content): FileChange {
  return {
    path,
    before: from.bytes,
    after: to.bytes,
    beforeMode: from.mode,
    afterMode: to.bytes ? to.mode : undefined,
  };
}
