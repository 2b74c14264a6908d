import type { FileVersions } from '../../../shared/changes.ts';
import type { Blobs } from '../../store/blobs.ts';

/** A change to one file, as bytes. `null` means no file. The path is real, and relative to the project. */
export interface FileChange extends Omit<FileVersions, 'before' | 'after'> {
  before: Buffer | null;
  after: Buffer | null;
  movedFrom?: string;
  /** The model knows all of `after`, so the file counts as read once this is written. */
  known?: boolean;
}

/** Puts both sides in the blob store. */
export function storeChange({ path, before, after, beforeMode, afterMode }: FileChange, blobs: Blobs): FileVersions {
  return { path, before: before && blobs.put(before), after: after && blobs.put(after), beforeMode, afterMode };
}

/** Writes all of the changes or none. Both sides are stored first, so nothing is written that could not be taken back. */
export async function writeChanges(
  changes: FileChange[],
  files: { write(changes: FileChange[]): Promise<string[]> },
  blobs: Blobs,
) {
  const versions = blobs.together(() => changes.map((change) => storeChange(change, blobs)));
  return { versions, madeFolders: changes.length > 0 ? await files.write(changes) : [] };
}
