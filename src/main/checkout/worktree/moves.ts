import { splitLines } from '../../../shared/line-diff.ts';
import { pace } from '../../concurrency/timing.ts';
import type { WorktreeRow } from '../../store/worktrees.ts';
import type { Checkout } from '../checkout.ts';
import { type Content, readContents } from '../history/contents.ts';
import { nameOf } from '../history/paths.ts';
import { addedToProject, type FileSides } from './files.ts';
import { isText } from './uncommitted.ts';

/** As in git, a file counts as moved if half of it is the same. */
const leastSimilarity = 0.5;

/** Of more new files than this, as after a switch of branch, only those that have kept their name are compared. */
const mostCandidates = 200;

/** The characters in each of a text's different lines, repeats included. */
function weightsOf(content: Content): Map<string, number> {
  const weights = new Map<string, number>();
  for (const line of isText(content) ? splitLines(content.bytes?.toString('latin1') ?? '') : []) {
    const text = line.trim();
    weights.set(text, (weights.get(text) ?? 0) + text.length);
  }
  return weights;
}

function similarity(one: Map<string, number>, other: Map<string, number>): number {
  const total = (weights: Iterable<number>) => [...weights].reduce((sum, weight) => sum + weight, 0);
  const shared = total([...one].map(([line, weight]) => Math.min(weight, other.get(line) ?? 0)));
  return shared / Math.max(1, total(one.values()), total(other.values()));
}

/** Maps each file that is `gone` to the `added` one that is most like it. One with two equal matches has none. */
export async function pairMoves(gone: Map<string, Content>, added: Map<string, Content>): Promise<Map<string, string>> {
  const moves = new Map<string, string>();
  if (gone.size === 0) return moves;
  const yieldIfDue = pace();
  const weighed = (files: Map<string, Content>) =>
    [...files].flatMap(([path, content]) =>
      content.bytes?.length ? { path, hash: content.hash, weights: weightsOf(content) } : [],
    );
  const targets = weighed(added);
  const pairs: { from: string; to: string; score: number }[] = [];
  for (const source of weighed(gone)) {
    await yieldIfDue();
    const [best, second] = targets
      .flatMap(({ path, hash, weights }) => {
        const hasSameName = nameOf(path) === nameOf(source.path);
        if (targets.length > mostCandidates && !hasSameName) return [];
        const score = hash === source.hash ? 1 : similarity(source.weights, weights);
        return score < leastSimilarity ? [] : { to: path, score: score + (hasSameName ? 0.01 : 0) };
      })
      .sort((a, b) => b.score - a.score);
    if (best && best.score !== second?.score) pairs.push({ from: source.path, ...best });
  }
  const taken = new Set<string>();
  for (const { from, to } of pairs.sort((a, b) => b.score - a.score)) {
    if (!taken.has(to)) moves.set(from, to);
    taken.add(to);
  }
  return moves;
}

/** Where the user has moved the files that the worktree has changed. `current` is what the project has at their paths. */
export async function movedInProject(
  main: Checkout,
  row: WorktreeRow,
  changed: FileSides[],
  current: Map<string, Content>,
): Promise<Map<string, { path: string; content?: Content }>> {
  const gone = new Map(
    changed.flatMap(({ path, start, now }) =>
      start?.bytes && now?.bytes && current.get(path)?.hash === null ? [[path, start]] : [],
    ),
  );
  if (gone.size === 0) return new Map();
  const earlier = row.merges
    .flatMap(({ files }) => Object.entries(files))
    .flatMap(([path, { movedTo }]): [string, string][] => (movedTo && gone.has(path) ? [[path, movedTo]] : []));
  const names = new Set([...gone.keys(), ...earlier.map(([, to]) => to)].map(nameOf));
  const all = (await addedToProject(main, row)).filter((path) => !current.has(path));
  const candidates = all.filter((path) => all.length <= mostCandidates || names.has(nameOf(path)));
  const added = await readContents(main, candidates, new Set());
  // After a merge into it, a file may be no longer like the one that it was.
  const moves = [...(await pairMoves(gone, added)), ...earlier.filter(([, to]) => added.get(to)?.bytes)];
  const sources = new Map([...new Map(moves)].map(([from, to]) => [to, from]));
  return new Map([...sources].map(([path, from]) => [from, { path, content: added.get(path) }]));
}
