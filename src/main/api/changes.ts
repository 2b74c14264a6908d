import type { RestoreAnswer } from '../../shared/changes.ts';
import { UsageError } from '../../shared/errors.ts';
import { type SessionEvent, writeTypes } from '../../shared/events.ts';
import { formatSize } from '../../shared/format.ts';
import { changeRequests } from '../../shared/protocol/changes.ts';
import { type Direction, nextTurn } from '../../shared/undo.ts';
import { textsOf } from '../checkout/changes/diff.ts';
import { isBinary } from '../checkout/files/encoding.ts';
import { filesOf } from '../checkout/files/files.ts';
import { TextFile } from '../checkout/files/text-file.ts';
import type { Engine } from '../engine/engine.ts';
import { listChanges, revert, rewind, undoOrRedo } from '../session/undo.ts';
import { subject } from './subject.ts';

interface WhichTurn {
  workspace?: string;
  session?: string;
  turn?: number;
  answer?: RestoreAnswer;
}

function asBinary(bytes: Buffer) {
  return { reason: `It is a binary file of ${formatSize(bytes.length)}.` };
}

async function logsOf(
  { workspace, session }: WhichTurn,
  engine: Pick<Engine, 'session' | 'checkout' | 'store'>,
): Promise<Map<string, readonly SessionEvent[]>> {
  if (session) return new Map([[session, (await engine.session(session)).events]]);
  if (!workspace) throw new UsageError('Name a session or a workspace.');
  const logs = new Map<string, SessionEvent[]>();
  const { id } = await engine.checkout(workspace);
  for (const { session, event } of engine.store.events.ofTypes(id, [...writeTypes, 'rewound'])) {
    if (!logs.get(session)?.push(event)) logs.set(session, [event]);
  }
  return logs;
}

async function step(direction: Direction, which: WhichTurn, engine: Pick<Engine, 'session' | 'checkout' | 'store'>) {
  const { session, turn, answer } = which;
  if (turn !== undefined) {
    if (!session) throw new UsageError('A turn is known only within its session. Name that too.');
    return undoOrRedo(await engine.session(session), direction, turn, answer);
  }
  const candidates = [...(await logsOf(which, engine))].flatMap(([id, events]) => {
    const next = nextTurn(events, direction);
    return next ? { id, ...next } : [];
  });
  const latest = candidates.sort((a, b) => a.at - b.at).at(-1);
  if (!latest) throw new Error(`There is nothing to ${direction} in this ${session ? 'session' : 'project'}.`);
  return undoOrRedo(await engine.session(latest.id), direction, latest.turn, answer);
}

export default subject(changeRequests, {
  'changes/list': async ({ session, turn }, engine) => listChanges(await engine.session(session), turn),

  'changes/texts': (hashes, { blobs }) => {
    const [before, after] = [hashes.before, hashes.after].map((hash) => (hash ? blobs.get(hash) : null));
    if (before === undefined || after === undefined) return { reason: 'This version is no longer stored.' };
    const binary = [after, before].find((bytes) => bytes && isBinary(bytes));
    if (binary) return asBinary(binary);
    const [original, modified] = textsOf(before, after);
    return { original, modified };
  },

  'changes/file': async ({ workspace, path }, engine) => {
    const { bytes } = await filesOf(await engine.checkout(workspace)).load(path, { exact: true });
    if (!bytes) return { reason: `${path} does not exist.` };
    return isBinary(bytes) ? asBinary(bytes) : { text: new TextFile(bytes).text };
  },

  'changes/revert': async ({ session, turn, ...wanted }, engine) => revert(await engine.session(session), turn, wanted),

  'changes/undo': (which, engine) => step('undo', which, engine),

  'changes/redo': (which, engine) => step('redo', which, engine),

  'changes/rewind': async ({ session, to, answer }, engine) => rewind(await engine.session(session), to, answer),
});
