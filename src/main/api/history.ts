import { posix } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import {
  describeRef,
  type Entry,
  type EntrySummary,
  fewOf,
  fileChangesOf,
  folderHash,
  isChanged,
  isRef,
  isWork,
  type PathChange,
  uncoveredOf,
} from '../../shared/history.ts';
import { historyRequests } from '../../shared/protocol/history.ts';
import { drawnFiles } from '../../shared/wording.ts';
import { describeChange } from '../checkout/changes/diff.ts';
import { filesOf } from '../checkout/files/files.ts';
import { rowOf } from '../checkout/history/net.ts';
import { entryWithId, restoreAsOf, undoEntry } from '../checkout/history/restore.ts';
import { pace } from '../concurrency/timing.ts';
import type { Engine } from '../engine/engine.ts';
import { completeHistory } from '../session/changes.ts';
import { restorationOf } from '../session/undo-messages.ts';
import { type CheckoutParams, checkoutOf, recountUnmerged, subject } from './subject.ts';

async function open(params: CheckoutParams, engine: Engine) {
  const { checkout } = await checkoutOf(params, engine);
  const history = await completeHistory(checkout, engine.store);
  const entry = (id: string) => entryWithId([history.table.get(id.trim().toLowerCase()) ?? []].flat(), id);
  return { checkout, history, entry };
}

function summarizer({ store }: Engine, workspace: string): (entry: Entry) => EntrySummary {
  const titles = new Map(store.sessions.list(workspace).map(({ id, title }) => [id, title || 'A session']));
  return (entry) => {
    const { id, at, kind, title, interrupted, source } = entry;
    const paths = drawnFiles(fileChangesOf(entry)).map(({ path }) => path);
    const session = titles.get(source?.session ?? '') ?? 'A deleted session';
    return {
      ...{ id, at, kind, title, interrupted, session: source?.session, turn: source?.turn || undefined },
      author: isWork(entry) ? session : kind === 'outside' ? 'You or another program' : 'You',
      fileCount: paths.length,
      paths: paths.slice(0, 3),
      uncovered: fewOf(uncoveredOf(entry)),
    };
  };
}

/** Each file with the version that it came from, which for a move is at its old place. */
function filesIn(entry: Entry) {
  const files = fileChangesOf(entry);
  const earlier = new Map(files.map(({ path, before }) => [path, before]));
  return drawnFiles(files).map((file) => ({ ...file, before: earlier.get(file.movedFrom ?? file.path) ?? null }));
}

function describeOther(change: PathChange): string[] {
  const { path, before, after, afterMode = 0 } = change;
  if (!isChanged(change)) return [];
  if (isRef(change)) return [describeRef(change)];
  if (before === after) return [`${path}: mode ${(afterMode & 0o7777).toString(8)}`];
  return before === folderHash || after === folderHash
    ? [`${after === folderHash ? 'Created' : 'Removed'} the folder ${path}`]
    : [];
}

export default subject(historyRequests, {
  'history/list': async ({ before, limit, ...params }, engine) => {
    const { checkout, history } = await open(params, engine);
    const entries = history.table.page(before, limit + 1);
    return { entries: entries.slice(0, limit).map(summarizer(engine, checkout.id)), more: entries.length > limit };
  },

  'history/show': async (params, engine) => {
    const { checkout, entry: find } = await open(params, engine);
    const entry = find(params.entry);
    const yieldIfDue = pace();
    const files = [];
    for (const { path, before, after, movedFrom, uncertain } of filesIn(entry)) {
      await yieldIfDue();
      files.push({ ...rowOf(path, { hash: before }, { hash: after }, checkout), movedFrom, uncertain });
    }
    return { ...summarizer(engine, checkout.id)(entry), files, others: fewOf(entry.changes.flatMap(describeOther)) };
  },

  'history/diff': async ({ path, ...params }, engine) => {
    const { checkout, entry } = await open(params, engine);
    const file = filesIn(entry(params.entry)).find((each) => each.path === path);
    if (!file) throw new UsageError(`That entry did not change ${path}.`);
    const [before, after] = [file.before, file.after].map((hash) => (hash ? checkout.blobs.get(hash) : null));
    if (before === undefined || after === undefined) return null;
    return describeChange({ path, before, after, movedFrom: file.movedFrom }, [], checkout.blobs);
  },

  'history/undo': async ({ answer, refs, ...params }, engine) => {
    const { checkout } = await open(params, engine);
    const restored = await undoEntry(checkout, params.entry, { answer, refs });
    await recountUnmerged(checkout, engine);
    return restorationOf('restore', restored);
  },

  'history/restore': async ({ entry, side, path: given = '.', answer, refs, ...params }, engine) => {
    const { checkout } = await open(params, engine);
    const path = filesOf(checkout).relative(posix.resolve(checkout.root, given));
    if (!path) throw new UsageError(`${given} is outside the project.`);
    const restored = await restoreAsOf(checkout, { entry, side, path }, { answer, refs });
    await recountUnmerged(checkout, engine);
    return restorationOf('restore', restored);
  },
});
