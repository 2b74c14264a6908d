import { posix } from 'node:path';
import type { ServerSource } from '../../../../shared/lsp.ts';
import { type Checkout, perCheckout } from '../../../checkout/checkout.ts';
import { filesOf } from '../../../checkout/files/files.ts';
import type { PythonEnvironment } from '../../../checkout/shell/python.ts';
import { shellOf } from '../../../checkout/shell/shell.ts';
import { capture } from '../../../host/processes.ts';
import { installedPrograms } from './install.ts';
import type { ServerSpec } from './language.ts';
import { foldersUp } from './roots.ts';

/** A copy of a server on the project's machine. */
export interface Program {
  server: ServerSpec;
  source: ServerSource;
  path: string;
  realPath: string;
  /** Differs once the file has been replaced. */
  stamp: string;
}

const forwardSlashes = (path: string) => path.replaceAll('\\', '/');

/** Every copy of a server that could serve `root`: the project's, the user's, and the one Tenon installed. */
export async function copiesOf(checkout: Checkout, server: ServerSpec, root: string, python?: PythonEnvironment) {
  const { host } = checkout;
  const [program = ''] = server.command;
  const isPath = /[\\/]/.test(program);
  const bins = foldersUp(root).map((folder) => posix.join(checkout.root, folder, 'node_modules/.bin'));
  if (python) bins.push(posix.dirname(forwardSlashes(python.python)));
  const spelled = program.replace(/^~(?=[\\/])/, () => host.machine.home);
  const isRelative = isPath && !/^([A-Za-z]:)?[\\/]/.test(spelled);
  const wanted: [ServerSource, string[]][] = [
    [
      'project',
      isRelative ? [posix.join(checkout.root, program)] : isPath ? [] : bins.map((bin) => `${bin}/${program}`),
    ],
    ['user', isRelative ? [] : [spelled]],
    ['tenon', isPath ? [] : await installedPrograms(host, server)],
  ];
  const places = wanted.flatMap(([source, paths]) => paths.map((path) => ({ source, path })));
  const paths = await host.which(places.map(({ path }) => path));
  const found = places.flatMap(({ source }, index) => (paths[index] ? { source, path: paths[index] } : []));
  const reads = await host.read(found.map(({ path }) => ({ path, length: 0 })));
  return found.map(({ source, path }, index): Program => {
    const { realPath = path, stat } = reads[index] ?? {};
    // The PATH can lead into the project. A project that holds the home folder does not own what is installed there.
    const inside = (place: string) => filesOf(checkout).relative(place) !== undefined;
    const supplied = source === 'user' && [path, realPath].some(inside) && !inside(host.machine.home);
    return { server, source: supplied ? 'project' : source, path, realPath, stamp: `${stat?.size}:${stat?.mtimeMs}` };
  });
}

const verdictsOf = perCheckout(() => new Map<string, Promise<boolean>>());

/** False for a namesake, such as a `tsc` from before it had a server, or rustup's stand-in for a missing component. */
export function isRightVersion(checkout: Checkout, { server, path, stamp }: Program): Promise<boolean> {
  const { version } = server;
  if (!version) return Promise.resolve(true);
  const verdicts = verdictsOf(checkout);
  const key = `${path}:${stamp}`;
  const ask = async () => {
    const launch = { program: path, args: version.arguments, cwd: '/', readOnly: true, orUnconfined: true };
    const { stdout } = await capture(await shellOf(checkout).spawn(launch), AbortSignal.timeout(15_000));
    return new RegExp(version.matches).test(stdout);
  };
  const verdict = verdicts.get(key) ?? ask();
  verdicts.set(key, verdict);
  // A stand-in stays the same file when the real program arrives, so a no is not kept for long.
  const forget = () => void setTimeout(() => verdicts.delete(key), 30_000).unref();
  verdict.then((right) => right || forget(), forget);
  return verdict;
}

/** The folder of each library: the project's if it is trusted, or else the one beside the server. Nothing if one is missing. */
export async function librariesOf(checkout: Checkout, { server, realPath }: Program, root: string) {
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
