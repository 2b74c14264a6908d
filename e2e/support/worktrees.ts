import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { followTurn } from '../../src/shared/protocol/client.ts';
import { makeRepository } from './git.ts';
import { writeFiles } from './project.ts';
import { nobody, startTenon, type TenonOptions } from './tenon.ts';

/** Lines "1" to "12", with some replaced. */
export const numbered = (changes: Record<number, string> = {}) =>
  Array.from({ length: 12 }, (_, at) => `${changes[at + 1] ?? at + 1}\n`).join('');

type Tenon = Awaited<ReturnType<typeof startTenon>>;

/** What a test does with a session that works in a worktree. */
export async function inWorktree({ client }: Tenon, session: string) {
  const summary = async () => (await client.request('sessions/open', { session })).summary;
  const { worktree } = await summary();
  if (!worktree) throw new Error('That session has no worktree.');
  const { id, path } = worktree;
  const tool = (name: string, args = {}) =>
    client.request('sessions/callTool', { session, name, arguments: JSON.stringify(args), audience: nobody });
  return {
    ...{ session, id, path, summary, tool },
    run: async (command: string) => (await tool('run_command', { command })).text,
    turn: (text = 'Go.') => followTurn(client, session, () => client.request('sessions/send', { session, text })),
    write: (files: Record<string, string>) => writeFiles(path, files),
    read: (file: string) => readFileSync(join(path, file), 'utf8'),
    exists: (file = '.') => existsSync(join(path, file)),
    proposal: () => client.request('worktrees/proposal', { session }),
    merge: (version?: string) => client.request('worktrees/merge', { session, version }),
    remove: (choice = {}) => client.request('worktrees/remove', { worktree: id, ...choice }),
  };
}

/** A new session whose worktree has been made. */
export async function addWorktree(tenon: Tenon) {
  const { id: session } = await tenon.client.request('sessions/create', { workspace: tenon.workspace });
  await tenon.client.request('worktrees/choose', { session, worktree: true });
  const tree = await inWorktree(tenon, session);
  await tree.tool('time_now');
  return tree;
}

/** `files` are committed, and `uncommitted` are written after that. */
export async function startWithWorktree({
  uncommitted = {},
  ...options
}: TenonOptions & { uncommitted?: Record<string, string> }) {
  const location = options.location ?? makeRepository(options.files);
  writeFiles(location, uncommitted);
  const tenon = await startTenon({ ...options, location });
  return { ...tenon, tree: await addWorktree(tenon) };
}
