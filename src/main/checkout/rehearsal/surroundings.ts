import { posix } from 'node:path';
import { isWithin } from '../../host/paths.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { isSecretFile, secretGlobs } from '../files/secret-files.ts';
import { type GitContext, readGit } from '../git/git.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { RepositoryStamps } from '../history/refs.ts';
import { shellOf } from '../shell/shell.ts';
import { readHead } from './git-data.ts';
import { gitSettingsOf } from './git-settings.ts';
import type { Mounts } from './overlay.ts';
import { protectedPathsOf } from './protected-paths.ts';

/** What a rehearsed command finds. It runs unasked, so that is no more than `read_file` could. */
export interface Surroundings {
  mounts: Required<Mounts>;
  /** Present if the command may use it. */
  repository?: Repository;
  /** Paths outside the project, besides those that a read-only command gets. */
  readable: string[];
  env: Record<string, string>;
}

/** The overlay replaces the first three with files that name only the user and `localhost`. */
const neededInEtc =
  /^(?:passwd|group|hosts|os-release|debian_version|mime\.types|protocols|services|fonts|perl|php|crypto-policies|java(?:-.*)?|python[\d.]*)$/;
const neededBelowEtc = ['ssl/certs', 'ssl/openssl.cnf', 'pki/ca-trust', 'maven/m2.conf', 'maven/logging'];

/** Whether git could give a command the content of a protected file, from a commit or from the index. */
const secretsInGit = perCheckout((checkout) => {
  const stamps = new RepositoryStamps(checkout);
  const patterns = secretGlobs.map((glob) => `:(glob,icase)**/${glob}`);
  let known: { stamp: string; inHistory: boolean; inIndex: boolean; commit?: string } | undefined;

  return async (context: GitContext, repository: Repository): Promise<boolean> => {
    const stamp = JSON.stringify(await stamps.read(true));
    if (known?.stamp !== stamp && !known?.inHistory) {
      const limit = AbortSignal.timeout(10_000);
      const signal = AbortSignal.any([context.signal, limit]);
      const lists = async (...args: string[]) =>
        (await readGit({ ...context, signal }, [...args, '--', ...patterns])).split(/[\0\n]/).some(isSecretFile);
      const { commit } = await readHead(checkout.host, repository);
      const commits = ['--all', '--reflog', '--ignore-missing', ...(known?.commit ? [`^${known.commit}`] : [])];
      const added = ['--full-history', '--root', '--no-renames', '--diff-filter=A', '--name-only', '--format=', '-z'];
      try {
        const [inHistory, inIndex] = await Promise.all([lists('log', ...added, ...commits), lists('ls-files', '-z')]);
        known = { stamp, inHistory, inIndex, commit };
      } catch {
        // A history that is too long to search once will be so again.
        if (limit.aborted) known = { stamp, inHistory: true, inIndex: false };
        return true;
      }
    }
    return Boolean(known?.inHistory || known?.inIndex);
  };
});

/** The `node_modules` that the project's code would load from outside it: above it, or behind a link. */
async function outerDependencies({ host, root }: Checkout): Promise<string[]> {
  const folders = root.split('/').map((_, at, names) => `${names.slice(0, at + 1).join('/')}/node_modules`);
  const found = await host.read(folders.map((path) => ({ path, length: 0 })));
  return found.flatMap(({ stat, realPath }) => (stat && realPath.endsWith('/node_modules') ? realPath : []));
}

/** A program on the PATH may be a link into an environment of its own, as one that pipx has installed is. */
async function homesOfPrograms({ host, root }: Checkout, programs: string[]): Promise<string[]> {
  const found = (await host.which(programs)).flatMap((path) => (path && !isWithin(path, root) ? path : []));
  const reads = await host.read(found.map((path) => ({ path, length: 0 })));
  return reads.flatMap(({ realPath }, at) => {
    if (realPath === found[at] || realPath.startsWith('/usr/')) return [];
    const prefix = /^(.+)\/bin\/[^/]+$/.exec(realPath)?.[1];
    return prefix ? ['bin', 'lib', 'libexec', 'pyvenv.cfg'].map((name) => `${prefix}/${name}`) : realPath;
  });
}

/** `programs` are the names of those that the command's line starts. */
export async function surroundingsOf(context: GitContext & { programs: string[] }): Promise<Surroundings> {
  const { checkout } = context;
  const { host, root } = checkout;
  const [{ files, repositories }, found, { temporary, cache }, settings, etc, ...dependencies] = await Promise.all([
    protectedPathsOf(checkout).find(),
    findRepository(host, root),
    shellOf(checkout).sandbox.folders(),
    gitSettingsOf(checkout).get(),
    host.scan('/etc', { depth: 1 }),
    outerDependencies(checkout),
    homesOfPrograms(checkout, context.programs),
  ]);
  const repository = found?.top === root && !(await secretsInGit(checkout)(context, found)) ? found : undefined;
  const closed = found && !repository ? found : undefined;
  const inProject = (paths: string[]) => paths.map((path) => posix.join(root, path));
  // A protected file may be a link, also to a place outside the project.
  const reads = await host.read(inProject(files).map((path) => ({ path, length: 0 })));
  const secrets = [...new Set(reads.flatMap(({ stat, realPath }) => (stat?.kind === 'file' ? realPath : [])))];
  const inEtc = [...etc.map(({ path }) => path).filter((name) => neededInEtc.test(name)), ...neededBelowEtc];
  return {
    repository,
    mounts: {
      report: [root, ...(repository && !isWithin(repository.commonFolder, root) ? [repository.commonFolder] : [])],
      discard: [temporary, cache],
      file: secrets,
      git: [...inProject(repositories), ...(closed ? [closed.gitFolder] : [])],
    },
    readable: [
      ...[settings.file, ...settings.named],
      ...(closed ? [closed.gitFolder, `${closed.top}/.git`] : []),
      ...inEtc.map((name) => `/etc/${name}`),
      ...dependencies.flat(),
      ...secrets,
    ],
    env: { GIT_CONFIG_GLOBAL: settings.file, GIT_OPTIONAL_LOCKS: '0', GIT_DISCOVERY_ACROSS_FILESYSTEM: '1' },
  };
}
