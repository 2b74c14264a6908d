import { UsageError } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SessionSummary } from '../../../shared/session.ts';
import { type Options, workspaceOf } from '../options.ts';
import { openLocation, outputOf, sessionNamed, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

type SessionOptions = Options & { all?: boolean; format?: string };
type Verb = (client: Client, argument: string, options: SessionOptions) => Promise<void>;

function row({ id, updatedAt, title }: SessionSummary): string {
  return `${id}  ${new Date(updatedAt).toLocaleString('sv').slice(0, 16)}  ${title}`;
}

function printRows<Row>(rows: Row[], line: (row: Row) => string, none: string, options: Options) {
  if (outputOf(options) === 'json') print(JSON.stringify(rows));
  else if (rows.length === 0) say(none);
  else print(rows.map(outputOf(options) === 'stream-json' ? (each) => JSON.stringify(each) : line).join('\n'));
}

async function chosen(client: Client, argument: string, options: Options): Promise<string> {
  const session = argument || options.session;
  if (!session) throw new UsageError('Give a session id. "tenon sessions" lists them.');
  return (await sessionNamed(client, session)).id;
}

const exportSession: Verb = async (client, argument, options) => {
  const format =
    options.format?.trim().toLowerCase().replace(/^md$/, 'markdown') ??
    (outputOf(options).endsWith('json') ? 'json' : 'markdown');
  if (format !== 'markdown' && format !== 'json')
    throw new UsageError(`"${format}" is not an export format; choose from markdown, json`);
  const session = await chosen(client, argument, options);
  print((await client.request('sessions/export', { session, format })).trimEnd());
};

const verbs: Record<string, Verb> = {
  async list(client, _, options) {
    const workspace = options.all ? undefined : await openLocation(client, workspaceOf(options));
    const sessions = (await client.request('sessions/list', { workspace })).filter(({ empty }) => !empty);
    const none = workspace
      ? 'This project has no sessions. --all lists those of every project.'
      : 'There are no sessions yet.';
    printRows(sessions, (each) => (workspace ? row(each) : `${row(each)}  (${each.workspace})`), none, options);
  },
  show: exportSession,
  export: exportSession,
  async search(client, query, options) {
    if (!query.trim()) throw new UsageError('Give the words to search for.');
    const within = options.session && (await chosen(client, '', options));
    const hits = await client.request('sessions/search', { query, session: within });
    printRows(
      hits,
      ({ session, snippet }) => `${row(session)}\n    ${snippet}`,
      'No message has those words.',
      options,
    );
  },
  async delete(client, argument, options) {
    const { worktree } = await client.request('sessions/delete', { session: await chosen(client, argument, options) });
    say(
      worktree ? `Deleted. Its worktree ${worktree} stays, as it holds unmerged work or another session.` : 'Deleted.',
    );
  },
  async recover(client) {
    const { sessions } = await client.request('workspaces/recover', {});
    if (sessions === 0) throw new Error('No session could be recovered. The damaged file is kept beside sessions.db.');
    say(sessions === null ? 'The database is not damaged.' : `Recovered ${count(sessions, 'session')}.`);
  },
};

export async function sessionsCommand(name: string, rest: string[], options: SessionOptions): Promise<number> {
  const verb = Object.entries(verbs).find(([key]) => key === name.trim().toLowerCase())?.[1];
  if (!verb)
    throw new UsageError(
      `"${name}" is not something to do with sessions; choose from ${Object.keys(verbs).join(', ')}`,
    );
  const output = outputOf(options);
  await withClient(options, (client) => verb(client, rest.join(' '), { ...options, output }));
  return exitCodes.done;
}
