import { type Entry, fewOf, fileChangesOf, type Intent, isRef, type PathChange } from '../../../shared/history.ts';
import { isWithin } from '../../host/paths.ts';
import { entryIdAt } from '../../store/history-tables.ts';
import type { Found } from './differences.ts';
import { nameOf } from './paths.ts';
import type { PathVersion } from './versions.ts';

/** During a longer command, the user may have saved a file too. */
export const longMs = 2000;

/** A file that the user has saved within this time is likely to be open in their editor. */
const editingMs = 10 * 60_000;

/** When the user last saved each file. */
export type Saves = ReadonlyMap<string, number>;

/** What a command's line tells of the files that it changes. */
export interface Reach {
  /** Files and folders that it names. */
  paths: string[];
  /** It can change nothing else. */
  complete: boolean;
  /** It runs git itself. */
  git?: boolean;
  /** It edits files that it does not name one by one, as a search and replace does. */
  editsUnnamed?: boolean;
  /** Whether it removes files from this folder. Only the process that runs it has this. */
  empties?(folder: string): boolean;
}

/** A command that is running, in any process. This is its intent: the snapshot has the files as it found them. */
export interface Running {
  id: string;
  /** The process that waits for it. */
  writer: string;
  intent: Intent;
  /** The call that made this one, and waits for it. */
  parent?: string;
  reach?: Reach;
  startedAt: number;
  /** Its call has ended, and it runs on in the background. */
  job?: boolean;
  /** Nobody saw it end, so the user may have worked on since. */
  interrupted?: boolean;
}

export interface Attributed {
  body: Omit<Entry, 'id' | 'at'>;
  command?: string;
}

function mayChange({ reach }: Running, path: string): boolean {
  if (!reach?.complete) return true;
  return !isRef({ path }) && reach.paths.some((named) => isWithin(path, named) || isWithin(named, path));
}

function ownerOf(path: string, working: Running[], jobs: Running[], now: number) {
  const able = working.filter((one) => mayChange(one, path));
  const naming = able.filter(({ reach }) => reach?.complete);
  const suspects = naming.length > 0 ? naming : able;
  const owner = suspects.at(-1);
  // A commit while a server or a watcher runs is the user's.
  if (!owner && isRef({ path }))
    return { owner: jobs.findLast(({ reach }) => reach?.git), uncertain: true, others: [] };
  if (!owner) return { owner: jobs.at(-1) ?? working.at(-1), uncertain: true, others: [] };
  const isAlone = suspects.length === 1 && (naming.length > 0 || jobs.length === 0);
  const uncertain = !isAlone || owner.interrupted === true || now - owner.startedAt > longMs;
  return { owner, uncertain, others: suspects.slice(0, -1) };
}

/** During an unknown program, however quick, a file that the user is working on has changed, and its line does not name that. */
function mayBeSave({ path, before, after }: PathChange, { intent, reach }: Running, saves: Saves, now: number) {
  const isUnknown = intent.kind === 'command' && !reach?.complete && !reach?.git;
  const isRewrite = before !== null && after !== null && before !== after;
  return isUnknown && isRewrite && now - (saves.get(path) ?? 0) < editingMs && !intent.title.includes(nameOf(path));
}

const outside = { kind: 'outside', title: 'Changed outside Tenon' } as const;

/** Edits need no scan. So the first scan may find files that have changed since the history began, from nobody knows what. */
export function changedUnseen(discovered: PathVersion[], began: number): Attributed['body'] | undefined {
  const changed = discovered.filter(({ mtimeMs }) => mtimeMs > began + 1);
  const uncovered = fewOf(changed.map(({ path }) => `${path} (changed before the first checkpoint)`));
  return changed.length > 0 ? { ...outside, changes: [], uncovered } : undefined;
}

export const sameTurn = ({ source: one }: Pick<Intent, 'source'>, { source: other }: Pick<Intent, 'source'>) =>
  one?.session === other?.session && one?.turn === other?.turn;

/**
 * Gives each change to exactly one entry: that of the command which ran meanwhile, of the newest if there were several,
 * or of nobody. `running` is oldest first.
 */
export function attribute({ changes, uncovered }: Found, running: Running[], saves: Saves, now: number): Attributed[] {
  if (running.length === 0) {
    const own = changes.filter((change) => !isRef(change));
    return own.length > 0 ? [{ body: { ...outside, changes: own } }] : [];
  }
  const waits = ({ intent }: Running) => running.some(({ parent }) => parent && parent === intent.source?.call);
  const working = running.filter((one) => !one.job && !waits(one));
  const jobs = running.filter((one) => !working.includes(one));
  const shares = new Map(running.map((one) => [one, { changes: [] as PathChange[], uncovered: [] as string[] }]));
  for (const change of changes) {
    const { owner, uncertain, others } = ownerOf(change.path, working, jobs, now);
    if (!owner) continue;
    // A ref goes back only on request, and a file among build output only where there is none.
    const isAsked = !isRef(change) && !change.inClosedFolder && (uncertain || mayBeSave(change, owner, saves, now));
    shares.get(owner)?.changes.push(isAsked ? { ...change, uncertain: true } : change);
    for (const other of others) {
      if (sameTurn(other.intent, owner.intent) || fileChangesOf({ changes: [change] }).length === 0) continue;
      shares.get(other)?.uncovered.push(`${change.path} (recorded for another command that ran at the same time)`);
    }
  }
  const last = working.at(-1) ?? jobs.at(-1);
  if (last) shares.get(last)?.uncovered.push(...uncovered);

  return [...shares].flatMap(([{ id, intent, interrupted, job, startedAt }, share]) => {
    if (share.changes.length + share.uncovered.length === 0) return [];
    const notes = share.uncovered.length > 0 ? fewOf(share.uncovered) : undefined;
    const began = job ? entryIdAt(startedAt) : undefined;
    return { command: id, body: { ...intent, changes: share.changes, uncovered: notes, interrupted, began } };
  });
}
