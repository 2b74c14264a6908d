import { pathsOf } from '../../host/paths.ts';
import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { plainGit } from './plain-git.ts';
import { findRepository, type Repository } from './repository.ts';

type Place = Pick<Checkout, 'host' | 'root'>;

interface GitSetting {
  key: string;
  value: string;
  /** It comes from the repository, not from the user or the system. */
  own: boolean;
}

/** The settings that name a program, or that can lead git to one. */
const startsProgram = new RegExp(
  `^(?:${[
    String.raw`core\.(?:hookspath|sshcommand|gitproxy|askpass|alternaterefscommand)`,
    String.raw`(?:filter|diff|merge|trailer|hook|remote)\..*\.(?:clean|smudge|process|command|cmd|textconv|driver|uploadpack|receivepack|vcs)`,
    String.raw`diff\.external|gc\.recentobjectshook|gpg\..*(?:program|command)|credential\..*helper`,
    String.raw`protocol\..*allow|url\..*insteadof|include(?:if\..*)?\.path|lfs\.(?:customtransfer|extension)\..*`,
  ].join('|')})$`,
  's',
);

/** `git lfs install --local` names the user's own program. */
const plainLfs = /^git-lfs (?:(?:clean|smudge)(?: --skip)? -- %f|filter-process(?: --skip)?)$/;

/** Listing the settings starts nothing. */
async function readSettings({ host, root }: Place, git: string): Promise<GitSetting[]> {
  const listing = await host.spawn({ program: git, args: ['config', '--list', '--show-scope', '-z'], cwd: root });
  const { code, stdout, stderr } = await capture(listing, AbortSignal.timeout(30_000));
  if (code !== 0) throw new Error(`Git cannot read its settings. ${stderr.trim()}`);
  return [...stdout.matchAll(/([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)].map(([, scope = '', key = '', value = '']) => ({
    key,
    value,
    own: !['system', 'global', 'command'].includes(scope),
  }));
}

function ownPrograms(settings: GitSetting[]): string[] {
  return settings.flatMap(({ key, value, own }) =>
    own && startsProgram.test(key) && !plainLfs.test(value) ? key : [],
  );
}

/** Tenon switches these off or never uses them, but the user's own git does. */
const startsProgramForUser = /^(?:core\.(?:fsmonitor|pager|editor)|sequence\.editor|pager\..*|alias\..*)$/s;

/** The hooks and the settings file in a `.git` folder that have changed since then, and with which git starts a program. */
export async function changedPrograms(place: Place, gitFolder: string, since: number): Promise<string[]> {
  const entries = await place.host.scan(`${place.root}/${gitFolder}`, { depth: 2, skip: ['objects', 'refs', 'logs'] });
  const changed = entries.flatMap(({ path, kind, ctimeMs }) => (kind !== 'folder' && ctimeMs >= since ? path : []));
  const list = ['config', '--file', `${gitFolder}/config`, '--name-only', '--list', '-z'];
  const keys = changed.includes('config') ? (await plainGit(place, list)).split('\0') : [];
  const namesProgram = keys.some((key) => startsProgram.test(key) || startsProgramForUser.test(key));
  const found = changed.filter((path) => /^hooks(?:\/[^.]+)?$/.test(path) || (path === 'config' && namesProgram));
  return found.map((path) => `${gitFolder}/${path}`);
}

/** Reading two small files is much quicker than starting git, and rules out almost every repository. */
async function mayHaveFilters({ host, root }: Place): Promise<boolean> {
  const repository = await findRepository(host, root);
  if (!repository) return true;
  const paths = [`${repository.commonFolder}/config`, `${repository.gitFolder}/config.worktree`];
  const length = 2 ** 20;
  const [redirect, ...files] = await host.read(
    [`${repository.gitFolder}/commondir`, ...paths].map((path) => ({ path, length })),
  );
  const unusual = (bytes?: Buffer) => bytes && (bytes.length >= length || /filter|include|lfs/i.test(bytes.toString()));
  return Boolean(redirect?.stat) || files.some(({ bytes }) => unusual(bytes));
}

/** The settings that switch off the repository's own filters, which even `git status` would start. */
export async function withoutOwnFilters(place: Place, git: string | Promise<string>): Promise<string[]> {
  if (!(await mayHaveFilters(place))) return [];
  const filters = ownPrograms(await readSettings(place, await git)).flatMap((key) =>
    key.startsWith('lfs.') ? 'filter.lfs' : (/^(filter\..*)\.\w+$/s.exec(key)?.[1] ?? []),
  );
  // Git would read the rest of such a name as the value.
  if (filters.some((filter) => /[=\uFFFD]/.test(filter))) {
    throw new Error('This repository has a filter that cannot be switched off. Trust the project to use git here.');
  }
  return [...new Set(filters)].flatMap((filter) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => `${filter}.${setting}`),
  );
}

/** The hooks and settings with which the repository would start programs when git changes or pushes it. */
export async function repositoryPrograms(place: Place, repository: Repository, git: string): Promise<string[]> {
  const { top, commonFolder } = repository;
  const { join, relative, resolve, isAbsolute } = pathsOf(place.host.machine.platform);
  const settings = await readSettings(place, git);
  const isInside = (path: string) => {
    const way = relative(top, resolve(top, path.replace(/^file:\/\//, '')));
    return !/^[^/]{2,}:(?!\/\/\/)|^~/.test(path) && !way.startsWith('..') && !isAbsolute(way);
  };
  // A push to a folder runs the hooks that are there.
  const innerRemotes = settings.filter(({ key, value, own }) => own && /^remote\..*url$/s.test(key) && isInside(value));
  // The user's own `core.hooksPath` may be relative, and so name a folder of each repository.
  const named = settings.findLast(({ key }) => key === 'core.hookspath')?.value;
  const folder = named === undefined ? join(commonFolder, 'hooks') : isInside(named) && resolve(top, named);
  const entries = folder ? await place.host.scan(folder, { depth: 1 }) : [];
  const hooks = entries.filter(({ path, kind }) => kind !== 'folder' && !path.includes('.'));
  return [
    ...new Set([
      ...hooks.map(({ path }) => `the ${path} hook`),
      ...ownPrograms(settings),
      ...innerRemotes.map(({ key }) => key),
    ]),
  ];
}
