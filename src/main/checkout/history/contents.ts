import { folderHash, type Version } from '../../../shared/history.ts';
import { limits } from '../../../shared/limits.ts';
import { sha256 } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { kindOf, stampHash } from './versions.ts';

/** A version with its bytes, where those are at hand. */
export interface Content extends Version {
  bytes?: Buffer;
}

export const nothing: Content = { hash: null };

export const contentOf = (bytes: Buffer | null, mode?: number): Content =>
  bytes ? { hash: sha256(bytes), bytes, mode } : nothing;

/** A file that is known only by its size and time. It is moved, never copied. */
export const isLarge = (content: Content) => !content.bytes && kindOf(content) === 'file';

/**
 * What is at each path now. One is left out if it cannot be read, or a link is on the way to it.
 * A file that the history knows by one of the `stamps` is not read.
 */
export async function readContents(checkout: Checkout, paths: string[], stamps: ReadonlySet<string | null>) {
  const contents = new Map<string, Content>();
  const toRead: string[] = [];
  for (const { path, stat } of await filesOf(checkout).inPlace(paths, 0)) {
    if (!stat) contents.set(path, nothing);
    else if (stat.kind === 'folder') contents.set(path, { hash: folderHash, mode: stat.mode });
    else if (stat.kind === 'file' && (stat.size > limits.editableFileBytes || stamps.has(stampHash(stat)))) {
      contents.set(path, { hash: stampHash(stat), mode: stat.mode });
    } else if (stat.kind !== 'other') toRead.push(path);
  }
  for (const { path, stat, bytes } of await filesOf(checkout).inPlace(toRead, limits.editableFileBytes)) {
    if (!stat || bytes?.length === stat.size) contents.set(path, contentOf(bytes ?? null, stat?.mode));
  }
  return contents;
}
