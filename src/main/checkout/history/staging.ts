import { createHash } from 'node:crypto';
import { isRef, isWork, type PathChange } from '../../../shared/history.ts';
import type { Checkout } from '../checkout.ts';
import { plainGit } from '../git/plain-git.ts';
import { withoutOwnFilters } from '../git/programs.ts';
import { findRepository } from '../git/repository.ts';
import { byPath, type Revision } from './revisions.ts';

type Place = Pick<Checkout, 'host' | 'root'>;

/** Each file's mode and object id, as git prints them. */
type Listing = Map<string, string>;

const unmerged = 'unmerged';

async function readIndex(place: Place): Promise<Listing> {
  const lines = (await plainGit(place, ['ls-files', '-s', '-z'])).matchAll(/(\d+ \w+) (\d)\t([^\0]*)\0/g);
  return new Map([...lines].map(([, entry = '', stage, path = '']) => [path, stage === '0' ? entry : unmerged]));
}

/** Empty before the first commit. */
async function readHead(place: Place): Promise<Listing> {
  const listing = await plainGit(place, ['ls-tree', '-r', '-z', 'HEAD']).catch(() => '');
  const lines = listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g);
  return new Map([...lines].map(([, mode, id, path = '']) => [path, `${mode} ${id}`]));
}

const objectOf = (entry: string) => entry.slice(entry.indexOf(' ') + 1);

/** Whether an entry of the index has these bytes, as they are or with the line endings that git gives them. */
function holds(entry: string, bytes: Buffer | undefined): boolean {
  const id = objectOf(entry);
  const forms = bytes ? [bytes, Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')] : [];
  const hash = () => createHash(id.length === 40 ? 'sha1' : 'sha256');
  return forms.some((form) => hash().update(`blob ${form.length}\0`).update(form).digest('hex') === id);
}

/**
 * What the index must become for the files that `changes` write, so that the next commit does not hold what was taken
 * back. What is staged of anyone else's work stays. Taking that back stages it again.
 */
export async function planStaging(checkout: Checkout, changes: PathChange[], revisions: Revision[]) {
  const planned = new Map<string, PathChange['staged']>();
  const known = byPath(revisions.filter((one) => !isRef(one) && (one.staged || one.entries.some(isWork))));
  const written = changes.filter(({ path }) => known.has(path));
  if (written.length === 0 || !(await findRepository(checkout.host, checkout.root))) return planned;
  const [index, head] = await Promise.all([readIndex(checkout).catch(() => undefined), readHead(checkout)]);
  if (!index) return planned;

  const entries = new Set(revisions.flatMap((revision) => revision.entries));
  const made = byPath([...entries].flatMap((entry) => entry.changes));
  const has = (entry: string, hash: string | null) => hash !== null && holds(entry, checkout.blobs.get(hash));
  const wasMade = (path: string, entry: string) => made.get(path)?.some(({ after }) => has(entry, after));

  function wanted({ path, before, after, movedFrom }: PathChange, staged: string | null): string | null {
    const earlier = known.get(path)?.find((revision) => revision.staged)?.staged;
    if (earlier) return staged === earlier.after ? earlier.before : staged;
    const committed = head.get(path) ?? null;
    // A move takes along what was staged before it, and that goes back too.
    const moved = movedFrom && index?.get(movedFrom);
    if (!staged && movedFrom && moved && moved !== unmerged && moved !== head.get(movedFrom))
      return has(moved, after) || !wasMade(movedFrom, moved) ? moved : committed;
    if (staged === committed || staged === unmerged) return staged;
    const isTakenBack = staged ? (!after && !committed) || (wasMade(path, staged) && !has(staged, after)) : !before;
    return isTakenBack ? committed : staged;
  }

  for (const change of written) {
    const before = index.get(change.path) ?? null;
    const after = wanted(change, before);
    if (after !== before) planned.set(change.path, { before, after });
  }
  return planned;
}

export async function writeStaging(place: Place, changes: Pick<PathChange, 'path' | 'staged'>[]): Promise<void> {
  if (!changes.some(({ staged }) => staged)) return;
  const prefix = (await plainGit(place, ['rev-parse', '--show-prefix'])).slice(0, -1);
  const lines = changes.flatMap(({ path, staged }) =>
    staged ? `${staged.after ?? `0 ${objectOf(staged.before ?? '')}`}\t${prefix}${path}\0` : [],
  );
  const settings = await withoutOwnFilters(place, 'git');
  await plainGit(place, ['update-index', '-z', '--index-info'], { settings, input: lines.join('') });
}
