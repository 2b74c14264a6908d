import { chmod, mkdir, rmdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import type { HostFiles } from '../files.ts';
import type { Host } from '../host.ts';
import { localProcesses } from './processes.ts';
import { read } from './read.ts';
import { scan } from './scan.ts';
import { localSearch } from './search.ts';
import { move, write } from './write.ts';

const localFiles: HostFiles = {
  read,
  scan,
  write,
  move,
  async arrangeFolders({ remove, make, modes = [] }) {
    for (const folder of remove) await rmdir(folder).catch(() => {});
    for (const folder of make) await mkdir(folder, { recursive: true }).catch(() => {});
    for (const { path, mode } of modes) await chmod(path, mode & 0o7777).catch(() => {});
  },
};

export function localHost(env: NodeJS.ProcessEnv, tenonHome: string): Host {
  return {
    machine: { platform: process.platform, home: env.HOME ?? homedir(), tenonHome },
    remote: false,
    ...localFiles,
    ...localProcesses(env),
    ...localSearch,
    readAhead: () => ({ send() {}, async learn() {}, run: (work) => work() }),
    async close() {},
  };
}
