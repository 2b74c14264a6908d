import type { FileVersions } from './changes.ts';
import { count } from './format.ts';
import type { CommandProposal } from './proposal.ts';

/** Generated files that are shown, kept and dropped as one. `path` is their folder, and ends in a slash. */
export interface FoldedFiles {
  path: string;
  written: string[];
  deleted: string[];
}

/** A change to a folder that no change to a file implies. */
export interface FolderChange {
  path: string;
  action: 'create' | 'delete' | 'mode';
  mode?: number;
}

/** What a command did on an overlay, besides the changes that are shown file by file. */
export interface Rehearsal {
  command: CommandProposal;
  output: string;
  exitCode: number | null;
  folded: FoldedFiles[];
  folders: FolderChange[];
  /** What happened to git's own data, such as "1 commit on main: Fix the date". */
  git: string[];
  /** The blob that names the bytes of the folded files and of git's data. */
  stored: string;
}

const isLink = (mode = 0) => (mode & 0o170000) === 0o120000;
const permissions = (mode = 0) => (mode & 0o7777).toString(8);

/** What a diff of its text does not show of a change. */
export function modeNote({ before, after, beforeMode, afterMode }: FileVersions): string | undefined {
  if (isLink(after ? afterMode : beforeMode)) return 'symbolic link';
  if (!after || !afterMode) return undefined;
  if (before && isLink(beforeMode)) return 'was a symbolic link';
  if (!before) return afterMode & 0o7111 ? `mode ${permissions(afterMode)}` : undefined;
  return beforeMode && beforeMode !== afterMode
    ? `mode ${permissions(beforeMode)} → ${permissions(afterMode)}`
    : undefined;
}

export function foldedCounts({ written, deleted }: FoldedFiles): string {
  const parts = [
    written.length > 0 && `${count(written.length, 'file')} written`,
    deleted.length > 0 && `${count(deleted.length, 'file')} deleted`,
  ];
  return parts.filter(Boolean).join(', ');
}

export function folderAction({ action, mode }: FolderChange): string {
  return { create: 'new empty folder', delete: 'empty folder deleted', mode: `mode ${permissions(mode)}` }[action];
}

/** A line for each of its changes that has no diff. */
export function rehearsalLines({ folded, folders, git }: Pick<Rehearsal, 'folded' | 'folders' | 'git'>): string[] {
  return [
    ...folded.map((row) => `${row.path}: ${foldedCounts(row)}`),
    ...folders.map((folder) => `${folder.path}/: ${folderAction(folder)}`),
    ...git.map((line) => `Git: ${line}`),
  ];
}
