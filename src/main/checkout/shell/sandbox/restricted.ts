import { posix } from 'node:path';
import type { Host } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';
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
}

/** The top-level folders that hold programs. Bubblewrap gives `/etc`, `/dev`, `/proc` and `/tmp` their own treatment. */
const systemFolders = /^(?:usr|s?bin|lib\w*|nix|gnu|snap|etc|dev|proc|tmp|System|Library|Applications|private)$/;

const toolchains = [
  ...['.rustup', '.pyenv', '.nvm/versions', '.volta', '.asdf', '.sdkman/candidates', '.rbenv', '.nix-profile'],
  ...['mise', 'uv/python', 'uv/tools', 'pipx', 'fnm'].map((name) => `.local/share/${name}`),
  ...['.cargo/registry', '.cargo/git', 'go/pkg/mod', '.m2/repository', '.gradle/caches/modules-2'],
  ...['/opt/homebrew', '/home/linuxbrew'],
];

/** Hides all that is not the system, a toolchain or a dependency. The rules for the project come after these. */
export async function restrictedRules(
  host: Host,
  env: Record<string, string>,
  { git }: Restriction,
): Promise<UnresolvedRule[]> {
  const { home, platform } = host.machine;
  const top = await host.scan('/', { depth: 1 });
  const others = top.flatMap(({ kind, path }) => (kind === 'folder' && !systemFolders.test(path) ? path : []));
  const onPath = (env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/') && !isWithin(home, folder));
  const programs = onPath.flatMap((folder) => [folder, `${folder}/../lib`, `${folder}/../libexec`]);
  const gitSettings = ['.gitconfig', '.gitignore', '.gitignore_global', `${env.XDG_CONFIG_HOME || '.config'}/git`];
  return [
    ...rulesFor('hidden', '/', [...others, home, platform === 'darwin' ? '/private/tmp' : undefined]),
    ...rulesFor('read', home, [...toolchains, ...(git ? gitSettings : [])]),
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

const dependencyFolders = ['.git', 'node_modules', 'site-packages'];
const search = { limitMs: 5000, maxFiles: 400 };

/** Every protected file of the project, ignored ones too. Absent if they could not all be found. */
export async function findSecretFiles({ host, root }: Pick<Checkout, 'host' | 'root'>): Promise<string[] | undefined> {
  const signal = AbortSignal.timeout(search.limitMs);
  const found: string[] = [];
  const scope = { root, path: '.', skip: dependencyFolders, unfiltered: true, signal };
  try {
    for await (const paths of host.findFiles(scope)) found.push(...paths.filter(isSecretFile));
  } catch {
    return undefined;
  }
  return signal.aborted || found.length > search.maxFiles ? undefined : found.map((path) => posix.normalize(path));
}
