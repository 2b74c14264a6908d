import type { FileRead, Write } from '../../../host/files.ts';
import type { Host } from '../../../host/host.ts';
import { sha256 } from '../../../store/hash.ts';

const controls = ['.git', '.git/hooks', '.git/config', '.git/config.worktree', '.git/commondir'];

const plainSection = /^\[(?:core|user|extensions|init|(?:remote|branch) "[^"\\]*")\]$/i;
const plainSetting =
  /^(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|objectformat|refstorage|defaultbranch|name|email|url|fetch|remote|merge)\s*=(?!.*::)[^\\]*$/i;

/** Comments out every line of a git settings file that is not known to be plain data. */
function defuseConfig(text: string): string {
  return text.replace(/[^\n]+/g, (line) =>
    [/^(?:[#;]|$)/, plainSection, plainSetting].some((kind) => kind.test(line.trim())) ? line : `# ${line}`,
  );
}

/**
 * What does not exist cannot be made read-only, and neither can a symlink. The function that this returns
 * switches off the git controls that have appeared since, and names them. Nothing is deleted.
 */
export async function watchGitControls(host: Host, root: string): Promise<() => Promise<string[]>> {
  const look = (names: string[]) => host.read(names.map((name) => ({ path: `${root}/${name}`, keepLink: true })));
  const before = await look(controls);

  return async () => {
    const after = await look(controls);
    const found = controls.flatMap((name, at) => (isNew(before[at], after[at]) ? { name, file: after[at] } : []));
    // Behind a link lies another folder's content, which is not ours to touch.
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
  };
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
    const defused = defuseConfig(bytes.toString());
    return defused === bytes.toString() ? [] : [{ path, bytes: Buffer.from(defused), expected, mode: stat.mode }];
  }
  return [
    { path, bytes: null, expected },
    { path: `${path}.${Date.now()}.disabled`, bytes, expected: null, mode: stat.mode },
  ];
}
