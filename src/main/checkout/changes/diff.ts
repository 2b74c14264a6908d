import type { FileDiff, FileVersions, Hunk } from '../../../shared/changes.ts';
import { type LineEdit, lineEdits, splitLines } from '../../../shared/line-diff.ts';
import { pace } from '../../concurrency/timing.ts';
import type { Blobs } from '../../store/blobs.ts';
import { isBinary } from '../files/encoding.ts';
import { TextFile, versionOf } from '../files/text-file.ts';
import { type FileChange, storeChange } from './change.ts';

const context = 3;
const shown = { lines: 400, lineLength: 1000 };

export type TextDiff = Pick<FileDiff, 'added' | 'removed' | 'hunks' | 'cut'>;

/** The two sides of a change as plain text. */
export function textsOf(before: Buffer | null, after: Buffer | null): [before: string, after: string] {
  const file = new TextFile(before ?? Buffer.alloc(0));
  return [file.text, after ? versionOf(file, after).text : ''];
}

/** Stores the change and computes its diff. */
export function describeChange(change: FileChange, all: FileChange[], blobs: Blobs): FileDiff {
  return withDiff(storeChange(change, blobs), change, all);
}

/** A moved file is compared with what it was at its old place. */
function withDiff(versions: FileVersions, change: FileChange, all: FileChange[]): FileDiff {
  const { after, movedFrom } = change;
  const before = change.before ?? all.find(({ path }) => path === movedFrom)?.before ?? null;
  const stored = { ...versions, movedFrom };
  if ([before, after].some((bytes) => bytes && isBinary(bytes))) {
    return { ...stored, added: 0, removed: 0, hunks: [], binary: true };
  }
  const movedAway = !after && all.some((other) => other.movedFrom === change.path && !other.before);
  return { ...stored, ...(movedAway ? diffTexts('', '') : diffTexts(...textsOf(before, after))) };
}

/** As `describeChange` for all the changes of one call, without blocking the main thread for all of that time. */
export async function describeChanges(changes: FileChange[], blobs: Blobs): Promise<FileDiff[]> {
  const yieldIfDue = pace();
  const stored = blobs.together(() => changes.map((change) => ({ change, versions: storeChange(change, blobs) })));
  const diffs: FileDiff[] = [];
  for (const { change, versions } of stored) {
    await yieldIfDue();
    diffs.push(withDiff(versions, change, changes));
  }
  await yieldIfDue();
  return diffs;
}

export function diffTexts(before: string, after: string): TextDiff {
  const [old, next] = [splitLines(before), splitLines(after)];
  const edits = lineEdits(old, next);
  const diff: TextDiff = { added: 0, removed: 0, hunks: [] };
  let room = shown.lines;
  const show = (hunk: Hunk, sign: string, lines: string[]) => {
    for (const line of lines.slice(0, room)) hunk.lines.push(sign + line.slice(0, shown.lineLength).replace('\n', ''));
    if (lines.length > room || lines.some((line) => line.length > shown.lineLength)) diff.cut = true;
    room = Math.max(0, room - lines.length);
  };

  let hunk: Hunk = { oldStart: 1, newStart: 1, lines: [] };
  for (const [index, edit] of edits.entries()) {
    const [previous, following] = [edits[index - 1], edits[index + 1]];
    if (!areClose(previous, edit)) {
      const lead = Math.min(context, edit.from);
      hunk = { oldStart: edit.from - lead + 1, newStart: edit.start - lead + 1, lines: [] };
      if (room > 0) diff.hunks.push(hunk);
      show(hunk, ' ', old.slice(edit.from - lead, edit.from));
    }
    show(hunk, '-', old.slice(edit.from, edit.to));
    show(hunk, '+', next.slice(edit.start, edit.end));
    show(hunk, ' ', old.slice(edit.to, areClose(edit, following) ? following?.from : edit.to + context));
    diff.removed += edit.to - edit.from;
    diff.added += edit.end - edit.start;
  }
  return diff;
}

function areClose(first: LineEdit | undefined, second: LineEdit | undefined): boolean {
  return first !== undefined && second !== undefined && second.from - first.to <= 2 * context;
}

/** For a model or a terminal. */
export function formatDiff({ hunks, cut }: TextDiff): string {
  const lines = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]);
  return [...lines, ...(cut ? ['(cut short)'] : [])].join('\n');
}
