import { posix } from 'node:path';
import type { Host } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';
import { type HostRequest, nameOfDestination } from '../../../network/destination.ts';
import { isSecretFile } from '../../files/secret-files.ts';
import type { Layout } from './layout.ts';

/** Something that the sandbox kept a command from doing. */
export interface Obstacle {
  cause: 'host' | 'network' | 'files' | 'hidden' | 'limit';
  /** What was blocked, and the way out. */
  text: string;
  /** Tenon saw it happen. Otherwise it was read from the output, which may only quote such an error. */
  certain: boolean;
  /** The file or folder that is hidden. */
  path?: string;
}

/** Without a `reason`, the command ended while its card waited. */
export function refusedConnection(request: HostRequest, reason?: string): Obstacle {
  const name = nameOfDestination(request);
  const why = reason ?? `The command gave up while the user was being asked. Run it again, or allow it under "hosts".`;
  const whole = why.includes('nobody is here') ? ' (network: true asks for the whole network instead.)' : '';
  const address = request.resolvedFrom ? `, the address of ${request.resolvedFrom}` : '';
  const text = `The sandbox has no network access to ${name}${address}. ${why}${whole}`;
  return { cause: 'host', text, certain: true };
}

export function failedConnection(text: string): Obstacle {
  return { cause: 'network', text, certain: true };
}

/** How a command ran. `network` is `hosts` where its connections could go through Tenon. */
export interface Circumstances {
  layout: Layout;
  isJob?: boolean;
  network: 'whole' | 'hosts' | 'none';
  /** What became of its connections. */
  connections: Obstacle[];
  /** Paths that count as needed, whatever its output says. */
  named?: string[];
}

const maxConnectionsNamed = 5;
const leave = 'run the command with unsandboxed: true, which asks the user';
const askForNetwork = 'run the command with network: true, which asks the user for the whole network';

const signs = {
  limit: /^Tenon ended this command: it (?:used|ran) more than .*/m,
  noRoute:
    /could(?: not|n't) resolve (?:host|proxy)|name resolution|name or service not known|(?:could not|failed to) (?:translate host name|lookup address)|network is unreachable|ENETUNREACH|EAI_AGAIN|\bENOTFOUND|dial (?:tcp|udp):? lookup|no route to host|UnknownHostException|ERR_(?:NAME_NOT_RESOLVED|INTERNET_DISCONNECTED)/i,
  refused: /failed to connect|couldn't connect|connection refused|ECONNREFUSED/i,
  readOnly:
    /read-only file system|EROFS|device or resource busy|could not (?:lock|write) config|unable to create temporary object directory/i,
  notPermitted: /operation not permitted|EPERM|unable to create temporary object directory/i,
  locked: /denied|not permitted|EACCES|resource busy|unsupported file type|only add regular files/i,
  // A program that cannot open its `.env` usually goes on without it.
  noVariable: /(?:missing|invalid) .*\benv|\benv.* (?:is not set|is required|not found)/i,
  folderNotMade: /ENOENT: no such file or directory, mkdir '(\/[^']+)'/,
  missing: /no such file|not found|does not (?:appear|exist)|ENOENT|cannot (?:access|open|find)|can't open/i,
};

