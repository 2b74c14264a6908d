import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { oneAtATime } from '../../shared/queue.ts';
import { type Checkout, perCheckout } from '../checkout/checkout.ts';
import { copyFolder } from '../checkout/copy/copy-folder.ts';
import { scratchCopiesOf } from '../checkout/copy/scratch-copy.ts';
import { transferOn } from '../checkout/copy/transfer.ts';
import { findGit, prefixOf } from '../checkout/git/git.ts';
import { plainGit } from '../checkout/git/plain-git.ts';
import { findRepository } from '../checkout/git/repository.ts';
import { completeAfterKill } from '../checkout/history/after-kill.ts';
import {
  addWorktree,
  commitOf,
  fillIndex,
  forgetWorktree,
  keepDetachedCommits,
  nameBranch,
  repairWorktree,
} from '../checkout/worktree/branch.ts';
import { copySources, markCopied, readIgnoredList } from '../checkout/worktree/files.ts';
import { type MergePlan, planMerge } from '../checkout/worktree/merge.ts';
import { noteUncommitted } from '../checkout/worktree/uncommitted.ts';
import { isWithin } from '../host/paths.ts';
import { waitForLock } from '../store/file-lock.ts';
import { foldersOf, type WorktreePlace, type WorktreeRow, type WorktreeTable } from '../store/worktrees.ts';
import type { Project } from './project.ts';

/** The working tree and the commit that a worktree would start from. Rejects with the reason if there can be none. */
async function startOf(main: Checkout): Promise<{ top: string; commit: string }> {
  const top = (await findRepository(main.host, main.root))?.top;
  const refuse = (cause: string, remedy: string) =>
    new UsageError(`A worktree needs ${cause}. ${remedy}, or work without one.`);
  if (!top) throw refuse(`a git repository, and ${main.root} is not in one`, 'Run "git init" and commit');
  await findGit(main);
  const commit = await commitOf(main, 'HEAD');
  // Git's own message is better if it cannot use the repository at all.
  if (!commit) await plainGit(main, ['rev-parse', '--git-dir']);
  if (!commit) throw refuse('a commit to start from, and this repository has no commit yet', 'Commit once');
  const isIgnored = () =>
    plainGit(main, ['check-ignore', '--quiet', main.root]).then(
      () => true,
      () => false,
    );
  if (top !== main.root && (await isIgnored()))
    throw refuse(
      `files that git knows, and the repository in ${top} ignores this folder`,
      'Run "git init" here and commit',
    );
  return { top, commit };
}

/** Where this project's worktrees go. */
export async function worktreePlace(main: Checkout): Promise<WorktreePlace> {
  const { host } = main;
  const { top } = await startOf(main);
  const path = posix.join(host.machine.tenonHome, 'worktrees');
  const parent = (await host.read([{ path, length: 0 }]))[0]?.realPath ?? path;
  if (isWithin(parent, top))
    throw new UsageError(
      `Worktrees are kept in ${parent}, which is inside this repository. Set TENON_HOME to a folder outside it.`,
    );
  return { parent, name: posix.basename(top), prefix: prefixOf(main, top) };
}

/** One copy at a time, so that the first worktree is ready as early as it can be. */
const copyQueueOf = perCheckout(oneAtATime);

/** The first request should have the processor and the disk to itself. */
const headStartMs = 250;

/** A checkout of a project on a branch of its own. Its folder is made when a turn first needs it. */
export class Worktree {
  private opened?: { checkout: Checkout; closing: AbortSignal };
  private copying?: Promise<void>;
  private settingUp?: Promise<void>;

  constructor(
    readonly id: string,
    readonly project: Project,
    private readonly table: WorktreeTable,
  ) {}

  get row(): WorktreeRow {
    return this.table.get(this.id);
  }

  get checkout(): Checkout {
    return this.open().checkout;
  }

  update(changes: Partial<WorktreeRow>): void {
    this.table.update(this.id, changes);
  }

