import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { pace } from '../../concurrency/timing.ts';
import { unpackedPath } from '../../config/paths.ts';
import { fileArguments, grepArguments, readFiles, readHits, withoutGit } from '../ripgrep.ts';
import type { HostSearch, Stamp } from '../search.ts';

let bundled: Promise<{ rgPath: string }> | undefined;

async function ripgrep(root: string, args: string[]) {
  bundled ??= import('@vscode/ripgrep');
  const { rgPath } = await bundled;
  const child = spawn(unpackedPath(rgPath), existsSync(join(root, '.git')) ? args : [withoutGit, ...args], {
    cwd: root,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  return {
    stdout: child.stdout,
    stderr: child.stderr,
    exited: once(child, 'exit').then(() => ({ code: child.exitCode })),
    kill: async () => void child.kill(),
  };
}

export const localSearch: HostSearch = {
  async *findFiles(scope) {
    yield* readFiles(await ripgrep(scope.root, fileArguments(scope)), scope);
  },
  async *findLines(query) {
    yield* readHits(await ripgrep(query.root, grepArguments(query)), query);
  },
  async stamps(root, paths) {
    const yieldIfDue = pace();
    const stamps: (Stamp | undefined)[] = [];
    for (const path of paths) if (stamps.push(stampOf(`${root}/${path}`)) % 256 === 0) await yieldIfDue();
    return stamps;
  },
};

function stampOf(path: string): Stamp | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
