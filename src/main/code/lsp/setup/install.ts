import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout.ts';
import type { Host } from '../../../host/host.ts';
import { capture } from '../../../host/processes.ts';
import { shortHash } from '../../../store/hash.ts';
import type { ServerSpec } from './language.ts';

const timeoutMs = 10 * 60_000;

interface Installer {
  /** Any one of them will do. */
  programs: string[];
  launch(packages: string[], folder: string): { args: string[]; env?: Record<string, string> };
}

const installers: Record<keyof NonNullable<ServerSpec['install']>, Installer> = {
  npm: {
    programs: ['npm'],
    launch: (packages, folder) => ({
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
    launch: (packages, folder) => ({ args: ['install', '-modcacherw', ...packages], env: { GOBIN: `${folder}/bin` } }),
  },
  conda: {
    programs: ['micromamba', 'mamba', 'conda'],
    launch: (packages, folder) => ({
      args: ['create', '-y', '-q', '-p', `${folder}/env`, '--override-channels', '-c', 'conda-forge', ...packages],
    }),
  },
};

const binFolders = ['node_modules/.bin', 'bin', 'env/bin', 'env/Library/bin'];

/** Differs for each set of pinned versions. */
export function installationName({ name, install = {} }: ServerSpec): string {
  return `${name}-${shortHash(JSON.stringify(install), 8)}`;
}

/** Each attempt gets a folder in here, and the file `installed` names the one that was completed first. */
function shelfOf({ machine }: Host, server: ServerSpec): string {
  return posix.join(machine.tenonHome, 'downloads', 'language-servers', installationName(server));
}

async function completed(host: Host, shelf: string): Promise<string | undefined> {
  const [mark] = await host.read([{ path: `${shelf}/installed` }]);
  return mark?.bytes?.toString();
}

/** Where the program may be, if Tenon has installed it. */
export async function installedPrograms(host: Host, server: ServerSpec): Promise<string[]> {
  const shelf = shelfOf(host, server);
  const attempt = server.install && (await completed(host, shelf));
  return attempt ? binFolders.map((bin) => `${shelf}/${attempt}/${bin}/${server.name}`) : [];
}

/** The variables that a server from conda needs, as its environment's `activate` would set them. */
export async function activation(host: Host, installedProgram: string): Promise<Record<string, string>> {
  const prefix = /^(.*\/env)\/bin\/[^/]+$/.exec(installedProgram)?.[1];
  if (!prefix) return {};
  const { PATH } = await host.environment();
  return { CONDA_PREFIX: prefix, JAVA_HOME: `${prefix}/lib/jvm`, PATH: `${prefix}/bin:${PATH}` };
}

function offers({ install }: ServerSpec) {
  return Object.entries(installers).flatMap(([kind, { programs, launch }]) => {
    const packages = install?.[kind as keyof typeof installers];
    return packages
      ? programs.map((program) => ({ program, launch: (folder: string) => launch(packages, folder) }))
      : [];
  });
}

/** The first way to install it for which this machine has the program. */
export async function installerFor(host: Host, server: ServerSpec) {
  const ways = offers(server);
  const found = await host.which(ways.map(({ program }) => program));
  return ways[found.findIndex(Boolean)];
}

export function howToInstall(server: ServerSpec): string {
  const [way] = offers(server);
  const fallback = way ? `Tenon installs it if ${way.program} is on the PATH.` : 'Put it on the PATH.';
  return server.help ?? fallback;
}

/** Installs the pinned version on the project's machine. The installer never runs in the project or reads its files. */
export async function install({ host, id, notify }: Checkout, server: ServerSpec, signal: AbortSignal): Promise<void> {
  const installer = await installerFor(host, server);
  if (!installer) throw new Error(`${server.name} cannot be installed here. ${howToInstall(server)}`);
  const shelf = shelfOf(host, server);
  const attempt = randomBytes(4).toString('hex');
  const folder = `${shelf}/${attempt}`;
  const bar = { checkout: id, id: shelf, label: `Installing ${server.name}` };
  notify('workspaces/progress', bar);
  try {
    await host.arrangeFolders({ remove: [], make: [folder] });
    const { args, env } = installer.launch(folder);
    const launch = { program: installer.program, args, cwd: folder, env: { ...(await host.environment()), ...env } };
    const limit = AbortSignal.timeout(timeoutMs);
    const { code, stdout, stderr } = await capture(await host.spawn(launch), AbortSignal.any([signal, limit]));
    if (code === 0) {
      // This fails if another Tenon was quicker, whose copy then serves both.
      await host.write([{ path: `${shelf}/installed`, bytes: Buffer.from(attempt), expected: null }]).catch(() => {});
    }
    const winner = await completed(host, shelf);
    const attempts = (await host.scan(shelf, { depth: 1 })).filter(({ kind }) => kind === 'folder');
    await remove(host, shelf, winner ? attempts.map(({ path }) => path).filter((name) => name !== winner) : [attempt]);
    if (winner) return;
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