  /** Keeps other sessions and processes from making, merging or removing it meanwhile. */
  async locked<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const lock = await waitForLock(join(this.checkout.dataFolder, 'worktree.lock'), signal);
    return work().finally(() => lock.close());
  }

  /** False also for one that was deleted by hand. */
  async exists(): Promise<boolean> {
    const { row, project } = this;
    if (row.state !== 'present') return false;
    const { top } = foldersOf(row);
    const [found] = await project.main.host.read([{ path: top, length: 0 }]);
    if (found?.error) throw new Error(`The worktree ${top} cannot be read (${found.error}).`);
    if (found?.stat) await repairWorktree(project.main, top);
    return found?.stat !== undefined;
  }

  /** Makes it from the project's files, unless it exists. If it did, returns the state that it was in, and the branch that was left. */
  ensure(request: string, signal: AbortSignal): Promise<Pick<WorktreeRow, 'state' | 'branch'> | undefined> {
    return this.locked(async () => {
      if (await this.exists()) return undefined;
      const { main } = this.project;
      const { state } = this.row;
      const { top: from, commit } = await startOf(main);
      await this.clear();
      const { row } = this;
      const { top } = foldersOf(row);
      const branch = await nameBranch(main, this.id, request);
      // Stored first, so that what a kill leaves behind is cleared by the next try.
      this.update({ branch, start: commit });
      try {
        await addWorktree(main, top, branch, commit);
        await copySources(main, from, row, signal, () => fillIndex(main, top).then(() => noteUncommitted(main, row)));
      } catch (error) {
        await this.clear().catch(() => {});
        throw new Error(`The worktree could not be made. ${messageOf(error)}`);
      }
      this.update({ state: 'present', merged: false, planned: undefined });
      return { state, branch: row.branch };
    }, signal);
  }

  /** Deletes its folder, whatever is in it, and returns the branches that have its commits. Call it under the lock. */
  async clear(): Promise<string[]> {
    const { row, project, checkout } = this;
    const state = row.state === 'new' ? 'new' : 'removed';
    if (state === 'new' && !row.branch) return this.close().then(() => []);
    const { top } = foldersOf(row);
    const detached = row.branch && (await keepDetachedCommits(project.main, top, row.branch));
    this.update({ state, copied: false, setUp: false, unmerged: 0, merges: [] });
    await this.close();
    await transferOn(project.main.host).remove(row.place.parent, [this.id], new AbortController().signal);
    await scratchCopiesOf(checkout).remove();
    const stays = row.branch && (await forgetWorktree(project.main, top, row.branch, row.start));
    const branches = [...new Set([stays && row.branch, detached])].flatMap((name) => name || []);
    this.update({ branch: branches[0] });
    return branches;
  }

  /** For one that has no folder and no session any more. */
  async forget(): Promise<void> {
    const { dataFolder } = this.checkout;
    await this.close();
    this.table.delete(this.id);
    worktreesOf(this.project.main).delete(this.id);
    await rm(dataFolder, { recursive: true, force: true });
  }

  /** Resolves once the ignored files are there, and starts their copy if that is still to do. Absent if they are. */
  copied(): Promise<void> | undefined {
    const { state, copied } = this.row;
    if (this.copying || copied || state !== 'present') return this.copying;
    this.copying = this.copy().finally(() => {
      this.copying = undefined;
    });
    this.copying.catch(() => {});
    return this.copying;
  }

  /** Runs `setUp`, which includes the wait for the copy. Commands wait for it. */
  prepare(setUp: () => Promise<void>): Promise<void> {
    this.settingUp ??= setUp().finally(() => {
      this.settingUp = undefined;
    });
    return this.settingUp;
  }

  /** What a merge would write now. The stored counts follow it. */
  async plan(): Promise<MergePlan> {
    const exists = await this.exists();
    const { row } = this;
    if (row.state === 'new') throw new UsageError('This session has not begun, so it has nothing to merge.');
    if (!exists) {
      const gone =
        row.state === 'present'
          ? `The worktree ${foldersOf(row).top} has been deleted`
          : 'This worktree has been removed';
      if (row.state === 'present') this.update({ unmerged: 0 });
      throw new Error(
        `${gone}, so there is nothing to merge.${row.branch ? ` What was committed is on the branch ${row.branch}.` : ''}`,
      );
    }
    const plan = await planMerge(row, { project: this.project.main, worktree: this.checkout });
    // It may have been removed meanwhile.
    if (this.row.state === 'present') this.update({ unmerged: plan.files.length, merged: plan.merged.size > 0 });
    return plan;
  }

  /** Counts the unmerged files again. It never rejects, as whatever needs them next reports the cause. */
  refresh(): Promise<MergePlan | undefined> {
    return this.plan().catch(() => undefined);
  }

  private open() {
    if (this.opened) return this.opened;
    const { id, row, project } = this;
    const { root, top, data } = foldersOf(row);
    const checkout = project.addCheckout(root, {
      ...{ id, top, data, mainRoot: project.main.root },
      preparing: () => this.settingUp ?? this.copied(),
      lateFiles: async () => (await readIgnoredList(project.main, row)).later,
    });
    const closing = new AbortController();
    checkout.onClose(async () => {
      closing.abort(new Error('The worktree was closed.'));
      await this.copying;
    });
    this.opened = { checkout, closing: closing.signal };
    void completeAfterKill(checkout);
    return this.opened;
  }

  /** Ends its jobs, language servers and terminal. The next use gets new ones. */
  private async close(): Promise<void> {
    const { opened } = this;
    if (opened) await this.project.closeCheckout(opened.checkout);
    this.opened = undefined;
  }

  /** Nothing else writes to these paths until it is done, so after a kill it can start again from the beginning. */
  private async copy(): Promise<void> {
    const { main } = this.project;
    const { checkout, closing: signal } = this.open();
    const lock = await waitForLock(join(checkout.dataFolder, 'worktree-copy.lock'), signal);
    try {
      const { row } = this;
      if (row.copied) return;
      const [{ later: only }, repository] = await Promise.all([
        readIgnoredList(main, row),
        findRepository(main.host, main.root),
      ]);
      const copy = () => copyFolder(main.host, repository?.top ?? main.root, foldersOf(row).top, { signal, only });
      if (only.length > 0) await sleep(headStartMs).then(() => copyQueueOf(main)(copy, signal));
      await markCopied(main, row);
    } catch (error) {
      if (signal.aborted || (main.host.link && main.host.link.status().state !== 'connected')) throw error;
      const text = `Not all ignored files were copied to the worktree, so its dependencies may need an install. ${messageOf(error)}`;
      main.notify('workspaces/notice', { workspace: main.id, level: 'warning', text });
    } finally {
      lock.close();
    }
    this.update({ copied: true });
  }
}

const worktreesOf = perCheckout(() => new Map<string, Worktree>());

/** One object for each worktree of an open project. */
export function openWorktree(project: Project, table: WorktreeTable, id: string): Worktree {
  const known = worktreesOf(project.main);
  const worktree = known.get(id) ?? new Worktree(id, project, table);
  known.set(id, worktree);
  return worktree;
}
