import { diffArrays } from 'diff';

/** Old lines `from` to `to` become new lines `start` to `end`. Indexes count from 0, and ends are exclusive. */
export interface LineEdit {
  from: number;
  to: number;
  start: number;
  end: number;
}

/** Past this many moved lines the search would take too long, and the rest counts as one edit. */
const maxEditLength = 1000;

/** Each line keeps its `\n`, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
  }
  return lines;
}

export function lineEdits(old: readonly string[], next: readonly string[]): LineEdit[] {
  let head = 0;
  let [oldEnd, nextEnd] = [old.length, next.length];
  while (head < oldEnd && head < nextEnd && old[head] === next[head]) head++;
  while (head < oldEnd && head < nextEnd && old[oldEnd - 1] === next[nextEnd - 1]) {
    oldEnd--;
    nextEnd--;
  }

  const edits: LineEdit[] = [];
  let [from, start] = [head, head];
  const agreeAt = (to: number, end: number) => {
    if (to > from || end > start) edits.push({ from, to, start, end });
    from = to + 1;
    start = end + 1;
  };
  for (const [left, right] of commonLines(old.slice(head, oldEnd), next.slice(head, nextEnd))) {
    agreeAt(head + left, head + right);
  }
  agreeAt(oldEnd, nextEnd);
  return edits;
}

/** A line that only one side has cannot be common. Leaving those out keeps a rewrite of a long file quick. */
function* commonLines(old: string[], next: string[]): Generator<[number, number]> {
  if (old.length === 0 || next.length === 0) return;
  const left = alsoIn(old, new Set(next));
  const right = alsoIn(next, new Set(left.lines));
  let [leftAt, rightAt] = [0, 0];
  for (const { added, removed, count } of diffArrays(left.lines, right.lines, { maxEditLength }) ?? []) {
    if (!added && !removed) {
      for (let step = 0; step < count; step++) yield [left.at[leftAt + step] ?? 0, right.at[rightAt + step] ?? 0];
    }
    if (!added) leftAt += count;
    if (!removed) rightAt += count;
  }
}

function alsoIn(lines: string[], other: Set<string>) {
  const at: number[] = [];
  for (let index = 0; index < lines.length; index++) if (other.has(lines[index] ?? '')) at.push(index);
  return { at, lines: at.map((index) => lines[index] ?? '') };
}
