import { posix } from 'node:path';
import { z } from 'zod';
import type { Entry, PathChange } from '../../../shared/history.ts';
import { entryIdAt } from '../../store/history-tables.ts';
import { foldersOf, type WorktreeRow } from '../../store/worktrees.ts';
import { type HunkMerge, mergeTextHunks } from '../changes/merge.ts';
import type { Checkout } from '../checkout.ts';
import { isBinary } from '../files/encoding.ts';
import { type Content, contentOf, readContents } from '../history/contents.ts';
import { historyOf } from '../history/history.ts';
import { foldersAbove, nameOf } from '../history/paths.ts';
import { byPath } from '../history/revisions.ts';
import { bytesOf, step } from '../history/step.ts';
import { afterOf, beforeOf, kindOf, sameContent } from '../history/versions.ts';
import { gitWithFiles } from './branch.ts';
import { baseFolderOf, type FileSides, projectTopOf } from './files.ts';

type Located = Pick<WorktreeRow, 'id' | 'place'>;

const listOf = (row: Located) => `${foldersOf(row).data}/uncommitted.json`;
const committedFolderOf = (row: Located) => `${foldersOf(row).data}/committed`;

/** Entries of the history up to `since` belong to an earlier worktree of the same session. */
const listSchema = z.object({ paths: z.array(z.string()), since: z.string() });

/** Notes which files of a new worktree are not committed, and keeps the commit's version of each. */
export async function noteUncommitted(main: Checkout, row: Located): Promise<void> {
  const { top } = foldersOf(row);
  const listed = await gitWithFiles(main, top, ['ls-files', '-z', '-t', '--modified', '--others']);
  const records = listed.split('\0').filter(Boolean);
  const modified = records.flatMap((record) => (record.startsWith('?') ? [] : `${record.slice(2)}\0`));
  const checkOut = ['checkout-index', `--prefix=${committedFolderOf(row)}/`, '-z', '--stdin'];
  // A filter may fail, as Git LFS does offline. Git cannot put that version into the worktree either.
  if (modified[0]) await gitWithFiles(main, top, checkOut, modified.join('')).catch(() => {});
  const list = { paths: records.map((record) => record.slice(2)), since: entryIdAt(Date.now()) };
  await main.host.write([{ path: listOf(row), bytes: Buffer.from(JSON.stringify(list)), expected: null }]);
}

async function readList({ host }: Pick<Checkout, 'host'>, row: Located) {
  const [stored] = await host.read([{ path: listOf(row) }]);
  return stored?.bytes && listSchema.parse(JSON.parse(stored.bytes.toString()));
}

export const isText = (content: Content) => kindOf(content) === 'file' && content.bytes && !isBinary(content.bytes);

/** Whether a version has the user's lines, the commit's, or neither. */
const states = { applied: 'present', already: 'gone', conflict: 'rewritten' } as const;
type State = (typeof states)[HunkMerge<string>['outcomes'][number]];

/** The user's change to one file. One that is new, deleted or not text is a single hunk. */
function hunksOf(start: Content, committed: Content) {
  if (!isText(start) || !isText(committed)) {
    return {
      statesIn: (version: Content): State[] => [
        sameContent(version, start) ? 'present' : sameContent(version, committed) ? 'gone' : 'rewritten',
      ],
      without: () => committed,
    };
  }
  const raw = ({ bytes }: Content) => bytes?.toString('latin1') ?? '';
  const fit = (version: Content) => mergeTextHunks(raw(start), raw(committed), raw(version));
  return {
    statesIn: (version: Content): State[] => fit(version).outcomes.map((outcome) => states[outcome]),
    without: (chosen: boolean[]) => contentOf(Buffer.from(fit(start).baseWith(chosen), 'latin1'), start.mode),
  };
}

/** The files with uncommitted changes of the user's that the worktree started with and still has, and the project has lost. */
export async function uncommittedOnlyInWorktree(main: Checkout, row: Located): Promise<string[]> {
  const { prefix } = row.place;
  const paths = (await readList(main, row))?.paths ?? [];
  const projectTop = projectTopOf(main, row);
  const read = (root: string, some: string[]) => readContents({ ...main, root }, some, new Set());
  const [starts, inProject] = await Promise.all([read(baseFolderOf(row), paths), read(projectTop, paths)]);
  const differing = paths.filter(
    (path) => starts.get(path)?.hash && starts.get(path)?.hash !== inProject.get(path)?.hash,
  );
  const [commit, own] = await Promise.all([
    read(committedFolderOf(row), differing),
    read(foldersOf(row).top, differing),
  ]);
  return differing.flatMap((path) => {
    const [start, committed, project, worktree] = [starts, commit, inProject, own].map((side) => side.get(path));
    if (!start || !committed || !project || !worktree?.hash) return [];
    const { statesIn } = hunksOf(start, committed);
    const kept = statesIn(worktree);
    const isOnlyCopy = statesIn(project).some((state, at) => state === 'gone' && kept[at] !== 'gone');
    return isOnlyCopy ? posix.relative(`/${prefix}`, `/${path}`) : [];
  });
}

