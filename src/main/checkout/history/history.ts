import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import { type Entry, type Intent, isWork } from '../../../shared/history.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import { waitForLock } from '../../store/file-lock.ts';
import { EntryTable, SnapshotTable } from '../../store/history-tables.ts';
import { Writers } from '../../store/writers.ts';
import type { FileChange } from '../changes/change.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { attribute, changedUnseen, longMs, type Running, sameTurn } from './attribution.ts';
import { contentOf } from './contents.ts';
import type { Found } from './differences.ts';
import type { Occasion } from './listing.ts';
import { inUseMarker } from './paths.ts';
import { Snapshot, type SnapshotState } from './snapshot.ts';
import type { PathVersion } from './versions.ts';
import { carryOut, changeOf, changesMade, type PendingWrite, takesSteps, withNewFolders } from './write.ts';

/** `writeGit` moves the refs among the writes, in git's place. */
export type Write = (intent: Intent, writes: PendingWrite[], writeGit?: () => Promise<void>) => Promise<Entry>;

export interface Watched extends Pick<Running, 'intent' | 'parent' | 'reach'> {
  /** Hears of each entry that is recorded for it. */
  onEntry?(entry: Entry): void;
}

export interface Watch {
  /** The files as the command finds them. */
  readonly files: ReadonlyMap<string, PathVersion>;
  /** Records what has changed. With `job`, it goes on recording until that settles. */
  end(job?: Promise<unknown>): Promise<void>;
}

interface RecordOptions extends Occasion {
  named?: string[];
  signal?: AbortSignal;
  /** Runs in the transaction that records the changes. */
  after?(): void;
}

/** More changes at once are a pull or a program's work, not saves from an editor. */
const mostSavedAtOnce = 5;

const damaged = 'The store of checkpoints was damaged. What could be read has been recovered, and work can go on.';

/**
 * A checkout's one history, which every session and process shares. Tenon's own writes store their intent first.
 * A command's intent is the snapshot and its row in `running`; what changes while none runs is the user's.
 * All of it happens under one lock, so an intent that is still open when the lock is taken was cut off.
 */
export class History {
  readonly table: EntryTable;
  private readonly snapshots: SnapshotTable<SnapshotState, PathVersion, Running>;
  private readonly snapshot: Snapshot;
  private readonly writers: Writers;
  private readonly inOrder = oneAtATime();
  /** This process's commands, each with the last entry that it has heard of. */
  private readonly watched = new Map<string, Pick<Watched, 'onEntry'> & { heard: string }>();
  private readonly jobs = new Set<Promise<unknown>>();
  private readonly saves = new Map<string, number>();
  private caughtUpAt = -Infinity;
  private isMarked = false;
  private warming?: AbortController;
  /** The work for which the files were last scanned, and whether they have been since the lock was taken. */
  private scannedFor?: Intent;
  private isScanned = false;

  constructor(private readonly checkout: Checkout) {
    const { blobs, dataFolder } = checkout;
    this.table = new EntryTable(blobs, basename(dataFolder));
    this.snapshots = new SnapshotTable(blobs, basename(dataFolder));
    this.snapshot = new Snapshot(checkout, this.snapshots);
    this.writers = new Writers(blobs.home);
    checkout.onClose(() => this.close());
  }

  /** Oldest first. */
  entries(): readonly Entry[] {
    return this.table.all();
  }

  /** Writes all of the changes or none, and only if each file still has its `before`. */
  write(intent: Intent, changes: FileChange[]): Promise<Entry> {
    const writes = changes.map(({ path, before, after, beforeMode, afterMode, movedFrom }) => ({
      ...{ path, movedFrom },
      ...{ from: contentOf(before, beforeMode), to: contentOf(after, afterMode) },
    }));
    return this.locked(() => this.apply(intent, writes));
  }

  /** For work that reads the history and then writes. What running commands have changed is recorded first, or with `scan` all. */
  exclusively<Result>(work: (write: Write) => Promise<Result>, scan = false): Promise<Result> {
    return this.locked(async () => {
      const running = this.running();
      if (scan || running.length > 0) await this.record(running);
      return work((...written) => this.apply(...written));
    });
  }

  /** Records what has changed since the last scan. */
  checkpoint(signal?: AbortSignal): Promise<void> {
    return this.locked(() => this.record(this.running(), { signal }), signal);
  }

