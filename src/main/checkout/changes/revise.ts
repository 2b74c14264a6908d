import type { Revisions } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/errors.ts';
import { draftOf, retype, stateOf } from '../../../shared/hunks.ts';
import type { filesOf } from '../files/files.ts';
import { TextFile, withLineFeeds } from '../files/text-file.ts';
import type { FileChange } from './change.ts';
import { diffTexts, formatDiff, textsOf } from './diff.ts';
import { mergeFiles } from './merge.ts';

export interface Revised {
  changes: FileChange[];
  /** What the user kept, dropped and changed, for the model. Absent if they took it all as it was. */
  report?: string;
}

/** The changes as the user left them in review. The two halves of a move are kept or dropped together. */
export function revise(changes: FileChange[], revisions: Revisions = {}): Revised {
  const texts = new Map(Object.entries(revisions));
  for (const { path, movedFrom } of changes) {
    if (movedFrom && (texts.get(path) === null || texts.get(movedFrom) === null)) {
      texts.set(path, null).set(movedFrom, null);
    }
  }
  const earlier = new Map<string | undefined, Buffer | null>(changes.map(({ path, before }) => [path, before]));
  const results = changes.map((change) => {
    const source = change.before ?? earlier.get(change.movedFrom) ?? null;
    return reviseFile(change, source, texts.get(change.path));
  });
  if (results.every(({ change }, index) => change === changes[index])) return { changes: changes };
  const reports = results.map(({ report }, index) => `${changes[index]?.path}: ${report}`);
  return {
    changes: results.flatMap(({ change }) => change ?? []),
    report: [
      'The user revised this change in review. Do not bring back what they dropped or rewrote.',
      ...reports,
    ].join('\n'),
  };
}

/**
 * Carries a review over to what the user saved in those files meanwhile. A change that they did not revise is left to
 * fail, as the model can make it again. So is one that collides with a save.
 */
export async function mergeLaterSaves(
  revised: Revised,
  files: Pick<ReturnType<typeof filesOf>, 'contents'>,
): Promise<Revised> {
  if (revised.report === undefined) return revised;
  const contents = await files.contents(revised.changes.map(({ path }) => path));
  const reports = [revised.report];
  const changes = revised.changes.map((change) => {
    const { path, before, after } = change;
    const now = contents.get(path)?.bytes;
    if (!before || !after || !now || now.equals(before)) return change;
    const { result, clean } = mergeFiles(before, after, now);
    if (!clean) return change;
    reports.push(`${path}: merged with what the user saved meanwhile. Read it again before you edit it.`);
    return { ...change, before: now, after: result, known: false };
  });
  return { changes, report: reports.join('\n') };
}

function reviseFile(
  change: FileChange,
  source: Buffer | null,
  revision: string | null | undefined,
): { change?: FileChange; report: string } {
  const dropped = { report: 'dropped; the file is as it was.' };
  if (revision === null) return dropped;
  const kept = { change, report: 'kept as proposed.' };
  if (revision === undefined || !change.after) return kept;
  const [original, proposedText] = textsOf(source, change.after);
  const text = withLineFeeds(revision);
  if (text === proposedText) return kept;
  if (text === original && !change.movedFrom) return dropped;

  const draft = draftOf(original, proposedText);
  const final = retype(draft, text);
  const hunks = final.hunks.map(
    (hunk, index) => `hunk ${index + 1} (line ${(draft.hunks[index]?.start ?? 0) + 1}) ${stateOf(final, hunk)}`,
  );
  const diff = diffTexts(proposedText, text);
  try {
    return {
      // Starting from the old bytes gives a dropped hunk its own endings back.
      change: {
        ...change,
        after: new TextFile(source ?? change.after).rewrite(text),
        known: change.known && !diff.cut,
      },
      report: `${hunks.join(', ')}. From your version to what was written:\n${formatDiff(diff)}`,
    };
  } catch (error) {
    throw new Error(`The user's revision of ${change.path} was not written. ${messageOf(error)}\n${formatDiff(diff)}`);
  }
}