/** Errors that always have the same cause in a sandbox. */
const knownErrors: { sign: RegExp; cause: Obstacle['cause']; text: string }[] = [
  {
    sign: /docker\.sock|docker daemon|permission denied \(publickey|host key verification failed|gpg failed to sign|unable to locate credentials|could not read Username|on socket "\/(?:var\/)?run\/|cannot open display|missing X server/i,
    cause: 'hidden',
    text: `The sandbox hides credentials, the display and the sockets of services. A service can be reached by its port on localhost; otherwise ${leave}.`,
  },
  {
    sign: /\bE401\b|\bENEEDAUTH\b|ERR_PNPM_FETCH_401|401 Error, Credentials|no token found for/,
    cause: 'hidden',
    text: `The sandbox gives a private registry's credentials only to commands that install packages, and only from the user's own settings files. Otherwise ${leave}.`,
  },
  {
    sign: /ERR_PNPM_(?:UNEXPECTED_STORE|ABORTED_REMOVE_MODULES_DIR)/,
    cause: 'files',
    text: 'node_modules was made outside the sandbox, which has its own pnpm store. Run CI=true pnpm install first, which makes it again.',
  },
  {
    sign: /no usable sandbox|SUID sandbox helper|without --no-sandbox|failed to move to new namespace/i,
    cause: 'files',
    text: "Chromium's own sandbox cannot start inside this sandbox. Pass it --no-sandbox, or use the browser tools.",
  },
  {
    sign: /crashpad_handler: --database is required|failed to create (?:headless )?user data dir/i,
    cause: 'files',
    text: 'The sandbox does not let Chromium write to the home folder. Run it with HOME=$TMPDIR, or use the browser tools.',
  },
];

function limitAdvice(output: string): string | undefined {
  const [line] = signs.limit.exec(output) ?? [];
  const setting = line?.includes('MB of memory') ? 'sandbox.maxMemory' : 'sandbox.maxProcesses';
  return line && `That is the sandbox's limit. Make the command do less at once; or the user can raise "${setting}".`;
}

function networkAdvice(output: string, { network, connections }: Circumstances): string | undefined {
  if (network === 'whole' || connections.length > 0) return undefined;
  if (!signs.noRoute.test(output) && (network === 'hosts' || !signs.refused.test(output))) return undefined;
  if (network === 'none') return `This command had no network. If it needs one, ${askForNetwork}.`;
  return `The sandbox has no network except through the proxy in $HTTPS_PROXY, which this program did not use (Node's fetch does with NODE_USE_ENV_PROXY=1, from Node 22.21; ssh never does). Make it use the proxy, or ${askForNetwork}.`;
}

/** Node reports a folder that it could not make with its parents as missing, whatever the cause was. */
function isRefusedFolder(line: string, { rules }: Layout): boolean {
  const [, path] = signs.folderNotMade.exec(line) ?? [];
  if (!path) return false;
  const rule = rules.findLast((each) => isWithin(path, each.path));
  return rule ? rule.access !== 'write' : !/^\/(?:tmp|dev)\//.test(path);
}

function writeAdvice(output: string, { layout, isJob }: Circumstances, platform: NodeJS.Platform): string[] {
  const sign = platform === 'darwin' ? signs.notPermitted : signs.readOnly;
  if (!sign.test(output) && !signs.folderNotMade.test(output)) return [];
  const lines = output.split('\n').filter((line) => sign.test(line) || isRefusedFolder(line, layout));
  return [...new Set(lines.map((line) => adviceForWrite(line, isJob)))];
}

function adviceForWrite(line: string, isJob = false): string {
  if (/\.git\/(?:config|hooks)|config file|(?<!\/)\.(?:tenon|agents)\b|resource busy/i.test(line)) {
    return `The sandbox lets no command change .git/config, .git/hooks or Tenon's settings. If that is needed, ${leave}.`;
  }
  if (isJob && /\.git\/|temporary object directory/.test(line))
    return 'A background job can read the git repository, but not change it. Run this without background: true, and raise timeout_seconds if it takes long.';
  const venv = /(?:site|dist)-packages|\/\.local'/.test(line)
    ? ' Install Python packages into a .venv in the project.'
    : '';
  return `The sandbox lets commands write only to the project and $TMPDIR.${venv} To write elsewhere, ${leave}; or they can add the folder to the setting "sandbox.writable".`;
}

/** The paths that the output calls missing, and that exist outside the sandbox. */
async function hiddenPaths(output: string, { layout, named = [] }: Circumstances, host: Host): Promise<string[]> {
  const { rules, cwd, restricted } = layout;
  const lines = output.split('\n').filter((line) => line.length < 2000 && signs.missing.test(line));
  const missed = lines.flatMap((line) => line.match(/(?<![^\s'"‘`(=])(?:\.\.)?\/[^\s'"’`:,)]+/g) ?? []);
  const paths = [...new Set([...named, ...missed].map((path) => posix.resolve(cwd, path)))].slice(0, 20);
  const isHidden = (path: string) => {
    const rule = rules.findLast((each) => isWithin(path, each.path));
    const isReplaced = path.startsWith('/tmp/') || (restricted && path.startsWith('/etc/'));
    return rule ? rule.access === 'hidden' : host.machine.platform === 'linux' && isReplaced;
  };
  if (paths.length === 0) return [];
  const found = await host.read(paths.map((path) => ({ path, length: 0 }))).catch(() => []);
  return paths.filter((_, index) => found[index]?.stat && isHidden(found[index].realPath));
}

function hiddenAdvice(output: string, layout: Layout, path: string | undefined): string | undefined {
  const locked = layout.rules.flatMap(({ access, path }) => (access === 'locked' ? posix.basename(path) : []));
  const denied = locked.length > 0 ? output.split('\n').filter((line) => signs.locked.test(line)) : [];
  const needed =
    locked.find((name) => denied.some((line) => line.includes(name))) ??
    (!layout.restricted && signs.noVariable.test(output) ? locked.find(isSecretFile) : undefined);
  if (needed && !layout.restricted) {
    return `A rule denies reading ${needed}, so no program in the sandbox can open it. Git works with it in a line that holds only git commands. If the rule is meant for the model alone, the user can change it to "ask".`;
  }
  if (needed) {
    return 'This ran with no approval, so the sandbox locked the files that may hold secrets or that a rule protects. To read one, name it: that asks the user, unless a rule denies it.';
  }
  if (path && layout.restricted)
    return `The sandbox hides ${path} from a command that runs with no approval. Use read_file.`;
  const writable = path?.startsWith('/tmp/') ? '; or they can add its folder to the setting "sandbox.writable"' : '';
  return path && `${path} exists, but the sandbox hides it. To use it, ${leave}${writable}.`;
}

/** What the sandbox did to a command. The exit code is no guide, since a pipe or a script may hide a failure. */
export async function diagnose(output: string, circumstances: Circumstances, host: Host): Promise<Obstacle[]> {
  const advice = [
    { cause: 'limit', text: limitAdvice(output) },
    { cause: 'network', text: networkAdvice(output, circumstances) },
    ...writeAdvice(output, circumstances, host.machine.platform).map((text) => ({ cause: 'files', text }) as const),
    ...knownErrors.filter(({ sign }) => sign.test(output)),
  ] as const;
  const [path] = await hiddenPaths(output, circumstances, host);
  const hidden = hiddenAdvice(output, circumstances.layout, path);
  return [
    ...circumstances.connections.slice(0, maxConnectionsNamed),
    ...(hidden ? [{ cause: 'hidden', text: hidden, certain: true, path } as const] : []),
    ...advice.flatMap(({ cause, text }) => (text ? { cause, text, certain: cause === 'limit' } : [])),
  ];
}
