import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../shared/errors.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { decode } from '../checkout/files/encoding.ts';
import type { Config } from '../config/config.ts';

/** An `.agents` or a `.claude` folder, where skills and commands are kept. Paths are relative to it. */
export interface AgentsFolder {
  /** Its files are read by Claude Code's rules. */
  claude: boolean;
  /** It is the user's own, and not the project's. */
  personal: boolean;
  /** Whether what is in it may run, and may take a name that the user has used. */
  trusted: boolean;
  /** The folder as the user would type it. */
  label: string;
  /** Where it is. A project's is relative to the project. */
  path: string;
  /** The names directly inside a folder, sorted, without hidden ones. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
}

/** Where other assistants keep the user's files on this computer. */
export function assistantFolders(env: NodeJS.ProcessEnv) {
  const home = env.HOME || homedir();
  return {
    home,
    claude: env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
    codex: env.CODEX_HOME || join(home, '.codex'),
  };
}

function ignoreMissing(error: unknown): undefined {
  if (!['ENOENT', 'ENOTDIR', 'EISDIR'].includes(String(codeOf(error)))) throw error;
}

export const readIfThere = (path: string) => readFile(path).then(decode, ignoreMissing);

const visible = (names: Iterable<string>) => [...names].filter((name) => !name.startsWith('.')).sort();

export function userFolder({ env }: Config, name: '.agents' | '.claude'): AgentsFolder {
  const { home, claude } = assistantFolders(env);
  const path = name === '.claude' ? claude : join(home, name);
  return {
    ...{ claude: name === '.claude', personal: true, trusted: true, path },
    label: path === join(home, name) ? `~/${name}` : path,
    list: async (folder) => visible((await readdir(join(path, folder)).catch(ignoreMissing)) ?? []),
    read: (file) => readIfThere(join(path, file)),
  };
}

export function projectFolder({ projectFiles, trusted }: Config, name: string): AgentsFolder {
  return {
    ...{ claude: name.endsWith('.claude'), personal: false, trusted, label: name, path: name },
    async list(folder) {
      const prefix = `${name}/${folder}/`;
      const inside = [...projectFiles.keys()].filter((file) => file.startsWith(prefix));
      return visible(new Set(inside.map((file) => file.slice(prefix.length).replace(/\/.*/, ''))));
    },
    read: async (file) => projectFiles.get(`${name}/${file}`),
  };
}

/** The project's own `.claude` folder, then those above it in its repository, nearest first. */
export function claudeFoldersOf(config: Config): AgentsFolder[] {
  const above = [...config.projectFiles.keys()].flatMap((path) => /^(?:\.\.\/)+\.claude/.exec(path)?.[0] ?? []);
  return [...new Set(['.claude', ...above])].map((name) => projectFolder(config, name));
}

/** In order of precedence: of two things with one name, the first is used. */
export function agentsFoldersOf({ config, host, root }: Checkout): AgentsFolder[] {
  const user = [userFolder(config, '.agents'), userFolder(config, '.claude')];
  if (!host.remote && root === assistantFolders(config.env).home) return user;
  const project = [projectFolder(config, '.agents'), ...claudeFoldersOf(config)];
  return config.trusted ? [...project, ...user] : [...user, ...project];
}

/** The Markdown files in a folder and in two levels of folders below it, as the names that lead to each. */
export async function markdownIn(
  agentsFolder: AgentsFolder,
  folder: string,
  above: string[] = [],
): Promise<string[][]> {
  const found: string[][] = [];
  for (const entry of await agentsFolder.list([folder, ...above].join('/'))) {
    if (/\.md$/i.test(entry)) found.push([...above, entry]);
    else if (above.length < 2) found.push(...(await markdownIn(agentsFolder, folder, [...above, entry])));
  }
  return found;
}

export function firstOfEachName<Named extends { name: string }>(all: Named[]): Named[] {
  return all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
}
