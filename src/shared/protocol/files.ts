import { z } from 'zod';
import type { Place } from '../places.ts';
import type { Finding } from '../views.ts';
import { inCheckout, method } from './method.ts';

export interface FolderEntry {
  name: string;
  kind: 'file' | 'folder';
}

/** `path` is the real one: a symlink leads to its target. */
export type OpenedFile = { path: string } & (
  | { kind: 'text'; text: string /** Why it cannot be edited. */; readOnly?: string }
  | { kind: 'picture'; dataUrl: string }
  | { kind: 'folder' | 'missing' }
  | { kind: 'unshown'; reason: string }
);

/** `conflict` wrote nothing: the same lines have changed on disk, or the file is gone. */
export type SaveResult = { outcome: 'saved' | 'merged'; text: string } | { outcome: 'conflict' };

/** `none` says that no language server covers the file. `missed` says which errors it does not look for. */
export type FileProblems =
  | { state: 'checked'; findings: Finding[]; missed?: string }
  | { state: 'unchecked'; reason: string }
  | { state: 'none' };

export interface Definitions {
  /** A path outside the project is absolute. */
  places: (Place & { text?: string })[];
  /** They were found by a search for the name, not by a language server. */
  guessed: boolean;
}

const file = { ...inCheckout, path: z.string().min(1) };
const text = z.string().max(4 * 2 ** 20, 'A file of more than 4 MiB cannot be edited here');
const position = z.number().int().min(1);

/** Texts have `\n` for every line ending. Columns count characters. */
export const fileRequests = {
  /** A folder's own entries, folders first. */
  'files/list': method(file).returns<{ entries: FolderEntry[]; more: number }>(),
  /** Lists the project's files anew for `files/find`, which answers from the last list meanwhile. */
  'files/index': method(inCheckout),
  /** The files whose name or path matches best. */
  'files/find': method({ ...inCheckout, query: z.string().max(500) }).returns<string[]>(),
  /** The files that a path in a reply or a stack trace may stand for. */
  'files/locate': method(file).returns<string[]>(),
  'files/read': method(file).returns<OpenedFile>(),
  /**
   * Saves as an entry of the history, in the file's own encoding and line endings. `base` is the text that the edit
   * started from. What has changed on disk since is merged in, unless `overwrite` is set.
   */
  'files/save': method({ ...file, base: text, text, overwrite: z.boolean().default(false) }).returns<SaveResult>(),
  /** The language server's errors and warnings for this text, which need not be saved. */
  'files/problems': method({ ...file, text }).returns<FileProblems>(),
  'files/definition': method({ ...file, text, line: position, column: position }).returns<Definitions>(),
  /** Opens the file in the user's own editor, on the computer that Tenon runs on. */
  'files/openInEditor': method({ ...file, line: position.default(1), column: position.default(1) }),
};

export interface FileNotifications {
  /** Something that `files/list`, `files/read` or `shell/branch` returned has changed on disk. Ask again to hear of more. */
  'files/changed': { workspace: string };
}
