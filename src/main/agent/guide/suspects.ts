/** A passage is this many lines of code, not counting blank lines and comments. */
const passageLines = 7;
const comment = /^\s*(?:\/\/|\/?\*|#|$)/;
const filler = new Set(
  'a an and are as at be bug but by can code do does file fix for from have i in is it its js not of on or please py return returns should that the this to ts what when why with you'.split(
    ' ',
  ),
);

/** `fromByteArray` and `2rd` are several words each. A plural counts as its singular. */
function wordsOf(text: string): Set<string> {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+/gu) ?? [];
  const lower = words.map((word) => word.toLowerCase()).filter((word) => !filler.has(word));
  return new Set(lower.map((word) => word.replace(/(?<=...)s$/, '')));
}

/**
 * The passages of `files` that share the most rare words with a bug report, best first and without overlap. A small
 * model often cannot find a bug in a hundred lines, but can in seven.
 */
export function suspectPassages(report: string, files: { path: string; lines: string[] }[]) {
  const wanted = wordsOf(report);
  const code = files.map(({ path, lines }) => ({
    path,
    lines,
    rows: lines.flatMap((line, index) =>
      comment.test(line) ? [] : { index, words: [...wordsOf(line)].filter((word) => wanted.has(word)) },
    ),
  }));
  const uses = new Map<string, number>();
  for (const word of code.flatMap(({ rows }) => rows.flatMap(({ words }) => words)))
    uses.set(word, (uses.get(word) ?? 0) + 1);
  const weight = (words: string[]) => [...new Set(words)].reduce((sum, word) => sum + (uses.get(word) ?? 1) ** -0.5, 0);

  const candidates = code.flatMap(({ path, lines, rows }) =>
    rows.flatMap((row, at) => {
      if (row.words.length === 0) return [];
      // What a name stands for usually comes after it.
      const passage = rows.slice(Math.max(0, at - 1), at + passageLines - 1);
      const [from, to] = [passage[0]?.index ?? 0, (passage.at(-1)?.index ?? 0) + 1];
      const score = weight(row.words) + weight(passage.flatMap(({ words }) => words));
      return { path, from, to, middle: row.index, score, text: lines.slice(from, to).join('\n') };
    }),
  );
  const chosen: typeof candidates = [];
  for (const next of candidates.sort((a, b) => b.score - a.score)) {
    if (!chosen.some(({ path, from, to }) => path === next.path && from <= next.middle && next.middle < to))
      chosen.push(next);
    if (chosen.length === 4) break;
  }
  return chosen.map(({ path, text }) => ({ path, text }));
}
