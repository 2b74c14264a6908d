import type { GitArea, GitFile, GitHead } from '../../../shared/git.ts';

/** A file in a commit or in the index. */
export interface GitObject {
  /** In octal, as git prints it. */
  mode: string;
  id: string;
}

/**
 * One changed file. Git's output is read as Latin-1, so that a name which is not UTF-8 can be given back byte for byte.
 * `path` and `from` are such raw names, from the top of the repository.
 */
export interface GitEntry extends GitFile {
  /** The status letter, such as `M`. */
  letter: string;
  /** Absent for a new file. */
  before?: GitObject;
  /** Absent for a deleted file, and where that side is the file on disk. */
  after?: GitObject;
  submodule?: boolean;
}

export type GitEntries = GitHead & Record<GitArea, GitEntry[]>;

export const statusArguments = ['status', '--porcelain=v2', '--branch', '--ahead-behind', '-z'];

export const decodeName = (raw: string) => (/[^ -~]/.test(raw) ? Buffer.from(raw, 'latin1').toString() : raw);

const conflictKinds: Record<string, string> = {
  UU: 'both modified',
  AA: 'both added',
  DD: 'both deleted',
  AU: 'added by us',
  UA: 'added by them',
  DU: 'deleted by us',
  UD: 'deleted by them',
};

const kinds: Record<string, GitFile['kind']> = { A: 'added', C: 'added', D: 'deleted', R: 'renamed' };

const submoduleMode = '160000';

/** The number of fields before the path, by kind of record. */
const fieldCounts: Record<string, number> = { '1': 8, '2': 9, u: 10, '?': 1 };

function objectOf(mode = '', id = ''): GitObject | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}

function entryOf(letter: string, path: string, from: string | undefined, sides: Pick<GitEntry, 'before' | 'after'>) {
  const kind = kinds[letter] ?? 'modified';
  const before = kind === 'added' ? undefined : sides.before;
  return { letter, kind, path, from: kind === 'renamed' ? from : undefined, before, after: sides.after };
}

/** Git lists a repository inside this one as a folder. */
export function untrackedEntry(path: string): GitEntry {
  return { letter: '?', kind: 'untracked', path, submodule: path.endsWith('/') };
}

function readHeader(head: GitHead, record: string): void {
  const [, name, value = '', second] = record.split(' ');
  if (name === 'branch.oid' && value !== '(initial)') head.commit = value;
  if (name === 'branch.head' && value !== '(detached)') head.branch = decodeName(value);
  if (name === 'branch.upstream') head.upstream = decodeName(value);
  if (name === 'branch.ab') head.distance = { ahead: Number(value), behind: Math.abs(Number(second)) };
}

/** Reads the output of `statusArguments`. Untracked files are among the unstaged. */
export function parseStatus(printed: Buffer): GitEntries {
  const status: GitEntries = { conflicts: [], staged: [], unstaged: [] };
  const records = printed.toString('latin1').split('\0').values();
  for (const record of records) {
    const type = record.charAt(0);
    if (type === '#') readHeader(status, record);
    const count = fieldCounts[type];
    if (!count) continue;
    const fields = record.split(' ', count);
    const path = record.slice(fields.join(' ').length + 1);
    const [, code = '', state = ''] = fields;
    const submodule = state.startsWith('S');
    if (type === '?') status.unstaged.push(untrackedEntry(path));
    else if (type === 'u') {
      const ours = objectOf(fields[4], fields[8]);
      const conflict = conflictKinds[code];
      status.conflicts.push({ letter: 'U', kind: 'conflict', path, conflict, before: ours, submodule });
    } else {
      const from = type === '2' ? records.next().value : undefined;
      const [head, index] = [objectOf(fields[3], fields[6]), objectOf(fields[4], fields[7])];
      const [staged, unstaged] = [code.charAt(0), code.charAt(1)];
      if (staged !== '.')
        status.staged.push({ ...entryOf(staged, path, from, { before: head, after: index }), submodule });
      if (unstaged !== '.') status.unstaged.push({ ...entryOf(unstaged, path, from, { before: index }), submodule });
    }
  }
  return status;
}

/** Reads the output of `git diff --raw -z --no-abbrev COMMIT`, which compares with the files on disk. */
export function parseRawDiff(printed: Buffer): GitEntry[] {
  const entries: GitEntry[] = [];
  const records = printed.toString('latin1').split('\0').values();
  for (const record of records) {
    if (!record.startsWith(':')) continue;
    const [oldMode, newMode, oldId, , code = ''] = record.slice(1).split(' ');
    const from = /^[RC]/.test(code) ? records.next().value : undefined;
    const entry = entryOf(code.charAt(0), records.next().value ?? '', from, { before: objectOf(oldMode, oldId) });
    entries.push({ ...entry, submodule: [oldMode, newMode].includes(submoduleMode) });
  }
  return entries;
}