  /** A checkpoint that leaves less for the next command's to do. A use of the history that needs less cuts it off. */
  warmUp(signal: AbortSignal): Promise<void> {
    const warming = new AbortController();
    const checkpoint = this.checkpoint(AbortSignal.any([signal, warming.signal]));
    this.warming = warming;
    return checkpoint;
  }

  /** Every path as the last scan saw it. With `scan`, what has changed since is recorded first. */
  versions({ scan, signal }: { scan: boolean; signal?: AbortSignal }): Promise<PathVersion[]> {
    // A scan needs all that a warm-up is reading.
    if (scan) this.warming = undefined;
    return this.locked(async () => {
      if (scan) await this.record(this.running(), { signal });
      return [...this.snapshot.versions.values()];
    }, signal);
  }

  /** Completes what a kill has cut off. With `jobs`, also records what those have changed, unless that was just done. */
  catchUp({ jobs = false } = {}): Promise<void> {
    return this.locked(async () => {
      if (!jobs || this.jobs.size === 0 || performance.now() - this.caughtUpAt < 5000) return;
      await this.record(this.running());
      this.caughtUpAt = performance.now();
    });
  }

  /** Call it before a command starts. Rejects if what the command changes could not be recorded. */
  watch({ onEntry, ...command }: Watched, signal?: AbortSignal): Promise<Watch> {
    const { recoveries } = this.checkout.blobs;
    // The command needs all that a warm-up is reading.
    this.warming = undefined;
    return this.locked(async () => {
      const [running, began] = [this.running(), performance.now()];
      const options = { named: command.reach?.paths, empties: command.reach?.empties, signal };
      await this.record(running, options);
      // Reading a project for the first time can take so long that the user has worked on meanwhile.
      if (performance.now() - began > longMs / 2) await this.record(running, options);
      if (this.checkout.blobs.recoveries > recoveries) throw new Error(damaged);
      this.scannedFor = command.intent;
      const own = { ...command, id: randomUUID(), writer: this.writers.self, startedAt: Date.now() };
      this.checkout.blobs.together(() => {
        this.snapshots.touch();
        this.snapshots.putRunning(own);
      });
      this.watched.set(own.id, { onEntry, heard: this.table.lastId });
      return { files: this.snapshot.versions, end: (job?: Promise<unknown>) => this.end(own, job) };
    }, signal);
  }

  /** Runs a program for the user, and records what it changes as their entry. */
  async during<Result>(intent: Intent, work: () => Promise<Result>, onEntry?: Watched['onEntry']): Promise<Result> {
    const watch = await this.watch({ intent, onEntry });
    return work().finally(() => watch.end());
  }

  private async end(own: Running, job?: Promise<unknown>): Promise<void> {
    const ending = this.locked(async () => {
      const running = this.running();
      if (!running.some(({ id }) => id === own.id)) throw new Error(damaged);
      const after = () =>
        job ? this.snapshots.putRunning({ ...own, job: true }) : this.snapshots.removeRunning(own.id);
      await this.record(running, { after, isAfterCommand: true });
    });
    // A row that is left behind counts as interrupted, so the next scan that works still records the changes.
    await ending.catch((error) => {
      this.watched.delete(own.id);
      throw error;
    });
    if (!job) return void this.watched.delete(own.id);
    const last = job
      .then(() => this.end(own))
      .catch(() => {})
      .finally(() => this.jobs.delete(last));
    this.jobs.add(last);
  }

  private running(): Running[] {
    const isAlive = ({ id, writer }: Running) => this.watched.has(id) || this.writers.runsElsewhere(writer);
    return this.snapshots.running().map((one) => (isAlive(one) ? one : { ...one, interrupted: true }));
  }

