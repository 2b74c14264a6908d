import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import { isBinary } from '../files/encoding.ts';
import { TextFile, versionOf } from '../files/text-file.ts';

interface Merged<Content> {
  /** Where the two changes collide, this follows `target`. */
  result: Content;
  clean: boolean;
}

/** The change from a base to a target, hunk by hunk, as it fits into a third version. */
export interface HunkMerge<Content> {
  /** `already`: the third version has that very change. */
  outcomes: ('applied' | 'already' | 'conflict')[];
  /** The third version with the change. A hunk in conflict is left out, unless it may `overwrite`. */
  result(overwrite: boolean): Content;
  /** The base with the chosen hunks alone. */
  baseWith(chosen: boolean[]): Content;
}

interface Rewrite {
  from: number;
  to: number;
  text: string;
}

function rewrites(base: string[], other: string): Rewrite[] {
  const lines = splitLines(other);
  return lineEdits(base, lines).map(({ from, to, start, end }) => {
    const text = lines.slice(start, end).join('');
    // Nothing can be added after a last line that has lost its ending.
    return { from, to: text && !text.endsWith('\n') ? to + 1 : to, text };
  });
}

function collide(one: Rewrite, other: Rewrite): boolean {
  return (one.from < other.to && other.from < one.to) || (one.from === other.from && one.to === other.to);
}

function rewritten(lines: string[], some: Rewrite[]): string {
  const all = some.toSorted((a, b) => a.from - b.from || a.to - b.to);
  const parts = all.map(({ from, text }, index) => lines.slice(all[index - 1]?.to ?? 0, from).join('') + text);
  return parts.join('') + lines.slice(all.at(-1)?.to ?? 0).join('');
}

/** Changes to neighbouring lines do not collide. */
export function mergeTextHunks(base: string, target: string, current: string): HunkMerge<string> {
  const lines = splitLines(base);
  const [wanted, later] = [rewrites(lines, target), rewrites(lines, current)];
  const outcomes: HunkMerge<string>['outcomes'] = wanted.map(() => 'applied');
  let first = 0;
  const apart = later.filter((other) => {
    while ((wanted[first]?.to ?? Infinity) < other.from) first++;
    let collides = false;
    for (let at = first, own = wanted[at]; own && own.from <= other.to; own = wanted[++at]) {
      if (!collide(own, other)) continue;
      collides = true;
      outcomes[at] = own.from === other.from && own.to === other.to && own.text === other.text ? 'already' : 'conflict';
    }
    return !collides;
  });
  const applied = wanted.filter((_, at) => outcomes[at] === 'applied');
  return {
    outcomes,
    result: (overwrite) => rewritten(lines, overwrite ? [...wanted, ...apart] : [...applied, ...later]),
    baseWith: (chosen) =>
      rewritten(
        lines,
        wanted.filter((_, at) => chosen[at]),
      ),
  };
}

const isClean = ({ outcomes }: HunkMerge<unknown>) => !outcomes.includes('conflict');

/** Makes in `current` the change that leads from `base` to `target`. */
export function mergeTexts(base: string, target: string, current: string): Merged<string> {
  const merge = mergeTextHunks(base, target, current);
  return { result: merge.result(true), clean: isClean(merge) };
}

type Encode = (text: string) => Buffer;

function encoded(merge: HunkMerge<string>, asCurrent: Encode, asBase: Encode): HunkMerge<Buffer> {
  return {
    outcomes: merge.outcomes,
    result: (overwrite) => asCurrent(merge.result(overwrite)),
    baseWith: (chosen) => asBase(merge.baseWith(chosen)),
  };
}

/** Merges the bytes if it can, or else the texts, as after a change of line endings or encoding. Absent if neither works. */
export function mergeHunks(base: Buffer, target: Buffer, current: Buffer): HunkMerge<Buffer> | undefined {
  if ([base, target, current].some(isBinary)) return undefined;
  const was = new TextFile(base);
  const [wanted, now] = [versionOf(was, target), versionOf(was, current)];
  const isRecoded = was.encoding.name !== now.encoding.name;
  const isWide = [was, wanted, now].some(({ encoding }) => /^UTF-(16|32)/.test(encoding.name));
  const bytes = mergeTextHunks(base.toString('latin1'), target.toString('latin1'), current.toString('latin1'));
  const asBytes = (text: string) => Buffer.from(text, 'latin1');
  if (isClean(bytes) && !isWide && !isRecoded) return encoded(bytes, asBytes, asBytes);
  if (was.text === wanted.text) return undefined;
  const texts = mergeTextHunks(was.text, wanted.text, now.text);
  const merge = encoded(
    texts,
    (text) => now.rewrite(text),
    (text) => was.rewrite(text),
  );
  try {
    // Each throws if its encoding cannot hold the target's text.
    merge.result(true);
    was.rewrite(wanted.text);
    return merge;
  } catch {
    return undefined;
  }
}

export function mergeFiles(base: Buffer, target: Buffer, current: Buffer): Merged<Buffer> {
  const merge = mergeHunks(base, target, current);
  return merge ? { result: merge.result(true), clean: isClean(merge) } : { result: target, clean: false };
}
