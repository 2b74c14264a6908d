import { UsageError } from '../../../shared/errors.ts';
import { count, formatSize } from '../../../shared/format.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SessionSummary } from '../../../shared/session.ts';
import type { Options } from '../options.ts';
import { connectToProject, outputOf, sessionNamed, toTheEnd, withClient } from './connect.ts';
import { exitCodes, oneLine, print, say } from './print.ts';

/** The latest worktree session. Of several attempts, it is the one that has been merged before, or else the best. */
async function latestInWorktree(client: Client, workspace: string): Promise<string> {
  const sessions = await client.request('sessions/list', { workspace });
  const latest = sessions.find(({ worktree }) => worktree && worktree.state !== 'new');
  if (!latest) {
    await sayOtherWork(client, workspace);
    throw new UsageError('This project has no worktree session. "tenon run --worktree" starts one.');
  }
  const attempts = await client.request('worktrees/attempts', { session: latest.id });
  return (attempts.find(({ worktree }) => worktree.merged) ?? attempts[0])?.session ?? latest.id;
}

async function sessionToMerge(client: Client, workspace: string, options: Options): Promise<SessionSummary> {
  const found = await sessionNamed(client, options.session ?? (await latestInWorktree(client, workspace)));
  if (found.workspace !== workspace) throw new UsageError(`Session ${found.id} belongs to ${found.workspace}.`);
  if (options.session === undefined) say(`Session ${found.id}: ${oneLine(found.title)}`);
  return found;
}

/** Where the rest of the project's unmerged work is. Other attempts at the same request are not part of it. */
async function sayOtherWork(client: Client, workspace: string, own?: SessionSummary['worktree']): Promise<void> {
  for (const { id, unmerged, attempt, session, branch } of await client.request('worktrees/list', { workspace })) {
    if (unmerged === 0 || id === own?.id || (attempt && attempt.group === own?.attempt?.group)) continue;
    const next = session ? `tenon merge --session ${session.id}` : `tenon worktrees open ${id}`;
    say(`${branch} has ${count(unmerged, 'unmerged file')}: ${next}`);
  }
}

export async function mergeCommand(options: Options): Promise<number> {
  const output = outputOf(options);
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options, 'history');
    const { id: session, worktree } = await sessionToMerge(client, workspace, options);
    const { files, leftOut, ...result } = await toTheEnd(() => client.request('worktrees/merge', { session })).finally(
      () => options.session ?? sayOtherWork(client, workspace, worktree),
    );
    if (output.endsWith('json')) print(JSON.stringify({ session, ...result, changed_files: files, left_out: leftOut }));
    else (result.done ? print : say)(result.text);
    if (result.entry) say('"tenon undo" takes it back.');
    if (!result.done) say(`Resolve them in the app, or with /merge resolve in: tenon chat --session ${session}`);
    return result.done ? exitCodes.done : exitCodes.failed;
  });
}

type WorktreeOptions = Options & { discard?: boolean };

async function list(client: Client, workspace: string, options: Options): Promise<number> {
  const listed = () => client.request('worktrees/list', { workspace });
  for (const { session } of await listed())
    if (session) await client.request('worktrees/refresh', { session: session.id });
  const rows = [];
  for (const worktree of await listed())
    rows.push({ ...worktree, bytes: await client.request('worktrees/size', { worktree: worktree.id }) });
  const lines = rows.flatMap(({ id, session, branch, path, unmerged, bytes }) => [
    `${id}  ${session ? `${oneLine(session.title)} (session ${session.id})` : 'Its session has been deleted'}`,
    `    ${[branch, count(unmerged, 'unmerged file'), bytes ? formatSize(bytes) : 'folder deleted', path].join(' · ')}`,
  ]);
  const output = outputOf(options);
  if (output === 'json') print(JSON.stringify(rows));
  else if (rows.length === 0) say('This project has no worktrees.');
  else print((output === 'stream-json' ? rows.map((row) => JSON.stringify(row)) : lines).join('\n'));
  return exitCodes.done;
}

const verbs = ['list', 'open', 'keep', 'remove'];

export async function worktreesCommand([name = 'list', id]: string[], options: WorktreeOptions): Promise<number> {
  const verb = name.trim().toLowerCase();
  if (!verbs.includes(verb))
    throw new UsageError(`"${name}" is not something to do with worktrees; choose from ${verbs.join(', ')}`);
  const asJson = outputOf(options).endsWith('json');
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options, 'history');
    if (verb === 'list') return list(client, workspace, options);
    const worktree =
      id?.trim().toLowerCase() ?? (options.session && (await sessionNamed(client, options.session)).worktree?.id);
    if (!worktree) throw new UsageError('Give the id of a worktree. "tenon worktrees" lists them.');
    if (verb === 'open') {
      const session = await client.request('worktrees/open', { worktree });
      print(asJson ? JSON.stringify(session) : session.id);
      return exitCodes.done;
    }
    const result = await toTheEnd(() =>
      client.request('worktrees/remove', {
        worktree,
        keep: verb === 'keep',
        discard: options.discard,
      }),
    );
    if (asJson) print(JSON.stringify(result));
    else say(result.done ? result.text : `${result.text}\nWith --discard it is removed all the same.`);
    return result.done ? exitCodes.done : exitCodes.failed;
  });
}
