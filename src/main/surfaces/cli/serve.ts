import { spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { parse, resolve } from 'node:path';
import { UsageError } from '../../../shared/errors.ts';
import { isSshAddress } from '../../../shared/project.ts';
import { packagePath } from '../../config/paths.ts';
import { createEngine } from '../../engine/engine.ts';
import { engineOptions, type Options, workspaceOf } from '../options.ts';
import { startWebServer } from '../web/server.ts';
import { onInterrupt } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

/** The folder that was named, or else the current one if that could be a project. */
export function startLocation(folder: string | undefined, options: Options): string | undefined {
  const named = folder ?? workspaceOf(options);
  if (named && isSshAddress(named)) return named;
  const path = resolve(named ?? '.');
  const stat = statSync(path, { throwIfNoEntry: false });
  const advice = folder?.includes(' ')
    ? 'To send a prompt, put "chat" or "run" before it.'
    : '"tenon --help" lists the commands.';
  if (!stat) throw new UsageError(`The folder ${path} does not exist. ${advice}`);
  if (!stat.isDirectory()) throw new UsageError(`${path} is not a folder.`);
  return named === undefined && [homedir(), parse(path).root, packagePath()].includes(path) ? undefined : path;
}

const openers: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

/** If this fails, the user still has the printed address. */
function openInBrowser(url: string): void {
  const [program = 'xdg-open', ...args] = openers[process.platform] ?? [];
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

/** `open` starts the user's browser too. */
export async function serveCommand(
  folder: string | undefined,
  options: Options & { port?: string; open?: boolean },
): Promise<number> {
  const port = Number(options.port ?? 0);
  if (!Number.isInteger(port) || port < 0 || port > 65535) throw new UsageError(`"${options.port}" is not a port.`);
  const engine = await createEngine(engineOptions(options, startLocation(folder, options)));
  try {
    const server = await startWebServer(engine, port);
    const interrupted = new Promise<void>((done) => onInterrupt(done));
    say('Open this address in a browser. Whoever has it can act as you. Ctrl+C ends Tenon.');
    print(server.url);
    if (options.open) openInBrowser(server.url);
    await interrupted;
    server.close();
  } finally {
    await engine.close();
  }
  return exitCodes.done;
}
