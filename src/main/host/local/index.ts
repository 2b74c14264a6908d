import { homedir } from 'node:os';
import type { Host } from '../host.ts';
import { localFiles } from './files.ts';
import { localProcesses } from './processes.ts';
import { localSearch } from './search.ts';

export function localHost(env: NodeJS.ProcessEnv, tenonHome: string): Host {
  return {
    machine: { platform: process.platform, home: env.HOME ?? homedir(), tenonHome },
    remote: false,
    ...localFiles,
    ...localProcesses(env),
    ...localSearch,
    async close() {},
  };
}
