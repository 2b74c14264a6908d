import { posix } from 'node:path';
import type { ServerSource } from '../../../../shared/lsp.ts';
import { type Checkout, perCheckout } from '../../../checkout/checkout.ts';
import { filesOf } from '../../../checkout/files/files.ts';
import type { PythonEnvironment } from '../../../checkout/shell/python.ts';
import { shellOf } from '../../../checkout/shell/shell.ts';
import { expandTilde } from '../../../config/paths.ts';
import { capture } from '../../../host/processes.ts';
import { howToInstall, installationsOf, installedPrograms, installerFor } from './install.ts';
import { type Language, type ServerSpec, Unavailable } from './language.ts';
import { findUp, foldersUp } from './roots.ts';

const sources = ['project', 'user', 'tenon'];

export interface ChosenServer {
  /** The one that was found, or else the one to install. */
  server: ServerSpec;
  program?: ServerProgram;
  libraries?: Record<string, string>;
  python?: PythonEnvironment;
  /** The project has its own copy, which was skipped because the project is not trusted. */
  skippedUntrusted: boolean;
}

/** Picks the project's own server if it is trusted, or else the user's, or else the one that Tenon installed. */
export async function chooseServer(checkout: Checkout, language: Language, root: string): Promise<ChosenServer> {
  const marks = language.servers.flatMap(({ chosenBy }) => chosenBy ?? []);
  const [[mark], python] = await Promise.all([
    findUp(checkout, root, marks),
    language.python ? shellOf(checkout).python() : undefined,
  ]);
  const marked = mark && language.servers.find(({ chosenBy }) => chosenBy === mark.name);
  const servers = marked ? [marked] : language.servers;
  const copies = (await Promise.all(servers.map((server) => copiesOf(checkout, server, root, python)))).flat();
  const allowed = copies.filter(({ source }) => source !== 'project' || checkout.config.trusted);
  const common = { python, skippedUntrusted: allowed.length < copies.length };
  for (const program of allowed.sort((a, b) => sources.indexOf(a.source) - sources.indexOf(b.source))) {
    const { server } = program;
    const libraries = await librariesOf(checkout, program, root);
    if (libraries && (await isRightVersion(checkout, program))) return { ...common, server, program, libraries };
  }
  return { ...common, server: marked ?? language.servers[0] };
}

const howToTrust = 'Trust the project in Settings (--trust) to use it.';

/** Why the chosen server can neither be started nor be installed first. */
export async function whyUnavailable(checkout: Checkout, { server, program, skippedUntrusted }: ChosenServer) {
  const { config, host } = checkout;
  const { name } = server;
  const installable = !program && (await installerFor(host, server)) !== undefined;
  const obtainable = program || (installable && config.settings.download);
  if (!obtainable && skippedUntrusted)
    return new Unavailable('untrusted', `${name} comes with the project.`, howToTrust);
  if (!obtainable) {
    const remedy = installable ? 'Downloads are switched off, but Settings can install it.' : howToInstall(server);
    return new Unavailable('missing', `${name} is not installed.`, remedy);
  }
  if (server.runsProjectCode && !config.trusted) {
    return new Unavailable('untrusted', `${name} runs the project's build scripts or plugins.`, howToTrust);
  }
  const failure = program ? undefined : installationsOf(checkout).recentFailure(server);
  return failure ? new Unavailable('missing', failure) : undefined;
}

/** A copy of a server on the project's machine. */
export interface ServerProgram {
  server: ServerSpec;
  source: ServerSource;
  path: string;
  realPath: string;
  /** Differs once the file has been replaced. */
  stamp: string;
}

const forwardSlashes = (path: string) => path.replaceAll('\\', '/');

/** Every copy of a server that could serve `root`: the project's, the user's, and the one Tenon installed. */
async function copiesOf(checkout: Checkout, server: ServerSpec, root: string, python?: PythonEnvironment) {
  const { host } = checkout;
  const [program = ''] = server.command;
  const isPath = /[\\/]/.test(program);
  const bins = foldersUp(root).map((folder) => posix.join(checkout.root, folder, 'node_modules/.bin'));
  if (python) bins.push(posix.dirname(forwardSlashes(python.python)));
  const expanded = expandTilde(program, () => host.machine.home);
  const isRelative = isPath && !/^([A-Za-z]:)?[\\/]/.test(expanded);
  const wanted: [ServerSource, string[]][] = [
    [
      'project',
      isRelative ? [posix.join(checkout.root, program)] : isPath ? [] : bins.map((bin) => `${bin}/${program}`),
    ],
    ['user', isRelative ? [] : [expanded]],
    ['tenon', isPath ? [] : await installedPrograms(host, server)],
  ];
  const places = wanted.flatMap(([source, paths]) => paths.map((path) => ({ source, path })));
  const paths = await host.which(places.map(({ path }) => path));
  const found = places.flatMap(({ source }, index) => (paths[index] ? { source, path: paths[index] } : []));
  const reads = await host.read(found.map(({ path }) => ({ path, length: 0 })));
  return found.map(({ source, path }, index): ServerProgram => {
    const { realPath = path, stat } = reads[index] ?? {};
    // The PATH can lead into the project. A project that holds the home folder does not own what is installed there.
    const inside = (place: string) => filesOf(checkout).relative(place) !== undefined;
    const supplied = source === 'user' && [path, realPath].some(inside) && !inside(host.machine.home);
    return { server, source: supplied ? 'project' : source, path, realPath, stamp: `${stat?.size}:${stat?.mtimeMs}` };
  });
}

const versionChecksOf = perCheckout(() => new Map<string, Promise<boolean>>());

/** False for another program of that name: a `tsc` without a server, or rustup's proxy for a missing component. */
function isRightVersion(checkout: Checkout, { server, path, stamp }: ServerProgram): Promise<boolean> {
  const { version } = server;
  if (!version) return Promise.resolve(true);
  const checks = versionChecksOf(checkout);
  const key = `${path}:${stamp}`;
  const ask = async () => {
    const command = { program: path, args: version.arguments, cwd: '/', readOnly: true, orUnconfined: true };
    const { stdout } = await capture(await shellOf(checkout).spawn(command), AbortSignal.timeout(15_000));
    return new RegExp(version.matches).test(stdout);
  };
  const check = checks.get(key) ?? ask();
  checks.set(key, check);
  // rustup's proxy does not change when the component is installed, so a failed check is cached only briefly.
  const forget = () => void setTimeout(() => checks.delete(key), 30_000).unref();
  check.then((right) => right || forget(), forget);
  return check;
}

/** Each library's folder: a trusted project's, or else the one beside the server. Nothing if one is missing. */
async function librariesOf(
  checkout: Pick<Checkout, 'config' | 'host' | 'root'>,
  { server, realPath }: ServerProgram,
  root: string,
) {
  const own = checkout.config.trusted ? foldersUp(root).map((folder) => posix.join(checkout.root, folder)) : [];
  const folders = [...own, ...foldersUp(posix.dirname(forwardSlashes(realPath)))];
  const libraries: Record<string, string> = {};
  for (const [name, file] of Object.entries(server.libraries ?? {})) {
    const paths = folders.map((folder) => posix.join(folder, 'node_modules', file));
    const found = (await checkout.host.read(paths.map((path) => ({ path, length: 0 })))).find(({ stat }) => stat);
    if (!found) return undefined;
    libraries[name] = posix.dirname(forwardSlashes(found.realPath));
  }
  return libraries;
}
