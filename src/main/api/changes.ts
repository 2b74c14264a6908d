import { UsageError } from '../../shared/errors.ts';
import { formatSize } from '../../shared/format.ts';
import { changeRequests } from '../../shared/protocol/changes.ts';
import type { Direction, RestoreChoice } from '../../shared/undo.ts';
import { textsOf } from '../checkout/changes/diff.ts';
import { isBinary } from '../checkout/files/encoding.ts';
import { filesOf } from '../checkout/files/files.ts';
import { TextFile } from '../checkout/files/text-file.ts';
import type { Engine } from '../engine/engine.ts';
import { listChanges, revert, turnStates } from '../session/changes.ts';
import { latestScope, redo, rewind, type Scope, scopeOf, undo, withRecount } from '../session/undo.ts';
import { checkoutOf, recountUnmerged, subject } from './subject.ts';

function asBinary(bytes: Buffer) {
  return { reason: `It is a binary file of ${formatSize(bytes.length)}.` };
}

interface Place {
  workspace?: string;
  session?: string;
  turn?: number;
}

/** The project's worktrees that are on disk, and in which no session is at work. */
async function idleWorktrees(workspace: string, { store, sessions }: Engine) {
  const idle = store.worktrees
    .list(workspace)
    .filter(({ id, state }) => state === 'present' && sessions.inWorktree(id).every(({ status }) => status === 'idle'));
  const found = idle.map(async ({ id }) => {
    const worktree = await sessions.worktree(id);
    return (await worktree.exists().catch(() => false)) ? worktree.checkout : [];
  });
  return (await Promise.all(found)).flat();
}

async function findScope(direction: Direction, { workspace, session, turn }: Place, engine: Engine): Promise<Scope> {
  if (session) return scopeOf(await engine.session(session), turn);
  if (turn !== undefined) throw new UsageError('A turn is known only within its session. Name that too.');
  if (!workspace) throw new UsageError('Name a session or a workspace.');
  const { store } = engine;
  const checkout = await engine.checkout(workspace);
  const isStored = (id: string) => store.sessions.list(checkout.id).some((row) => row.id === id);
  const project: Scope = {
    checkout,
    store,
    findSession: async (id) => (isStored(id) ? engine.session(id) : undefined),
  };
  return latestScope(direction, project, await idleWorktrees(checkout.id, engine));
}

async function takeBack(direction: Direction, params: Place & RestoreChoice, engine: Engine) {
  const scope = await findScope(direction, params, engine);
  const { checkout, session } = scope;
  const worktree = checkout.worktree && (await engine.sessions.worktree(checkout.worktree.id));
  const work = { undo, redo }[direction](scope, params);
  const result = await (worktree
    ? withRecount(direction, worktree, work)
    : work.finally(() => recountUnmerged(checkout, engine)));
  const isElsewhere = checkout.worktree && !session;
  return isElsewhere ? { ...result, text: `In the worktree ${checkout.root}:\n${result.text}` } : result;
}

export default subject(changeRequests, {
  'changes/list': async ({ session, turn, limit }, engine) => listChanges(await engine.session(session), turn, limit),

  'changes/turns': async ({ session }, engine) => turnStates(await engine.session(session)),

  'changes/texts': (hashes, { blobs }) => {
    const [before, after] = [hashes.before, hashes.after].map((hash) => (hash ? blobs.get(hash) : null));
    if (before === undefined || after === undefined)
      return { reason: 'This version is not stored: it is too large, or too old.' };
    const binary = [after, before].find((bytes) => bytes && isBinary(bytes));
    if (binary) return asBinary(binary);
    const [original, modified] = textsOf(before, after);
    return { original, modified };
  },

  'changes/file': async ({ path, ...params }, engine) => {
    const { bytes } = await filesOf((await checkoutOf(params, engine)).checkout).load(path, { exact: true });
    if (!bytes) return { reason: `${path} does not exist.` };
    return isBinary(bytes) ? asBinary(bytes) : { text: new TextFile(bytes).text };
  },

  'changes/revert': async ({ session: id, turn, ...wanted }, engine) => {
    const session = await engine.session(id);
    return revert(session, turn, wanted).finally(() => session.worktree?.refresh());
  },

  'changes/undo': (params, engine) => takeBack('undo', params, engine),

  'changes/redo': (params, engine) => takeBack('redo', params, engine),

  'changes/rewind': async ({ session: id, to, ...choice }, engine) => {
    const session = await engine.session(id);
    return withRecount('rewind', session.worktree, rewind(session, to, choice));
  },
});