/** `intended`: by an edit, a move or a command that names the file. `reset`: by a git command that discards changes. */
type Cause = 'intended' | 'reset' | 'unknown';

function causeOf({ kind, title }: Entry, path: string, isMoved: boolean): Cause {
  if (kind === 'edit' || isMoved) return 'intended';
  if (kind !== 'command') return 'unknown';
  if (/\bgit\b.*\b(checkout|restore|reset|stash|clean|switch)\b/s.test(title)) return 'reset';
  return [path, ...foldersAbove(path)].some((one) => title.includes(nameOf(one))) ? 'intended' : 'unknown';
}

/** `start` without the user's hunks that went, unintended, as the file passed from `base` through `versions`. */
function withoutLostHunks(start: Content, committed: Content, base: Content, versions: [Content, Cause][]): Content {
  const { statesIn, without } = hunksOf(start, committed);
  const intended = new Set(versions.flatMap(([{ hash }, cause]) => (cause === 'intended' ? [hash] : [])));
  let before = statesIn(base);
  let lost = before.map(() => false);
  for (const [version, cause] of versions) {
    const after = statesIn(version);
    lost = after.map((state, at) => {
      if (state === before[at]) return lost[at] === true;
      // A redo returns to a version that was intended.
      if (state === 'gone') return cause === 'reset' || !intended.has(version.hash);
      return state === 'rewritten' && (lost[at] === true || (cause === 'reset' && before[at] === 'present'));
    });
    before = after;
  }
  return lost.includes(true) ? without(lost) : start;
}

/**
 * A worktree starts with the user's uncommitted changes, and `git checkout`, `stash`, `reset` or `clean` removes them there
 * as if they were its own. That must not reach the project. The function that this returns takes them out of a file's
 * merge base too, so that they count as newer work of the user's. `since` is the entry that made that base.
 */
export async function readUncommitted(worktree: Checkout, row: Located, changed: FileSides[]) {
  const { blobs } = worktree;
  const list = changed[0] && (await readList(worktree, row));
  const fromTop = (path: string) => posix.join(row.place.prefix, path);
  const listed = new Set(list?.paths);
  const paths = new Set(changed.flatMap(({ path }) => (listed.has(fromTop(path)) ? path : [])));
  const commit = await readContents({ ...worktree, root: committedFolderOf(row) }, [...paths].map(fromTop), new Set());
  const entries = list && paths.size > 0 ? historyOf(worktree).entries() : [];
  const steps = byPath(
    entries.flatMap((entry) => {
      const own: PathChange[] = entry.id > (list?.since ?? '') ? entry.changes : [];
      const moved = new Set(own.map(({ movedFrom }) => movedFrom));
      return own
        .filter(({ path }) => paths.has(path))
        .map((change) => ({ ...change, entry: entry.id, cause: causeOf(entry, change.path, moved.has(change.path)) }));
    }),
  );

  return ({ path, start, now }: Required<FileSides>, base: Content, since = ''): Content => {
    const committed = commit.get(fromTop(path));
    if (!committed) return base;
    const load = (version: Content): Content => ({ ...version, bytes: bytesOf(version, blobs) });
    const versions = (steps.get(path) ?? [])
      .filter(({ entry }) => entry > since)
      .flatMap((change): [Content, Cause][] => [
        [load(beforeOf(change)), 'unknown'],
        [load(afterOf(change)), change.cause],
      ])
      .filter(([version]) => version.bytes || kindOf(version) !== 'file');
    const left = withoutLostHunks(start, committed, base, [...versions, [now, 'unknown']]);
    // Git writes a file with the commit's mode.
    const mode = left.hash && kindOf(left) === kindOf(now) && now.mode === committed.mode ? now.mode : left.mode;
    if (left === start && mode === start.mode) return base;
    const { content } = step(base, start, { ...left, mode }, blobs, true);
    return content.hash === left.hash ? { ...content, bytes: left.bytes } : content;
  };
}
