import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { messageOf } from '../../../../shared/errors.ts';
import { type Checkout, perCheckout } from '../../../checkout/checkout.ts';
import type { Host } from '../../../host/host.ts';
import { capture } from '../../../host/processes.ts';
import { shortHash } from '../../../store/hash.ts';
import type { ServerSpec } from './language.ts';

const timeoutMs = 10 * 60_000;

interface Installer {
  /** Any one of them is enough. */
  programs: string[];
  command(packages: string[], folder: string): { args: string[]; env?: Record<string, string> };
}

const installers: Record<keyof NonNullable<ServerSpec['install']>, Installer> = {
  npm: {
    programs: ['npm'],
    command: (packages, folder) => ({
      args: [
        'install',
        '--prefix',
        folder,
        '--ignore-scripts',
        '--no-audit',
        '--no-fund',
        '--loglevel=error',
        ...packages,
      ],
    }),
  },
  go: {
    programs: ['go'],
    command: (packages, folder) => ({ args: ['install', '-modcacherw', ...packages], env: { GOBIN: `${folder}/bin` } }),
  },
  conda: {
    programs: ['micromamba', 'mamba', 'conda'],
    command: (packages, folder) => ({
      args: ['create', '-y', '-q', '-p', `${folder}/env`, '--override-channels', '-c', 'conda-forge', ...packages],
    }),
  },
};

const binFolders = ['node_modules/.bin', 'bin', 'env/bin', 'env/Library/bin'];

/** Differs for each set of pinned versions. */
function installationName({ name, install = {} }: ServerSpec): string {
  return `${name}-${shortHash(JSON.stringify(install), 8)}`;
}

/** Each attempt gets a folder in here, and the file `installed` names the one that was completed first. */
function installFolderOf({ machine }: Host, server: ServerSpec): string {
  return posix.join(machine.tenonHome, 'downloads', 'language-servers', installationName(server));
}

async function completedAttempt(host: Host, installFolder: string): Promise<string | undefined> {
  const [mark] = await host.read([{ path: `${installFolder}/installed` }]);
  return mark?.bytes?.toString();
}

/** Where the program may be, if Tenon has installed it. */
export async function installedPrograms(host: Host, server: ServerSpec): Promise<string[]> {
  const installFolder = installFolderOf(host, server);
  const attempt = server.install && (await completedAttempt(host, installFolder));
  return attempt ? binFolders.map((bin) => `${installFolder}/${attempt}/${bin}/${server.name}`) : [];
}

/** The variables that a server from conda needs, as its environment's `activate` would set them. */
export async function condaEnvironment(host: Host, installedProgram: string): Promise<Record<string, string>> {
  const prefix = /^(.*\/env)\/bin\/[^/]+$/.exec(installedProgram)?.[1];
  if (!prefix) return {};
  const { PATH } = await host.environment();
  return { CONDA_PREFIX: prefix, JAVA_HOME: `${prefix}/lib/jvm`, PATH: `${prefix}/bin:${PATH}` };
}

function installersOf({ install }: ServerSpec) {
  return Object.entries(installers).flatMap(([kind, { programs, command }]) => {
    const packages = install?.[kind as keyof typeof installers];
    return packages
      ? programs.map((program) => ({ program, command: (folder: string) => command(packages, folder) }))
      : [];
  });
}

/** The first way to install it for which this machine has the program. */
export async function installerFor(host: Host, server: ServerSpec) {
  const ways = installersOf(server);
  const found = await host.which(ways.map(({ program }) => program));
  return ways[found.findIndex(Boolean)];
}

export function howToInstall(server: ServerSpec): string {
  const [way] = installersOf(server);
  const fallback = way ? `Tenon installs it if ${way.program} is on the PATH.` : 'Put it on the PATH.';
  return server.help ?? fallback;
}

/** Installs the pinned version on the project's machine. The installer never runs in the project or reads its files. */
export async function install(
  { host, id, notify }: Pick<Checkout, 'host' | 'id' | 'notify'>,
  server: ServerSpec,
  signal: AbortSignal,
): Promise<void> {
  const installer = await installerFor(host, server);
  if (!installer) throw new Error(`${server.name} cannot be installed here. ${howToInstall(server)}`);
  const installFolder = installFolderOf(host, server);
  const attempt = randomBytes(4).toString('hex');
  const folder = `${installFolder}/${attempt}`;
  const bar = { workspace: id, id: installFolder, label: `Installing ${server.name}` };
  notify('workspaces/progress', bar);
  try {
    await host.arrangeFolders({ remove: [], make: [folder] });
    const { args, env } = installer.command(folder);
    const command = { program: installer.program, args, cwd: folder, env: { ...(await host.environment()), ...env } };
    const limit = AbortSignal.timeout(timeoutMs);
    const { code, stdout, stderr } = await capture(await host.spawn(command), AbortSignal.any([signal, limit]));
    if (code === 0) {
      // This fails if another Tenon was quicker, and then both use its copy.
      await host
        .write([{ path: `${installFolder}/installed`, bytes: Buffer.from(attempt), expected: null }])
        .catch(() => {});
    }
    const installed = await completedAttempt(host, installFolder);
    const attempts = (await host.scan(installFolder, { depth: 1 })).filter(({ kind }) => kind === 'folder');
    await remove(
      host,
      installFolder,
      installed ? attempts.map(({ path }) => path).filter((name) => name !== installed) : [attempt],
    );
    if (installed) return;
    const cause = limit.aborted ? 'it took too long' : (stderr || stdout).trim().split('\n').slice(0, 3).join(' ');
    throw new Error(
      `${installer.program} could not install ${server.name}: ${cause.slice(0, 400) || 'it was stopped'}`,
    );
  } finally {
    notify('workspaces/progress', { ...bar, done: true });
  }
}

async function remove(host: Host, cwd: string, folders: string[]): Promise<void> {
  if (folders.length === 0) return;
  const [program = '', ...args] =
    host.machine.platform === 'win32' ? ['cmd', '/c', 'rd', '/s', '/q'] : ['rm', '-rf', '--'];
  await capture(await host.spawn({ program, args: [...args, ...folders], cwd }), AbortSignal.timeout(60_000));
}

/** A failed installation is not retried for this long, so that edits do not wait for it while offline. */
const retryAfterMs = 10 * 60_000;

/** The installations that are under way or have failed. */
class Installations {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failures = new Map<string, { at: number; cause: string }>();
  private readonly closing = new AbortController();

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(async () => {
      this.closing.abort();
      await Promise.allSettled(this.running.values());
    });
  }

  isRunning(server: ServerSpec): boolean {
    return this.running.has(installationName(server));
  }

  recentFailure(server: ServerSpec): string | undefined {
    const failure = this.failures.get(installationName(server));
    return failure && Date.now() - failure.at < retryAfterMs ? failure.cause : undefined;
  }

  install(server: ServerSpec): Promise<void> {
    const attempt = this.running.get(installationName(server)) ?? this.attempt(server);
    this.running.set(installationName(server), attempt);
    return attempt;
  }

  private async attempt(server: ServerSpec): Promise<void> {
    const changed = () => this.checkout.notify('lsp/changed', { workspace: this.checkout.id });
    this.failures.delete(installationName(server));
    changed();
    try {
      await install(this.checkout, server, this.closing.signal);
    } catch (error) {
      this.failures.set(installationName(server), { at: Date.now(), cause: messageOf(error) });
      throw error;
    } finally {
      this.running.delete(installationName(server));
      changed();
    }
  }
}

export const installationsOf = perCheckout((checkout) => new Installations(checkout));
