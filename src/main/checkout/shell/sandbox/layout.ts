import { posix } from 'node:path';
import type { FileRead } from '../../../host/files.ts';
import type { Machine } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';

/** What a confined program may do with a path and all below it, until a deeper rule says otherwise. */
export interface PathRule {
  path: string;
  access: 'write' | 'read' | 'hidden';
  folder: boolean;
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
  cwd: string;
}

/** A rule for a path that may be a symlink, or missing. */
export type Wish = Omit<PathRule, 'folder'>;

export function wishes(access: Wish['access'], folder: string, paths: (string | undefined)[]): Wish[] {
  return paths.flatMap((path) => (path ? { access, path: posix.resolve(folder, path) } : []));
}

const credentials = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.password-store', '.vault-token', '.pgpass', '.my.cnf'],
  ...['.aws', '.azure', '.oci', '.kube', '.docker', '.boto', '.s3cfg', '.terraform.d/credentials.tfrc.json'],
  ...['gcloud', 'doctl', 'gh', 'hub', 'glab-cli', 'op', 'rclone', 'git/credentials'].map((name) => `.config/${name}`),
  ...['.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials', '.cache/huggingface/token'],
  ...['.local/share/keyrings', '.mozilla', '.config/google-chrome', '.config/chromium', '.config/Tenon'],
  ...['Library/Keychains', 'Library/Cookies', 'Library/Application Support/Google/Chrome'],
  ...['.bash_history', '.zsh_history', '.Xauthority', '.tenon', '.claude', '.codex'],
];

const credentialVariables = ['KUBECONFIG', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR', 'AWS_CONFIG_FILE', 'GNUPGHOME'];

/** Credentials are hidden. What a download or a push needs comes back together with the network. */
export function homeWishes({ home, tenonHome }: Machine, env: Record<string, string>, network: boolean): Wish[] {
  return [
    ...wishes('hidden', home, [...credentials, ...credentialVariables.map((name) => env[name]), tenonHome]),
    ...wishes('read', tenonHome, ['downloads']),
    ...(network
      ? wishes('read', home, ['.ssh/known_hosts', env.SSH_AUTH_SOCK, '/etc/resolv.conf'])
      : wishes('hidden', home, ['.npmrc', env.SSH_AUTH_SOCK])),
  ];
}

/** The places where services listen. `/tmp` is replaced as a whole, so it is not among them. */
export function serviceWishes(env: Record<string, string>, socketTable: string): Wish[] {
  const sockets = new Set(socketTable.match(/(?<=\d )\/.*$/gm));
  return [
    ...wishes('hidden', '/', ['/run', env.XDG_RUNTIME_DIR]),
    ...wishes('read', '/run', ['current-system', 'opengl-driver']),
    ...wishes(
      'hidden',
      '/',
      [...sockets].filter((path) => !isWithin(path, '/run')),
    ),
  ];
}

/** Toolchains stay readable where they lie in a place that is replaced or hidden, such as `/tmp`. */
export function toolchainWishes(home: string, env: Record<string, string>): Wish[] {
  const folders = (env.PATH ?? '').split(':').filter((folder) => /^\/(?:tmp|run)\/./.test(folder));
  // A program in `bin` usually needs the `lib` beside it.
  const prefixes = folders.map((folder) => folder.replace(/(?<=^\/tmp\/.+)\/\.?bin\/?$/, ''));
  return wishes('read', '/', [home, ...prefixes]).filter(({ path }) => /^\/(?:tmp|run)\/./.test(path));
}

/** The rules for those of the wished paths that exist. `found` has what the host says of each. */
export function rulesFor(wished: Wish[], found: FileRead[], root: string): PathRule[] {
  const rules = wished.flatMap(({ access, path }, index) => {
    const file = found[index];
    // A symlink that a command could have made must not decide what else comes into view.
    const redirected = file && access !== 'hidden' && isWithin(path, root) && !isWithin(file.realPath, root);
    return !file?.stat || redirected ? [] : { access, path: file.realPath, folder: file.stat.kind === 'folder' };
  });
  return arrange(rules);
}

/**
 * Orders the rules from the outside in; of two for one path the later wins.
 * Hiding what is out of sight already is dropped, as it would give the name away.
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
