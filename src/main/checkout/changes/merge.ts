import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import { isBinary } from '../files/encoding.ts';
import { TextFile, versionOf } from '../files/text-file.ts';

interface Merged<Content> {
  /** Where the two changes collide, this follows `target`. */
  result: Content;
  clean: boolean;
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

/** Makes in `current` the change that leads from `base` to `target`. Changes to neighbouring lines do not collide. */
export function mergeTexts(base: string, target: string, current: string): Merged<string> {
  const lines = splitLines(base);
  const wanted = rewrites(lines, target);
  let clean = true;
  let first = 0;
  const kept = rewrites(lines, current).filter((later) => {
    while ((wanted[first]?.to ?? Infinity) < later.from) first++;
    const collision = wanted.slice(first, first + 2).find((own) => collide(own, later));
    if (collision && (collision.from !== later.from || collision.to !== later.to || collision.text !== later.text))
      clean = false;
    return !collision;
  });
  const all = [...wanted, ...kept].sort((a, b) => a.from - b.from || a.to - b.to);
  const parts = all.map(({ from, text }, index) => lines.slice(all[index - 1]?.to ?? 0, from).join('') + text);
  return { result: parts.join('') + lines.slice(all.at(-1)?.to ?? 0).join(''), clean };
}

/** Merges the bytes if it can. If the line endings or the encoding have changed, it merges the texts. */
export function mergeFiles(base: Buffer, target: Buffer, current: Buffer): Merged<Buffer> {
  const replaced = { result: target, clean: false };
  if ([base, target, current].some(isBinary)) return replaced;
  const was = new TextFile(base);
  const [wanted, now] = [versionOf(was, target), versionOf(was, current)];
  const isRecoded = was.encoding.name !== now.encoding.name;
  const isWide = [was, wanted, now].some(({ encoding }) => /^UTF-(16|32)/.test(encoding.name));
  const bytes = mergeTexts(base.toString('latin1'), target.toString('latin1'), current.toString('latin1'));
  if (bytes.clean && !isWide && !isRecoded) return { result: Buffer.from(bytes.result, 'latin1'), clean: true };
  if (was.text === wanted.text) return replaced;
  const { result, clean } = mergeTexts(was.text, wanted.text, now.text);
  try {
    return { result: now.rewrite(result), clean };
  } catch {
    return replaced;
  }
}
