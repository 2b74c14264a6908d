import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../shared/errors.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { decode } from '../checkout/files/encoding.ts';

/** An `.agents` folder, where plugins, skills and commands are kept. Paths are relative to it. */
export interface AgentsFolder {
  /** Whether what is in it may run, and may take a name that the user has used. */
  trusted: boolean;
  /** The folder as the user would type it. */
  label: string;
  /** Where it is, if it is on this computer. */
  folder?: string;
  /** The names directly inside a folder, sorted, without hidden ones. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
}

function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
}

const visible = (names: Iterable<string>) => [...names].filter((name) => !name.startsWith('.')).sort();

function userFolder({ config }: Pick<Checkout, 'config'>): AgentsFolder {
  const folder = join(config.env.HOME || homedir(), '.agents');
  return {
    trusted: true,
    label: '~/.agents',
    folder,
    list: async (path) => visible((await readdir(join(folder, path)).catch(ignoreMissing)) ?? []),
    read: (path) => readFile(join(folder, path)).then(decode, ignoreMissing),
  };
}

function projectFolder({ config, host, root }: Checkout): AgentsFolder {
  const { projectFiles, trusted } = config;
  return {
    trusted,
    label: '.agents',
    folder: host.remote ? undefined : join(root, '.agents'),
    async list(path) {
      const prefix = `.agents/${path}/`;
      const inside = [...projectFiles.keys()].filter((file) => file.startsWith(prefix));
      return visible(new Set(inside.map((file) => file.slice(prefix.length).replace(/\/.*/, ''))));
    },
    read: async (path) => projectFiles.get(`.agents/${path}`),
  };
}

/** In order of precedence: of two things with one name, the first is used. */
export function agentsFoldersOf(checkout: Checkout): AgentsFolder[] {
  const [user, project] = [userFolder(checkout), projectFolder(checkout)];
  if (user.folder === project.folder) return [user];
  return project.trusted ? [project, user] : [user, project];
}

export function firstOfEachName<Named extends { name: string }>(all: Named[]): Named[] {
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
}
