import type { Version } from '../../../shared/history.ts';
import { foldersOf, type MergedFile, type MergeRecord, type WorktreeRow } from '../../store/worktrees.ts';
import type { Checkout } from '../checkout.ts';
import { type Content, nothing } from '../history/contents.ts';
import { historyOf } from '../history/history.ts';
import { isInPlace, Revisions } from '../history/revisions.ts';
import { sameVersion } from '../history/versions.ts';

export type Sides<Value> = Record<MergeRecord['into'], Value>;

const versionPath = (row: WorktreeRow, hash: string) => `${foldersOf(row).data}/versions/${hash}`;

/**
 * What the project and a worktree last had in common, file by file: the start, moved on by each merge that still
 * stands. Whether one does is read from the history and the files, so an undo, a redo or a `git checkout` counts too.
 */
export class MergeBases {
  /** By merge, the paths at which it has been undone. */
  private readonly undone = new Map<MergeRecord, Set<string>>();

  constructor(
    private readonly row: WorktreeRow,
    private readonly checkouts: Sides<Checkout>,
  ) {
    const revisions: Partial<Sides<Revisions>> = {};
    for (const merge of row.merges) {
      const { entry, into, files } = merge;
      if (!entry) continue;
      const history = historyOf(checkouts[into]);
      const known = revisions[into] ?? new Revisions(history.entries().filter(({ id }) => id >= entry));
      revisions[into] = known;
      const sources = new Map(Object.entries(files).map(([path, { movedTo = path }]) => [movedTo, path]));
      const written = [...sources.keys()].flatMap((path) => known.find(entry, path) ?? []);
      const isWhole = written.length > 0 && !written.some(isInPlace);
      const paths = written
        .filter(({ left, after }) => !sameVersion(left, after))
        .map(({ path }) => sources.get(path) ?? path);
      this.undone.set(merge, new Set(isWhole ? Object.keys(files) : paths));
    }
  }

  get paths(): string[] {
    return this.row.merges.flatMap(({ files }) => Object.keys(files));
  }

  /** The merges that lead from `start` to a file's base. */
  standing(path: string, start: Version, now: Sides<Version>): MergeRecord[] {
    let base = start;
    return this.row.merges.filter((merge) => {
      const file = Object.hasOwn(merge.files, path) ? merge.files[path] : undefined;
      if (!file || file.from !== base.hash) return false;
      if (this.undone.get(merge)?.has(path) || file.replaced === now[merge.into].hash) return false;
      base = file.to;
      return true;
    });
  }

  async load(path: string, start: Content, standing: MergeRecord[]): Promise<Content> {
    const version = standing.at(-1)?.files[path]?.to;
    if (!version?.hash) return version ? nothing : start;
    const [kept] = await this.checkouts.project.host.read([{ path: versionPath(this.row, version.hash) }]);
    return kept?.bytes ? { ...version, bytes: kept.bytes } : start;
  }
}

export interface NewBase extends Pick<MergedFile, 'replaced' | 'movedTo'> {
  path: string;
  from: Version;
  to: Content;
  standing: MergeRecord[];
}

/** Stores the new bases beside the worktree, where they last as long as it does. Returns all its merges. */
export async function withMerge(
  { host }: Pick<Checkout, 'host'>,
  row: WorktreeRow,
  merge: Omit<MergeRecord, 'files'>,
  bases: NewBase[],
): Promise<MergeRecord[]> {
  const versions = [...new Map(bases.flatMap(({ to }) => (to.hash && to.bytes ? [[to.hash, to.bytes]] : [])))];
  const wanted = versions.map(([hash, bytes]) => ({ path: versionPath(row, hash), bytes, expected: null }));
  const present = await host.read(wanted.map(({ path }) => ({ path, length: 0 })));
  const missing = wanted.filter((_, at) => !present[at]?.stat);
  if (missing.length > 0) await host.write(missing);

  // This merge takes the place of those that were taken back.
  const standing = new Map(bases.map((base) => [base.path, base.standing]));
  const earlier = row.merges.map((old) => ({
    ...old,
    files: Object.fromEntries(Object.entries(old.files).filter(([path]) => standing.get(path)?.includes(old) ?? true)),
  }));
  const files = bases.map(({ path, from, to: { hash, mode }, replaced, movedTo }): [string, MergedFile] => [
    path,
    { from: from.hash, to: { hash, mode }, replaced, movedTo },
  ]);
  return [...earlier, { ...merge, files: Object.fromEntries(files) }].filter(({ files }) => Object.keys(files)[0]);
}
