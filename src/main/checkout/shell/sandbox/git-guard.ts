import { posix } from 'node:path';
import type { FileRead, Write } from '../../../host/files.ts';
import type { Host } from '../../../host/host.ts';
import { sha256 } from '../../../store/hash.ts';
import { branchFolderOf, type Checkout } from '../../checkout.ts';
import { findRepository, type Repository } from '../../git/repository.ts';
import { rulesFor, type UnresolvedRule } from './layout.ts';
import { makeFolders } from './private-folders.ts';

/** Git's control files: what it later runs outside the sandbox, or reads to learn what to run. */
const controls = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'];

/** What a worktree needs of the repository that it shares. */
const sharedParts = [
  ...['HEAD', 'index', 'config', 'packed-refs', 'refs', 'reftable', 'logs', 'hooks', 'info', 'shallow', 'worktrees'],
  ...['modules', 'rr-cache', 'objects/pack', 'objects/info'],
];

/** A command in the main folder can replace these with symlinks, which must open nothing. */
const writableIn = (folder: string, paths: string[]) =>
  rulesFor('write', folder, paths).map((rule) => ({ ...rule, exact: true }));

/** In a worktree git can add objects, and write that worktree's index and branch. No other ref can move. */
async function worktreeRules(host: Host, { gitFolder, commonFolder }: Repository, id: string) {
  const own = ['refs', 'logs/refs'].map((folder) => posix.join(commonFolder, folder, 'heads', branchFolderOf(id)));
  // Git removes them when it packs its refs.
  await makeFolders(host, own);
  return [
    // Git locks `packed-refs` whenever it deletes a ref, even one of its own such as `CHERRY_PICK_HEAD`.
    ...rulesFor(host.machine.platform === 'linux' ? 'scratch' : 'read', commonFolder, ['.']),
    ...rulesFor('read', commonFolder, sharedParts),
    ...writableIn(commonFolder, ['objects', 'lfs', gitFolder, ...own]),
    ...rulesFor('read', gitFolder, controls),
  ];
}

/**
 * Git can write its objects, references and index, here and in submodules, but none of its controls. A `job` can write none
 * of these: when the user's own git replaces its settings file, that file loses its mount, and a job is still there.
 */
export async function gitRules(
  { host, root, worktree }: Checkout,
  access: 'read' | 'write' | 'job',
): Promise<UnresolvedRule[]> {
  const repository = await findRepository(host, root);
  if (!repository) return [];
  const { top, gitFolder, commonFolder } = repository;
  if (worktree && access === 'write')
    return [...rulesFor('read', top, ['.', '.git']), ...(await worktreeRules(host, repository, worktree.id))];
  const skip = ['objects', 'refs', 'logs', 'hooks', 'info', 'lfs', 'rr-cache'];
  const entries = await host.scan(commonFolder, { depth: 6, limit: 5000, skip });
  const inner = entries.filter(({ path }) => /^(?:modules|worktrees)\/.*\/HEAD$/.test(path));
  const folders = [commonFolder, gitFolder, ...inner.map(({ path }) => posix.join(commonFolder, path, '..'))];
  return [
    ...rulesFor('read', top, ['.', '.git']),
    // A folder that has a rule of its own cannot be renamed, and so cannot be swapped for a copy.
    ...rulesFor(access === 'write' ? 'write' : 'read', commonFolder, folders),
    // Git LFS stores each changed file that it is asked to compare.
    ...writableIn(commonFolder, access === 'job' ? ['lfs'] : []),
    ...folders.flatMap((folder) => rulesFor('read', folder, controls)),
  ];
}

const watchedControls = ['.git', '.git/hooks', '.git/config', '.git/config.worktree', '.git/commondir'];

const plainSection = /^\[(?:core|user|extensions|init|(?:remote|branch) "[^"\\]*")\]$/i;
const plainSetting =
  /^(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|objectformat|refstorage|defaultbranch|name|email|url|fetch|remote|merge)\s*=(?!.*::)[^\\]*$/i;

/** Comments out every line of a git settings file that is not known to be plain data. */
function withoutUnsafeSettings(text: string): string {
  return text.replace(/[^\n]+/g, (line) =>
    [/^(?:[#;]|$)/, plainSection, plainSetting].some((kind) => kind.test(line.trim())) ? line : `# ${line}`,
  );
}

/**
 * What does not exist cannot be made read-only, and neither can a symlink. `switchOffNew` switches off the git
 * controls that have appeared since, and names them. Nothing is deleted. It has no work while `absent` stay so.
 */
export async function watchGitControls(host: Host, root: string, isJob: boolean) {
  const look = (names: string[]) => host.read(names.map((name) => ({ path: `${root}/${name}`, keepLink: true })));
  const before = await look(watchedControls);
  // A job cannot write there, so what is new is the user's.
  if (isJob && before[0]?.stat?.kind === 'folder') return undefined;
  const hasLink = before.some(({ stat }) => stat?.kind === 'symlink');
  const absent = hasLink
    ? undefined
    : watchedControls.flatMap((name, at) => (before[at]?.stat ? [] : `${root}/${name}`));

  async function switchOffNew(): Promise<string[]> {
    const after = await look(watchedControls);
    const found = watchedControls.flatMap((name, at) =>
      isNew(before[at], after[at]) ? { name, file: after[at] } : [],
    );
    // A link leads to another folder, whose content must not be changed.
    const suspects = after[0]?.stat?.kind === 'folder' ? found : found.filter(({ name }) => name === '.git');
    if (suspects.some(({ name, file }) => name === '.git/hooks' && file?.stat?.kind === 'folder')) {
      const entries = await host.scan(`${root}/.git/hooks`, { depth: 1 });
      const hooks = entries.flatMap(({ path }) => (path.includes('.') ? [] : `.git/hooks/${path}`));
      const files = await look(hooks);
      suspects.push(...hooks.map((name, at) => ({ name, file: files[at] })));
    }
    const changes = suspects
      .map(({ name, file }) => ({ name, writes: switchOff(`${root}/${name}`, file) }))
      .filter(({ writes }) => writes.length > 0);
    if (changes.length > 0) await host.write(changes.flatMap(({ writes }) => writes));
    return changes.map(({ name }) => name);
  }
  return { absent, switchOffNew };
}

function isNew(before: FileRead | undefined, after: FileRead | undefined): boolean {
  if (!after?.stat || !before?.stat) return Boolean(after?.stat);
  return before.stat.kind === 'symlink' && String(before.bytes) !== String(after.bytes);
}

function switchOff(path: string, file: FileRead | undefined): Write[] {
  if (!file?.bytes || !file.stat) return [];
  const { bytes, stat } = file;
  const expected = sha256(bytes);
  if (stat.kind === 'file' && /\/config(?:\.worktree)?$/.test(path)) {
    const safe = withoutUnsafeSettings(bytes.toString());
    return safe === bytes.toString() ? [] : [{ path, bytes: Buffer.from(safe), expected, mode: stat.mode }];
  }
  return [
    { path, bytes: null, expected },
    { path: `${path}.${Date.now()}.disabled`, bytes, expected: null, mode: stat.mode },
  ];
}
