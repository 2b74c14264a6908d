import { posix } from 'node:path';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { revealed } from '../../shared/escape.ts';
import { fewOf } from '../../shared/history.ts';
import { isLocal } from '../../shared/presets.ts';
import { scratchCopiesOf } from '../checkout/copy/scratch-copy.ts';
import { commitToBranch, committableFiles } from '../checkout/worktree/branch.ts';
import { changedIgnoredFiles, ignoredOnlyInWorktree } from '../checkout/worktree/files.ts';
import { uncommittedOnlyInWorktree } from '../checkout/worktree/uncommitted.ts';
import { resolveModel } from '../models/server.ts';
import { type Worktree, worktreePlace } from '../project/worktree.ts';
import { foldersOf } from '../store/worktrees.ts';
import type { OtherSessions, Session } from './session.ts';

export function requireIdle(sessions: OtherSessions, worktree: string): void {
  const busy = sessions.inWorktree(worktree).find(({ status }) => status !== 'idle');
  if (busy) throw new Error(`"${busy.title}" is still running in this worktree. Stop it first, or wait for it.`);
}

/** Says where a session works. Nothing is made on disk until its first turn. */
export async function chooseWorktree(session: Session, wanted: boolean, planned?: (string | null)[]): Promise<void> {
  const { project, settings, log } = session;
  const { store } = log;
  for (const model of planned ?? []) {
    try {
      if (model && !isLocal(model)) resolveModel(model, settings, project.config.env);
    } catch (error) {
      throw new UsageError(messageOf(error));
    }
  }
  const place = wanted || planned ? await worktreePlace(project.main) : undefined;
  store.together(() => {
    if (session.status !== 'idle' || store.events.hasType(session.id, 'turn_started'))
      throw new UsageError('A session stays where it began. Start a new one to work somewhere else.');
    const { worktree: before } = store.sessions.get(session.id);
    const chosen = place && store.worktrees.create(project.id, place).id;
    store.sessions.setWorktree(session.id, chosen ?? null);
    if (chosen) store.worktrees.update(chosen, { planned });
    const isUnused = before && !store.worktrees.find(before)?.branch && !store.sessions.inWorktree(before)[0];
    if (isUnused) store.worktrees.delete(before);
  });
  await session.others.get(session.id);
}

/** The paths whose changes exist only in the worktree, and with `keep` would not go into a commit either. */
async function workAtRisk(worktree: Worktree, keep: boolean): Promise<string[]> {
  if (!(await worktree.exists())) return [];
  const { main } = worktree.project;
  const { row, files, leftOut } = await worktree.plan();
  const changed = [
    ...files.flatMap((file) => (!keep || file.worktree.hash ? file.source : [])),
    ...leftOut.map(({ path }) => path),
  ];
  const inherited = (await uncommittedOnlyInWorktree(main, row)).filter((path) => !changed.includes(path));
  const kept = new Set(keep ? await committableFiles({ host: main.host, root: foldersOf(row).top }) : []);
  const isUnkept = (path: string) => !kept.has(posix.join(row.place.prefix, path));
  const ignored = await changedIgnoredFiles(main, worktree.checkout, row);
  const onlyCopies = (await ignoredOnlyInWorktree(main, row)).filter((path) => !ignored.includes(path));
  return [
    ...changed.filter(isUnkept),
    ...inherited.filter(isUnkept).map((path) => `${path} (your uncommitted work, which the project no longer has)`),
    ...ignored,
    ...onlyCopies.map((path) => `${path} (ignored, and the project no longer has it)`),
  ];
}

export async function removeWorktree(
  worktree: Worktree,
  sessions: OtherSessions,
  { keep = false, discard = false } = {},
): Promise<{ done: boolean; lost: string[]; text: string }> {
  const result = await worktree.locked(async () => {
    requireIdle(sessions, worktree.id);
    const unknown = (error: unknown) => [`any of its files (${messageOf(error).replace(/\.$/, '')})`];
    const lost = discard ? [] : await workAtRisk(worktree, keep).catch(unknown);
    if (lost.length > 0) {
      const which = keep ? 'cannot be committed' : 'are not merged';
      const text = `Nothing was removed, because the changes to these ${which}: ${revealed(fewOf(lost, 10).join(', '))}`;
      return { done: false, lost, text };
    }
    const { row, project } = worktree;
    if (keep && row.branch && (await worktree.exists())) {
      const message = sessions.inWorktree(row.id).at(-1)?.title ?? `Work on ${row.branch}`;
      await commitToBranch(project.main, foldersOf(row).top, row.branch, message);
      worktree.update({ start: undefined });
    }
    const branches = (await worktree.clear()).join(' and the branch ');
    return {
      done: true,
      lost,
      text: `The worktree is removed.${branches && ` Its commits are on the branch ${branches}.`}`,
    };
  });
  if (result.done && !sessions.inWorktree(worktree.id)[0]) await worktree.forget();
  return result;
}

/** In bytes, and 0 if it was deleted by hand. Where files share their blocks with the project's, less of the disk is used. */
export async function worktreeSize({ row, project, checkout }: Worktree): Promise<number> {
  const [top] = await project.main.host.read([{ path: foldersOf(row).top, length: 0 }]);
  if (!top?.stat) return 0;
  let bytes = 0;
  for (const folder of [foldersOf(row).own, ...(await scratchCopiesOf(checkout).folders())])
    for (const { kind, size } of await project.main.host.scan(folder)) if (kind === 'file') bytes += size;
  return bytes;
}
