import type { FileVersions } from '../../../shared/changes.ts';
import type { Blobs } from '../../store/blobs.ts';

/** A change to one file, as bytes. `null` means no file. The path is real, and relative to the project. */
export interface FileChange extends Omit<FileVersions, 'before' | 'after'> {
  before: Buffer | null;
  after: Buffer | null;
  /** The model knows all of `after`, so the file counts as read once this is written. */
  known?: boolean;
}

/** Puts both sides in the blob store. */
export function storeChange({ path, before, after, beforeMode, afterMode }: FileChange, blobs: Blobs): FileVersions {
  return { path, before: before && blobs.put(before), after: after && blobs.put(after), beforeMode, afterMode };
}
