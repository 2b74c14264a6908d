import { posix } from 'node:path';
import { expandTilde } from '../../../config/paths.ts';
import type { Host } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';
import type { ProcessLaunch } from '../../../host/processes.ts';
import type { Checkout } from '../../checkout.ts';
import { isSecretFile, secretGlobs, sharedGlobs } from '../../files/secret-files.ts';
import { rulesFor, type UnresolvedRule } from './layout.ts';
import { placeFile } from './private-folders.ts';

/** For a command that runs with no approval, and so may learn no more than `read_file` could. */
export interface Restriction {
  /** The project's files that it cannot open. */
  locked: string[];
  /** It sees the repository and the user's git settings. */
  git: boolean;
  /** For a rehearsal, which may write. The overlays hold that back, and stand in for the protected files. */
  overlay?: {
    wrap(launch: ProcessLaunch): ProcessLaunch;
    /** The paths outside the project that the command names. */
    named: string[];
  };
}

/** The top-level folders that hold programs. Bubblewrap gives `/etc`, `/dev`, `/proc` and `/tmp` their own treatment. */
const systemFolders = /^(?:usr|s?bin|lib\w*|nix|gnu|snap|etc|dev|proc|tmp|System|Library|Applications|private)$/;

const toolchains = [
  ...['.rustup', '.pyenv', '.nvm/versions', '.volta', '.asdf', '.sdkman/candidates', '.rbenv', '.nix-profile'],
  ...['mise', 'uv/python', 'uv/tools', 'pipx', 'fnm'].map((name) => `.local/share/${name}`),
  ...['.cargo/registry', '.cargo/git', 'go/pkg/mod', '.m2/repository', '.gradle/caches/modules-2'],
  ...['/opt/homebrew', '/home/linuxbrew'],
];

const namedByGitSettings = /^\s*(?:excludesfile|path)\s*=\s*"?([^"#;\r\n]*[^"#;\s])/gim;
const holdsLogin = /(?:token|pass(?:word)?|extraheader)\s*=|:\/\/[^/\s]+@/i;

/** The user's git settings and the files that they name, without which `git status` would give another answer. */
async function gitSettings(host: Host, env: Record<string, string>): Promise<string[]> {
  const { home } = host.machine;
  const folder = posix.resolve(home, env.XDG_CONFIG_HOME || '.config', 'git');
  const own = [posix.resolve(home, env.GIT_CONFIG_GLOBAL || '.gitconfig'), `${folder}/config`];
  const paths = [folder];
  for (let [level, next] = [0, own]; next.length > 0 && level < 4; level++) {
    const files = await host.read(next.map((path) => ({ path, length: 2 ** 18 })));
    next = next.flatMap((path, at) => {
      const text = files[at]?.bytes?.toString();
      // People move their logins to an included file.
      if (text === undefined || (level > 0 && holdsLogin.test(text))) return [];
      paths.push(path);
      const named = [...text.matchAll(namedByGitSettings)].map(([, name = '']) => expandTilde(name, () => home));
      return named.map((name) => posix.resolve(path, '..', name));
    });
  }
  return paths;
}

const toolchainVariables = [
  'RUSTUP_HOME',
  'PYENV_ROOT',
  'JAVA_HOME',
  'GOROOT',
  'GOMODCACHE',
  'ASDF_DATA_DIR',
  'VOLTA_HOME',
];

/** Hides all that is not the system, a toolchain or a dependency. The rules for the project come after these. */
export async function restrictedRules(
  host: Host,
  env: Record<string, string>,
  { git, overlay }: Restriction,
): Promise<UnresolvedRule[]> {
  const { home, platform } = host.machine;
  const top = await host.scan('/', { depth: 1 });
  const others = top.flatMap(({ kind, path }) => (kind === 'folder' && !systemFolders.test(path) ? path : []));
  const isApart = (folder: string) => folder.startsWith('/') && !isWithin(home, folder);
  const onPath = (env.PATH ?? '').split(':').filter(isApart);
  const programs = [
    ...onPath.flatMap((folder) => [folder, `${folder}/../lib`, `${folder}/../libexec`]),
    ...toolchainVariables.map((name) => env[name] ?? '').filter(isApart),
  ];
  return [
    ...rulesFor('hidden', '/', [...others, home, platform === 'darwin' ? '/private/tmp' : undefined]),
    ...rulesFor('read', home, [...toolchains, ...(git && !overlay ? await gitSettings(host, env) : [])]),
    ...rulesFor('read', '/', programs).filter(({ path }) => !/^\/(?:usr|s?bin|lib\w*|nix|snap)\b/.test(path)),
  ];
}

/** Git's history may hold a protected file too. As a binary file, its content is left out of every diff. */
export async function restrictedGit(host: Host, env: Record<string, string>, temporary: string) {
  const lines = [...secretGlobs.map((glob) => `${glob} -diff`), ...sharedGlobs.map((glob) => `${glob} !diff`)];
  const file = await placeFile(host, 'gitattributes', `${lines.join('\n')}\n`);
  const settings = { 'core.attributesFile': file, 'core.fsmonitor': 'false', 'lfs.storage': `${temporary}/lfs` };
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = Object.entries(settings).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  const count = String(first + Object.keys(settings).length);
  return { file, env: { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: count, GIT_OPTIONAL_LOCKS: '0' } };
}

export const dependencyFolders = ['.git', 'node_modules', 'site-packages'];
const search = { limitMs: 5000, maxFiles: 400 };

/** Every protected file of the project, ignored ones too. Absent if they could not all be found. */
export async function findSecretFiles(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  isProtected = isSecretFile,
  maxFiles = search.maxFiles,
): Promise<string[] | undefined> {
  const signal = AbortSignal.timeout(search.limitMs);
  const found: string[] = [];
  const scope = { root, path: '.', skip: dependencyFolders, unfiltered: true, signal };
  try {
    for await (const paths of host.findFiles(scope))
      for (const path of paths) if (isProtected(posix.normalize(path))) found.push(path);
  } catch {
    return undefined;
  }
  return signal.aborted || found.length > maxFiles ? undefined : found.map((path) => posix.normalize(path));
}
