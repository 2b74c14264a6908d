import type { Checkpoint, FileVersions } from '../../../shared/changes.ts';
import { isLinkMode } from '../../host/files.ts';
import type { Blobs } from '../../store/blobs.ts';
import { hashOrNull } from '../../store/hash.ts';
import { mergeFiles } from './merge.ts';

export type FileRevision = FileVersions & Pick<Checkpoint, 'uncertain'>;

/** A file at one moment. `bytes` is `null` if there is none. */
export interface Content {
  bytes: Buffer | null;
  mode?: number;
}

const regularFileMode = 0o100644;

/** Each file's changes in order. Two are joined into one if nobody else changed the file between them. */
export function revisionsOf(checkpoints: Checkpoint[]): Map<string, FileRevision[]> {
  const byPath = new Map<string, FileRevision[]>();
  for (const { files, uncertain } of checkpoints) {
    for (const file of files) {
      const steps = byPath.get(file.path) ?? [];
      const last = steps.at(-1);
      let step: FileRevision = { ...file, uncertain };
      if (last?.after === step.before && (last.uncertain === uncertain || last.before === step.after)) {
        steps.pop();
        const modes = { beforeMode: last.beforeMode ?? step.beforeMode, afterMode: step.afterMode ?? last.afterMode };
        step = { ...step, before: last.before, ...modes };
      }
      if (step.before !== step.after || (step.after && step.beforeMode !== step.afterMode)) steps.push(step);
      if (steps.length > 0) byPath.set(file.path, steps);
      else byPath.delete(file.path);
    }
  }
  return byPath;
}

/** The folders to remove, deepest first, and to make again, for these checkpoints to be taken back. */
export function foldersOf(checkpoints: Checkpoint[]): { remove: string[]; make: string[] } {
  const existed = new Map<string, boolean>();
  for (const { folders } of checkpoints.toReversed()) {
    for (const path of folders?.made ?? []) existed.set(path, false);
    for (const path of folders?.removed ?? []) existed.set(path, true);
  }
  const paths = [...existed.keys()].sort();
  return {
    remove: paths.filter((path) => !existed.get(path)).reverse(),
    make: paths.filter((path) => existed.get(path)),
  };
}

export interface TakenBack extends Content {
  /** Says which later work would be lost. */
  conflict?: string;
}

/** What a file would be without these steps, keeping all other changes. Absent if an old version was pruned. */
export function takeBack(current: Content, steps: FileRevision[], blobs: Blobs): TakenBack | undefined {
  let content: TakenBack | undefined = current;
  for (const step of steps.toReversed()) {
    const earlier: TakenBack | undefined = content && stepBack(content, step, blobs);
    content = earlier && { ...earlier, conflict: content?.conflict ?? earlier.conflict };
  }
  return content;
}

function stepBack({ bytes, mode }: Content, step: FileRevision, blobs: Blobs): TakenBack | undefined {
  const { before, after, beforeMode, afterMode } = step;
  const hash = hashOrNull(bytes);
  const userChangedMode = bytes && afterMode !== undefined && mode !== afterMode;
  const earlierMode = userChangedMode ? mode : (beforeMode ?? mode);
  if (hash === before || before === after) return { bytes, mode: earlierMode };
  const target = before === null ? null : blobs.get(before);
  if (target === undefined) return undefined;
  if (hash === after) return { bytes: target, mode: earlierMode };

  const replaced = { bytes: target, mode: beforeMode ?? (isLinkMode(mode) ? regularFileMode : mode) };
  if (!bytes) return { ...replaced, conflict: 'It has been deleted since.' };
  if (!after) return { ...replaced, conflict: 'It has been created again since.' };
  if (!target || [mode, beforeMode, afterMode].some(isLinkMode)) {
    return { ...replaced, conflict: 'It has been changed since.' };
  }
  const base = blobs.get(after);
  if (!base) return undefined;
  const { result, clean } = mergeFiles(base, target, bytes);
  return { bytes: result, mode: earlierMode, ...(!clean && { conflict: 'The same lines have been changed since.' }) };
}
