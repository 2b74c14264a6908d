import type { ChangeList, Checkpoint, NetChange } from '../../../shared/changes.ts';
import { choose, draftOf, draftText } from '../../../shared/hunks.ts';
import { pace } from '../../concurrency/timing.ts';
import { hashOrNull } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { TextFile, versionOf } from '../files/text-file.ts';
import type { FileChange } from './change.ts';
import { describeChange } from './diff.ts';
import { revisionsOf, takeBack } from './history.ts';
import { changeOf, isSame } from './restore.ts';

const mostListed = 300;

/** Each file as it is now, against what it would be without these checkpoints. Others' work shows on neither side. */
export async function netChanges(checkout: Checkout, checkpoints: Checkpoint[]): Promise<ChangeList> {
  const { blobs } = checkout;
  const history = revisionsOf(checkpoints);
  const paths = [...history.keys()].slice(0, mostListed).sort();
  const contents = await filesOf(checkout).contents(paths);
  const uncovered = new Set(checkpoints.flatMap((checkpoint) => checkpoint.uncovered ?? []));
  const files: NetChange[] = [];
  const yieldIfDue = pace();
  for (const path of paths) {
    await yieldIfDue();
    const steps = history.get(path) ?? [];
    const current = contents.get(path) ?? { bytes: null };
    const without = takeBack(current, steps, blobs);
    if (!without) uncovered.add(`${path} (its earlier version is no longer stored)`);
    if (!without || isSame(without, current)) continue;
    const stored = (hash?: string | null) => ({ bytes: (hash && blobs.get(hash)) || null });
    const change = without.conflict
      ? changeOf(path, stored(steps[0]?.before), stored(steps.at(-1)?.after))
      : changeOf(path, without, current);
    const { before, after, added, removed } = describeChange(change, [], blobs);
    const uncertain = steps.some((step) => step.uncertain);
    files.push({ path, before, after, added, removed, uncertain, overtaken: Boolean(without.conflict) });
  }
  return { files, more: history.size - paths.length, uncovered: [...uncovered] };
}

export interface Reversion {
  path: string;
  /** The version that the user was looking at. */
  after: string | null;
  hunk?: number;
}

/** The change that takes one listed file back, or one of its hunks. */
export async function reversion(
  checkout: Checkout,
  checkpoints: Checkpoint[],
  { path, after, hunk }: Reversion,
): Promise<FileChange> {
  const steps = revisionsOf(checkpoints).get(path);
  if (!steps) throw new Error(`${path} is not among these changes.`);
  const current = (await filesOf(checkout).contents([path])).get(path);
  const without = current && takeBack(current, steps, checkout.blobs);
  if (!current || hashOrNull(current.bytes) !== after || without?.conflict) {
    throw new Error(`${path} has changed since it was shown, so nothing was reverted.`);
  }
  if (!without) throw new Error(`The earlier version of ${path} is no longer stored.`);
  if (hunk === undefined || !current.bytes) return changeOf(path, current, without);

  const earlier = new TextFile(without.bytes ?? Buffer.alloc(0));
  const file = versionOf(earlier, current.bytes);
  const draft = draftOf(earlier.text, file.text);
  if (hunk >= draft.hunks.length) throw new Error(`${path} has no hunk ${hunk + 1}.`);
  const bytes = draft.hunks.length === 1 ? without.bytes : file.rewrite(draftText(choose(draft, hunk, 'dropped')));
  return changeOf(path, current, { ...current, bytes });
}
