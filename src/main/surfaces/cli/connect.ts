import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import { hasModel, isLocal } from '../../../shared/presets.ts';
import { isSshAddress } from '../../../shared/project.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SessionSummary } from '../../../shared/session.ts';
import { connect } from '../../api/server.ts';
import { createEngine, type EngineOptions } from '../../engine/engine.ts';
import { resolveModel } from '../../models/server.ts';
import { engineOptions, type Options, workspaceOf } from '../options.ts';
import { keepFlags } from '../session-flags.ts';
import { say } from './print.ts';

const outputs = ['text', 'json', 'stream-json', 'actions'] as const;
export type OutputFormat = (typeof outputs)[number];

export function outputOf(options: Options): OutputFormat {
  const given = (options.output ?? process.env.TENON_OUTPUT_MODE)?.trim().toLowerCase() || 'text';
  const output = outputs.find((each) => each === given);
  if (!output) throw new UsageError(`"${given}" is not an output format; choose from ${outputs.join(', ')}`);
  return output;
}

/** Runs `work` against an engine in this process, and leaves nothing running afterwards. */
export async function withClient<Result>(
  options: Options,
  work: (client: Client) => Promise<Result>,
  more: Partial<EngineOptions> = {},
): Promise<Result> {
  const engine = await createEngine({ ...engineOptions(options), ...more });
  const client = connect(engine);
  if (engine.store.damaged)
    say(`A damaged database was set aside as ${engine.store.damaged}. What could be read has been recovered.`);
  try {
    return await work(client);
  } finally {
    await engine.close();
    client.close();
  }
}

/** Returns the project's id. At a terminal, the user is asked what ssh wants to know. */
export async function openLocation(client: Client, location = '.', recent = false): Promise<string> {
  const open = async () => (await client.request('workspaces/open', { location, recent })).id;
  const canAsk = isSshAddress(location) && process.stdin.isTTY && process.stderr.isTTY;
  return canAsk ? (await import('./ssh.ts')).withSshQuestions(client, open) : open();
}

const shortestPrefix = 4;

/** The stored session that has this id, or the only one whose id begins so. */
export async function sessionNamed(client: Client, typed: string): Promise<SessionSummary> {
  const prefix = typed.trim().toLowerCase();
  const all = prefix.length < shortestPrefix ? [] : await client.request('sessions/list', {});
  const [found, ...others] = all.filter(({ id }) => id.startsWith(prefix));
  if (!found)
    throw new UsageError(
      `There is no session "${prefix}". "tenon sessions" lists them; give at least ${shortestPrefix} characters of an id.`,
    );
  if (others[0])
    throw new UsageError(
      `"${prefix}" could be ${[found, ...others].map(({ id }) => id).join(' or ')}. Give more of it.`,
    );
  return found;
}

/**
 * Opens the project. For `work`, its settings must be valid, and it becomes a recent project. A `trial` is work in a
 * throwaway folder, and `history` needs no settings. That also works in a subfolder of the project.
 */
export async function connectToProject(
  client: Client,
  options: Options,
  purpose: 'work' | 'trial' | 'history' = 'work',
): Promise<string> {
  const named = workspaceOf(options);
  const home = options.session === undefined ? undefined : (await sessionNamed(client, options.session)).workspace;
  const hasMoved = home !== undefined && !isSshAddress(home) && !existsSync(home);
  // The current folder may be another project, to which undo would then write.
  if (hasMoved && named === undefined) {
    throw new UsageError(
      `That session's folder ${home} is gone. If it has moved here, add --workspace . or else name its new place with that flag.`,
    );
  }
  const opened = await openLocation(client, named ?? home, purpose === 'work');
  const mayBeAbove = purpose === 'history' && named === undefined && home === undefined;
  const id = mayBeAbove ? await (await import('./nearby.ts')).projectMeantIn(client, opened) : opened;
  if (hasMoved) {
    await client.request('workspaces/relocate', { workspace: home, location: id });
    say(`The sessions and the history of ${home} now belong to ${id}.`);
  }
  const { problems, invalid } = await client.request('settings/get', { workspace: id });
  if (invalid && purpose !== 'history') throw new UsageError(problems.join('\n'));
  for (const problem of problems) say(`Warning: ${problem}`);
  return id;
}

export async function requireModel(client: Client, workspace: string, session?: string): Promise<void> {
  const { settings } = await client.request('settings/get', { workspace, session });
  if (!hasModel(settings))
    throw new UsageError(
      'No model is set up. Give --base-url and --model, or --model local, or choose one in "tenon" or "tenon chat".',
    );
  const { model = '' } = settings;
  try {
    if (!isLocal(model)) resolveModel(model, settings, process.env);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** The session that `--session` or `--continue` names, if either does. The flags become its own settings. */
export async function resumedSession(client: Client, workspace: string, options: Options): Promise<string | undefined> {
  if (options.session === undefined && !options.continue) return undefined;
  const found =
    options.session === undefined
      ? (await client.request('sessions/list', { workspace }))[0]
      : await sessionNamed(client, options.session);
  if (!found) throw new UsageError('This project has no session to continue.');
  if (found.workspace !== workspace) throw new UsageError(`Session ${found.id} belongs to ${found.workspace}.`);
  if (options.worktree && !found.worktree)
    throw new UsageError(`Session ${found.id} works in the project's own folder. --worktree is for a new session.`);
  await keepFlags(client, { workspace, session: found.id }, engineOptions(options).flags);
  return found.id;
}

export async function createWithFlags(
  client: Client,
  workspace: string,
  options: Options,
  attempts?: (string | null)[],
): Promise<string> {
  const { id: session } = await client.request('sessions/create', { workspace });
  await keepFlags(client, { workspace, session }, engineOptions(options).flags);
  try {
    if (options.worktree || attempts) await client.request('worktrees/choose', { session, worktree: true, attempts });
  } catch (error) {
    // It would be the one that --continue takes.
    await client.request('sessions/delete', { session });
    throw error;
  }
  return session;
}

/** Calls `stop` on Ctrl+C, or when the terminal or a supervisor ends us. Returns the function that stops listening. */
export function onInterrupt(stop: () => void): () => void {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, stop);
  return () => {
    for (const signal of signals) process.off(signal, stop);
  };
}

/** Lets work that writes files finish after Ctrl+C, so that it is not left half done. A second Ctrl+C ends Tenon. */
export function toTheEnd<Result>(work: () => Promise<Result>): Promise<Result> {
  const stopListening = onInterrupt(() => {
    stopListening();
    say('Finishing first, so that no change is left half done. Press Ctrl+C again to end at once.');
  });
  return work().finally(stopListening);
}
