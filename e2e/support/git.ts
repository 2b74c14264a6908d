import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, git, makeProject, tempFolder, writeFiles } from './project.ts';

/** A repository with one commit, and a name and an address for the next ones. */
export function makeRepository(files: Files = {}) {
  const root = makeProject(files, { commit: true });
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.invalid');
  return root;
}

/** An empty repository in a folder of its own, as `origin`. */
export function addRemote(root: string) {
  const remote = tempFolder('remote.git');
  git(remote, 'init', '--bare');
  git(root, 'remote', 'add', 'origin', remote);
  return remote;
}

export function writeScript(folder: string, path: string, body: string) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, path), 0o755);
}

/** A program on the PATH that writes its arguments, a line each, and then its input to the file `log`. */
export function standIn(name: string, then = '') {
  const folder = tempFolder('bin');
  const log = join(folder, 'log');
  writeScript(folder, name, `{ printf '%s\\n' "$@"; cat; } > '${log}'\n${then}`);
  return { log, program: join(folder, name), env: { PATH: `${folder}:${process.env.PATH}` } };
}
