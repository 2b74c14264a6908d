import type { Sides } from './changes.ts';

/** `staged` compares HEAD with the index, and `unstaged` the index with the files. */
export const gitAreas = ['conflicts', 'staged', 'unstaged'] as const;

export type GitArea = (typeof gitAreas)[number];

export interface GitFile {
  /** Relative to the project. It starts with `../` for a staged file in another part of the repository. */
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed' | 'untracked' | 'conflict';
  /** The kind of conflict, such as "both modified". */
  conflict?: string;
}

export interface GitFiles {
  files: GitFile[];
  /** How many there are. A very long list is cut. */
  total: number;
}

export interface GitHead {
  /** Absent on a detached HEAD. */
  branch?: string;
  /** Absent before the first commit. */
  commit?: string;
  upstream?: string;
  /** Absent without an upstream, or when that was deleted. */
  distance?: { ahead: number; behind: number };
}

export type GitOperation = 'merge' | 'rebase' | 'cherry-pick' | 'revert';

export interface RepositoryStatus extends GitHead, Record<GitArea, GitFiles> {
  /** What has stopped half-way. */
  operation?: GitOperation;
  /** The commit message that git has prepared for that operation. */
  preparedMessage?: string;
  /** Changes with the branch and with what is staged. A commit names the version that the user saw. */
  version: string;
  /** The hooks and settings that would start programs. Unless it is empty, nothing can be changed until the project is trusted. */
  untrustedPrograms: string[];
}

export type GitDiff =
  | (Sides & {
      reason?: undefined;
      /** Changes with either text. An action on a hunk names the version that the user saw. */
      version: string;
      /** Whether its hunks can be staged, unstaged and discarded one by one. */
      byHunk: boolean;
      /** A difference that the texts do not show. */
      note?: string;
    })
  | { reason: string };

export interface GitBranch {
  /** Such as `main` or `origin/main`. */
  name: string;
  remote: boolean;
  subject: string;
}

export interface GitBranches {
  /** The most recently changed first. */
  branches: GitBranch[];
  /** The branch that work is usually merged into. */
  base?: string;
  /** Whether `gh` is installed and the repository has a remote. */
  pullRequests: boolean;
}

export interface GitCommit {
  id: string;
  subject: string;
  body: string;
}

export function isOutsideProject({ path, from }: Pick<GitFile, 'path' | 'from'>): boolean {
  return [path, from].some((each) => each?.startsWith('../'));
}

/** Whether a remote has this branch under its own name. A branch that was started from `origin/main` may track that instead. */
export function isPublished({ branch, upstream, distance }: GitHead): boolean {
  return distance !== undefined && upstream?.slice(upstream.indexOf('/') + 1) === branch;
}
