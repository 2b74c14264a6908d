import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pace } from '../../concurrency/timing.ts';
import { unpackedPath } from '../../config/paths.ts';
import { fileArguments, grepArguments, readFiles, readHits, withoutGit } from '../ripgrep.ts';
import type { HostSearch, Stamp } from '../search.ts';

let rgPath: string | undefined;

/** The package's own entry does the same, but it is an ES module, which the build cannot load. */
function findRipgrep(): string {
  const beside = createRequire(createRequire(import.meta.url).resolve('@vscode/ripgrep'));
  const program = process.platform === 'win32' ? 'rg.exe' : 'rg';
  return unpackedPath(beside.resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/${program}`));
}

async function ripgrep(root: string, args: string[]) {
  rgPath ??= findRipgrep();
  const child = spawn(rgPath, existsSync(join(root, '.git')) ? args : [withoutGit, ...args], {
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
