import { posix } from 'node:path';
import type { FileRead } from '../../../host/files.ts';
import type { Machine } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';

/** What a confined program may do with a path and all below it, until a deeper rule says otherwise. */
export interface PathRule {
  path: string;
  /**
   * What is `hidden` looks empty. So does a `scratch` folder, but it takes new files and throws them away. A `locked`
   * file or folder fails to open, so nobody takes it for an empty one.
   */
  access: 'write' | 'read' | 'hidden' | 'scratch' | 'locked';
  folder: boolean;
  /** The name by which programs know it, where that leads here through a symlink. */
  link?: string;
}

/** One sandbox, in terms that bubblewrap and Seatbelt share. What no rule names can be read and not written. */
export interface Layout {
  /** Real paths, parents before their children. */
  rules: PathRule[];
  /** The project's private temporary folder. */
  temporary: string;
  network: boolean;
  /** The socket of the SSH agent, when it may be used. */
  agent?: string;
  /** The socket through which the first process reaches Tenon. */
  relay?: string;
  /** A writable copy that is shown in the place of git's settings. */
  gitSettings?: { path: string; copy: string };
  /** Of `/etc`, it sees only what programs need in order to start. */
  restricted?: boolean;
  cwd: string;
}

/** A rule whose path has not been looked up yet, and so may be a symlink or missing. */
export interface UnresolvedRule extends Pick<PathRule, 'path' | 'access'> {
  /** It does not apply if the path leads through a symlink. */
  exact?: boolean;
}

export function rulesFor(
  access: UnresolvedRule['access'],
  folder: string,
  paths: (string | undefined)[],
): UnresolvedRule[] {
  return paths.flatMap((path) => (path ? { access, path: posix.resolve(folder, path) } : []));
}

const credentials = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.password-store', '.vault-token', '.pgpass', '.my.cnf'],
  ...['.aws', '.azure', '.oci', '.kube', '.docker', '.boto', '.s3cfg', '.terraform.d/credentials.tfrc.json'],
  ...['gcloud', 'doctl', 'gh', 'hub', 'glab-cli', 'op', 'rclone', 'git/credentials'].map((name) => `.config/${name}`),
  ...['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials', '.cache/huggingface/token'],
  ...['.local/share/keyrings', '.mozilla', '.config/google-chrome', '.config/chromium', '.config/Tenon'],
  ...['Library/Keychains', 'Library/Cookies', 'Library/Application Support/Google/Chrome'],
  ...['BraveSoftware', 'microsoft-edge', 'github-copilot', 'sops', 'containers/auth.json'].map(
    (name) => `.config/${name}`,
  ),
  ...['.bash_history', '.zsh_history', '.local/share/fish/fish_history', '.Xauthority'],
  ...['.tenon', '.claude', '.claude.json', '.codex', '.gemini', '.local/share/opencode'],
];

const credentialVariables = ['KUBECONFIG', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR', 'AWS_CONFIG_FILE', 'GNUPGHOME'];

/** Credentials are hidden. What a download or a push needs comes back together with the network. */
export function homeRules(
  { home, tenonHome }: Machine,
  env: Record<string, string>,
  network: boolean,
): UnresolvedRule[] {
  return [
    ...rulesFor('hidden', home, [...credentials, ...credentialVariables.map((name) => env[name]), tenonHome]),
    ...rulesFor('read', tenonHome, ['downloads']),
    ...rulesFor('read', home, ['.claude/skills']),
    ...(network
      ? rulesFor('read', home, ['.ssh/known_hosts', env.SSH_AUTH_SOCK, '/etc/resolv.conf'])
      : rulesFor('hidden', home, ['.npmrc', env.SSH_AUTH_SOCK])),
  ];
}

/** The places where services listen. `/tmp` is replaced as a whole, so it is not among them. */
export function serviceRules(env: Record<string, string>, socketTable: string): UnresolvedRule[] {
  const sockets = new Set(socketTable.match(/(?<=\d )\/.*$/gm));
  return [
    ...rulesFor('hidden', '/', ['/run', env.XDG_RUNTIME_DIR]),
    ...rulesFor('read', '/run', ['current-system', 'opengl-driver']),
    ...rulesFor(
      'hidden',
      '/',
      [...sockets].filter((path) => !isWithin(path, '/run')),
    ),
  ];
}

/** Toolchains stay readable where they lie in a place that is replaced or hidden, such as `/tmp`. */
export function toolchainRules(home: string, env: Record<string, string>): UnresolvedRule[] {
  const folders = (env.PATH ?? '').split(':').filter((folder) => /^\/(?:tmp|run)\/./.test(folder));
  // A program in `bin` usually needs the `lib` beside it.
  const prefixes = folders.map((folder) => folder.replace(/(?<=^\/tmp\/.+)\/\.?bin\/?$/, ''));
  return rulesFor('read', '/', [home, ...prefixes]).filter(({ path }) => /^\/(?:tmp|run)\/./.test(path));
}

/** Keeps the rules whose paths exist, with their real paths. `found` has the host's read of each path. */
export function resolveRules(unresolved: UnresolvedRule[], found: FileRead[], root: string): PathRule[] {
  const rules = unresolved.flatMap(({ access, path, exact }, index) => {
    const file = found[index];
    // A symlink that a command could have made must not decide what else becomes visible.
    const redirected = file && access !== 'hidden' && isWithin(path, root) && !isWithin(file.realPath, root);
    if (!file?.stat || redirected || (exact && file.realPath !== path)) return [];
    const link = access === 'read' && path !== file.realPath && { link: path };
    return { access, path: file.realPath, folder: file.stat.kind === 'folder', ...link };
  });
  return arrange(rules);
}

/**
 * Orders the rules from the outside in; of two for one path the later wins.
 * A rule that hides something in a hidden folder is dropped, because its mount point would reveal the name.
 */
export function arrange(rules: PathRule[]): PathRule[] {
  const byPath = new Map(rules.map((rule) => [rule.path, rule]));
  const arranged: PathRule[] = [];
  for (const rule of [...byPath.values()].sort((a, b) => a.path.length - b.path.length)) {
    const around = arranged.findLast(({ path }) => isWithin(rule.path, path));
    if (rule.access !== 'hidden' || around?.access !== 'hidden') arranged.push(rule);
  }
  return arranged;
}