  private locked<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    this.warming?.abort();
    return this.inOrder(async () => {
      const lock = await waitForLock(join(this.checkout.dataFolder, 'history.lock'), signal);
      try {
        if (!this.isMarked) writeFileSync(inUseMarker(this.checkout), '');
        this.isMarked = true;
        this.isScanned = false;
        this.checkout.blobs.file.heal();
        await this.completeInterrupted();
        return await work();
      } finally {
        lock.close();
      }
    }, signal);
  }

  private async completeInterrupted(): Promise<void> {
    for (const entry of this.table.open()) {
      const changes = await changesMade(this.checkout, entry.changes, true);
      this.complete({ ...entry, changes, interrupted: true });
    }
    const running = this.running();
    if (running.some(({ interrupted }) => interrupted)) await this.record(running);
  }

  /** Scans, and gives what has changed to the commands that are `running`. */
  private async record(running: Running[], options: RecordOptions = {}) {
    const named = [...running.flatMap(({ reach }) => reach?.paths ?? []), ...(options.named ?? [])];
    const now = Date.now();
    const isAfterEdits = running.some(({ reach }) => reach?.editsUnnamed);
    const scan = await this.snapshot.scan(named, options.signal, { ...options, isAfterEdits });
    options.signal?.throwIfAborted();
    const added = this.checkout.blobs.together(() => {
      scan.commit();
      for (const { id, interrupted } of running) if (interrupted) this.snapshots.removeRunning(id);
      options.after?.();
      const first = scan.discovered.length > 0 ? this.entries()[0] : undefined;
      const unseen = first && changedUnseen(scan.discovered, first.at);
      if (unseen) this.table.add(unseen);
      return this.add(scan, running, now) || unseen !== undefined;
    });
    this.isScanned = true;
    this.announce(added);
  }

  private add(found: Found, running: Running[], now: number): boolean {
    const entries = attribute(found, running, this.saves, now);
    const saved = running.length === 0 && found.changes.length <= mostSavedAtOnce ? found.changes : [];
    for (const { path } of saved) this.saves.set(path, this.snapshots.row(path)?.mtimeMs || now);
    for (const { body, command } of entries) this.table.add(body, { command });
    this.checkout.blobs.keepAll(found.changes.flatMap(({ before }) => before ?? []));
    return entries.length > 0;
  }

  /**
   * What the user changed earlier must come before a write's entry, or a restore to that entry would take it back.
   * A turn scans once for this, and no write waits for the first reading of a whole project.
   */
  private async recordEarlierChanges(intent: Intent): Promise<void> {
    const isCovered = this.isScanned || (isWork(intent) && this.scannedFor && sameTurn(this.scannedFor, intent));
    this.scannedFor = intent;
    // The write stores all that it needs itself, so it does not depend on the scan.
    if (!isCovered && this.snapshot.isComplete) await this.record(this.running()).catch(() => {});
  }

  private async apply(intent: Intent, wanted: PendingWrite[], writeGit?: () => Promise<void>): Promise<Entry> {
    await this.recordEarlierChanges(intent);
    const { checkout } = this;
    const { blobs } = checkout;
    const writes = await withNewFolders(checkout, wanted);
    const changes = writes.map(changeOf);
    const entry = blobs.together(() => {
      for (const { from, to } of writes) for (const { bytes } of [from, to]) if (bytes) blobs.put(bytes);
      const earlier = this.snapshot.changesBefore(changes);
      if (earlier.length > 0) this.snapshot.assume(earlier);
      this.add({ changes: earlier, uncovered: [] }, this.running(), Date.now());
      return this.table.add({ ...intent, changes }, { open: true });
    });
    try {
      await carryOut(checkout, writes, writeGit);
    } catch (error) {
      // If even looking fails, the entry stays open, and the next use of the history completes it.
      const made = await changesMade(checkout, changes, false).catch(() => undefined);
      const isPartial = made?.some(({ before, after }) => before !== after);
      if (made) this.complete({ ...entry, changes: isPartial ? made : [] }, !isPartial);
      throw isPartial
        ? new Error(`${messageOf(error).replace(/ Nothing was changed\.$/, '')} The history has what was written.`)
        : error;
    }
    return this.complete(
      takesSteps(writes) ? { ...entry, changes: await changesMade(checkout, changes, false) } : entry,
    );
  }

  private complete(entry: Entry, isVoid = entry.interrupted && entry.changes.length === 0): Entry {
    this.checkout.blobs.together(() => {
      if (isVoid) this.table.remove(entry.id);
      else this.table.complete(entry);
      this.snapshot.assume(entry.changes);
    });
    this.announce(!isVoid);
    return entry;
  }

  /** Another process may have recorded an entry for one of our commands, so they are looked up. */
  private announce(hasGrown: boolean): void {
    for (const [command, watched] of this.watched) {
      for (const entry of this.table.madeBy(command, watched.heard)) {
        watched.heard = entry.id;
        watched.onEntry?.(entry);
      }
    }
    if (hasGrown) this.checkout.notify('history/changed', { workspace: this.checkout.id });
  }

  private async close(): Promise<void> {
    this.warming?.abort();
    await Promise.all(this.jobs);
    await this.inOrder(async () => {
      if (this.isMarked && this.watched.size === 0) rmSync(inUseMarker(this.checkout), { force: true });
      this.writers.close();
    });
  }
}

export const historyOf = perCheckout((checkout) => new History(checkout));
