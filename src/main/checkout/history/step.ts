import type { Version } from '../../../shared/history.ts';
import type { Blobs } from '../../store/blobs.ts';
import { type HunkMerge, mergeHunks } from '../changes/merge.ts';
import { type Content, contentOf, nothing } from './contents.ts';
import { kindOf, sameContent } from './versions.ts';

type Store = Pick<Blobs, 'get' | 'put'>;

export interface Step {
  content: Content;
  /** How far it got: `to`, or `from` with only the hunks that were written. */
  reached: Version;
  /** Says which later work is in the way. */
  conflict?: string;
}

const usualModes = { file: 0o100644, symlink: 0o120777, folder: 0o040755, other: 0 };

export function bytesOf(content: Content, blobs: Store): Buffer | undefined {
  const kind = kindOf(content);
  return content.bytes ?? (content.hash && kind !== 'folder' ? blobs.get(content.hash) : undefined);
}

/** A mode that the user has set since stays. */
function modeFor(content: Content, from: Version, to: Version): number | undefined {
  const kind = kindOf(to);
  if (kind !== kindOf(content)) return to.mode ?? (kind && content.hash ? usualModes[kind] : undefined);
  return from.mode !== undefined && content.mode !== undefined && content.mode !== from.mode
    ? content.mode
    : (to.mode ?? content.mode);
}

function mergeOf(content: Content, from: Version, to: Version, blobs: Store): HunkMerge<Buffer> | undefined {
  if ([content, from, to].some((version) => kindOf(version) !== 'file')) return undefined;
  const [base, target, current] = [from, to, content].map((version) => bytesOf(version, blobs));
  return base && target && current && mergeHunks(base, target, current);
}

function partOf(merge: HunkMerge<Buffer>, chosen: boolean[], from: Version, to: Version, blobs: Store): Version {
  if (!chosen.includes(false)) return to;
  return chosen.includes(true) ? { hash: blobs.put(merge.baseWith(chosen)), mode: from.mode } : from;
}

/**
 * Makes in `content` the change that leads `from` one version `to` another, and keeps all else that has happened to it.
 * What is in conflict is left out, unless it may `overwrite`. The result's bytes may be left to load.
 */
export function step(content: Content, from: Version, to: Version, blobs: Store, overwrite: boolean): Step {
  const mode = modeFor(content, from, to);
  if (sameContent(content, to) || (sameContent(from, to) && kindOf(content) === kindOf(to))) {
    return { content: content.hash ? { ...content, mode } : nothing, reached: to };
  }
  if (sameContent(from, to)) return { content, reached: to };
  const replaced = { content: to.hash ? { hash: to.hash, mode } : nothing, reached: to };
  if (sameContent(content, from)) return replaced;

  const merge = mergeOf(content, from, to, blobs);
  if (!merge) {
    const what = !content.hash ? 'deleted' : from.hash ? 'changed' : 'created again';
    return { ...(overwrite ? replaced : { content, reached: from }), conflict: `It has been ${what} since.` };
  }
  const written = merge.outcomes.map((outcome) => overwrite || outcome !== 'conflict');
  return {
    content: contentOf(merge.result(overwrite), written.includes(false) ? content.mode : mode),
    reached: partOf(merge, written, from, to, blobs),
    ...(merge.outcomes.includes('conflict') && { conflict: 'The same lines have been changed since.' }),
  };
}

/** How much of the way `from` one version `to` another a file went when it was rewritten, from `old` to `next`. */
export function distanceCovered(old: Content, next: Content, from: Version, to: Version, blobs: Store): Version {
  if (sameContent(next, to)) return to;
  const [earlier, later] = [old, next].map((content) => mergeOf(content, from, to, blobs));
  if (!earlier || earlier.outcomes.length !== later?.outcomes.length) return from;
  const made = earlier.outcomes.map((outcome, at) => outcome === 'applied' && later.outcomes[at] !== 'applied');
  return partOf(earlier, made, from, to, blobs);
}
