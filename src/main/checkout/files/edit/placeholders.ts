import { lineEdits } from '../../../../shared/line-diff.ts';
import { TextFile } from '../text-file.ts';

/** When this many more lines go than come, a comment that only hints at left-out code is enough for a refusal. */
const manyLines = 8;

const wholeLineComment = /^\s*(?:\{?\/\*+|\/\/+|#+|--|;+|%+|<!--|\(\*|\*|"{3}|(?=\.{3}(?: |$)|…|[[(].*[\])]\s*$))(.*)$/;
const laterComment = /\s(?:\/\*+(.*?)\*\/|(?:\/\/|#) (.*)$)/;

const leadingDots = /^\W*?(?:\.{3}|…)(?![\w[{(])/;
const dots = /(?:\.{3}|…)(?![\w[{(])/;
const hints =
  /\b(?:rest|remainder|remaining|existing|unchanged|previous|others?|same|omitted|truncated|more|etc|else|so on|no changes|as (?:before|is|it (?:is|was)|they (?:are|were)))\b/i;
/** A comment made of only these words says nothing but that code is left out. */
const placeholderWords = new Set(
  `a above all and are as before below body brevity cases changes class classes code config content definitions document
  else etc everything existing fields file for from functions go goes here implementation imports is it keep left line
  lines logic methods module more no of omitted on other others previous properties remain remainder remaining remains rest
  routes same so stay stays styles tests the they this truncated unchanged was were your`.split(/\s+/),
);

function commentIn(line: string): string | undefined {
  // An indented `...` is a body in Python.
  if (line.length > 200 || /^\s+\.{3}\s*$/.test(line)) return undefined;
  const later = laterComment.exec(line);
  return wholeLineComment.exec(line)?.[1] ?? later?.[1] ?? later?.[2];
}

/** `sure` is a comment such as "rest of the file unchanged", and `maybe` one that has some such word among others. */
function placeholderIn(line: string): 'sure' | 'maybe' | undefined {
  const comment = commentIn(line);
  if (comment === undefined || !(dots.test(comment) || hints.test(comment))) return undefined;
  const words = comment.toLowerCase().match(/\p{L}+/gu) ?? [];
  const sure = leadingDots.test(comment) || words.every((word) => placeholderWords.has(word));
  return sure && line.trim() !== '...' ? 'sure' : 'maybe';
}

/** Refuses a new comment such as `// ... rest of the file unchanged ...` where it takes the place of real lines. */
export function refusePlaceholder(path: string, before: Buffer, after: Buffer): void {
  if (before.length === 0) return;
  const [old = [], next = []] = [before, after].map((bytes) => new TextFile(bytes).text.split('\n'));
  const isInPlace = (line: string, at: number) => line === old[at] || line === old[at + old.length - next.length];
  if (!next.some((line, at) => !isInPlace(line, at) && placeholderIn(line))) return;
  const had = new Set(old.map((line) => line.trim()));
  const newPlaceholder = (line: string) => (had.has(line.trim()) ? undefined : placeholderIn(line));
  if (!next.some(newPlaceholder)) return;
  // Blank lines and lone brackets match anywhere, and would separate a comment from the lines that it replaces.
  const [oldText = [], nextText = []] = [old, next].map((lines) =>
    lines.filter((line) => /[\p{L}\p{N}.…]/u.test(line)),
  );
  for (const { from, to, start, end } of lineEdits(oldText, nextText)) {
    const added = nextText.slice(start, end);
    const code = (lines: string[]) => lines.filter((line) => !wholeLineComment.test(line)).length;
    const removed = code(oldText.slice(from, to));
    const lost = removed - code(added);
    // One line that was only changed, with a comment put beside it, has lost nothing.
    const replacesCode = lost > 0 || removed > 1;
    const comment = added.find(
      (line) => (newPlaceholder(line) === 'sure' && replacesCode) || (newPlaceholder(line) && lost >= manyLines),
    );
    if (!comment) continue;
    throw new Error(
      `Nothing was written: the comment "${comment.trim()}" would take the place of real lines of ${path}. ` +
        'Write those lines out, or use edit_file on only the lines that change. If they should go, leave the comment out.',
    );
  }
}
