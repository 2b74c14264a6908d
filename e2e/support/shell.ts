import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { startCalls } from './calls.ts';
import { startInternet } from './internet.ts';
import { type Files, makeProject, tempFolder, writeFiles } from './project.ts';

type ShellOptions = Parameters<typeof startCalls>[0];

/** Tenon in auto mode with a user who approves every card. `run` gives what the model would get of a command. */
export async function startShell(options: ShellOptions = {}) {
  const identity = { NAME: 'Test', EMAIL: 'test@example.invalid' };
  const gitEnv = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(identity).map(([name, value]) => [`GIT_${role}_${name}`, value]),
  );
  const tenon = await startCalls({
    ...options,
    env: { ...Object.fromEntries(gitEnv), ...options.env },
    settings: { approval: 'auto', disable: ['lsp', 'checks'], ...options.settings },
  });
  const notices: string[] = [];
  tenon.client.on('workspaces/notice', ({ text }) => notices.push(text));
  return {
    ...tenon,
    notices,
    home: tenon.env.HOME as string,
    run: async (command: string, more: object = {}) => (await tenon.call('run_command', { command, ...more })).text,
  };
}

/** Writes executable shell scripts, by path. */
export function writePrograms(folder: string, scripts: Record<string, string>) {
  for (const [path, script] of Object.entries(scripts)) {
    writeFiles(folder, { [path]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, path), 0o755);
  }
  return folder;
}

/** An environment in which these scripts come first on the PATH. */
export const withPrograms = (scripts: Record<string, string>) => ({
  PATH: `${writePrograms(tempFolder('bin'), scripts)}:${process.env.PATH}`,
  TERM: 'dumb',
});

/** A loop that makes the file `name` grow for a minute, and ignores SIGTERM, SIGINT and SIGHUP. */
export const heartbeat = (name: string) =>
  `sh -c 'trap "" TERM INT HUP; for i in $(seq 3000); do echo >> ${name}; sleep 0.02; done'`;

export async function beating(root: string, ...names: string[]) {
  await expect.poll(() => names.every((name) => existsSync(join(root, name))), { interval: 10 }).toBe(true);
}

/** Whether none of the files grows for 200 ms, which is ten beats. */
export async function isStill(root: string, ...names: string[]) {
  const sizes = () => names.map((name) => statSync(join(root, name)).size).join();
  const before = sizes();
  await delay(200);
  return sizes() === before;
}

/** As `startShell`, with a stand-in for the internet. `homeFiles` go in the home folder first. */
export async function startOnline({ homeFiles = {}, ...options }: ShellOptions & { homeFiles?: Files } = {}) {
  const internet = await startInternet();
  onTestFinished(internet.close);
  const HOME = makeProject(homeFiles, { name: 'home' });
  const env = {
    ...internet.env,
    HOME,
    TENON_HOME: join(HOME, '.tenon'),
    npm_config_userconfig: join(HOME, '.npmrc'),
    ...options.env,
  };
  const tenon = await startShell({ ...options, env });
  /** What each card so far has asked for. */
  const asked = () => tenon.cards.map(({ proposal }) => ('target' in proposal ? proposal.target : proposal.kind));
  return { ...tenon, asked, requests: internet.requests };
}
