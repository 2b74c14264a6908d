import type { Checkpoint } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/errors.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import { hashOrNull } from '../../store/hash.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { Unwatchable } from './scan.ts';
import { Snapshot } from './snapshot.ts';
import { checkpointOf, type Difference } from './versions.ts';

/** During a longer interval, the user may have saved a file too. */
const longMs = 2000;

/** Something that runs and may change files. */
export interface Actor {
  call: string;
  /** The call that made this one, and waits for it. */
  parent?: string;
  record(checkpoint: Checkpoint): void;
}

export interface Watch {
  /** Records what has changed. With `job`, it goes on recording until that settles. */
  end(job?: Promise<unknown>): Promise<void>;
}

/**
 * Divides time into intervals, at the start and the end of each command, and records what changed
 * in an interval for whatever ran in it. What changes while nothing runs is the user's.
 */
class Checkpoints {
  private readonly snapshot: Snapshot;
  private readonly running = new Set<Actor>();
  private readonly jobs = new Map<Actor, Promise<unknown>>();
  /** What the file tools and undo wrote in this interval. They keep their own record. */
  private written = new Map<string, string | null>();
  private intervalStart?: number;
  private unwatchable?: Unwatchable;
  private readonly inOrder = oneAtATime();

  constructor(private readonly checkout: Checkout) {
    this.snapshot = new Snapshot(checkout);
    filesOf(checkout).onWrite((changes) => {
      for (const { path, after } of changes) this.written.set(path, hashOrNull(after));
    });
    checkout.onClose(async () => {
      await Promise.all(this.jobs.values());
      await this.inOrder(() => this.snapshot.save());
    });
  }

  watch(actor: Actor, signal: AbortSignal): Promise<Watch> {
    return this.inOrder(async () => {
      await this.endInterval(signal);
      // Reading a project for the first time can take so long that the user has worked on meanwhile.
      const wasSlow = performance.now() - (this.intervalStart ?? Infinity) > longMs / 2;
      if (wasSlow && !signal.aborted) await this.endInterval(signal);
      signal.throwIfAborted();
      this.running.add(actor);
      return { end: (job) => this.end(actor, job) };
    });
  }

  /** Records what background jobs have changed so far. */
  async catchUp(): Promise<void> {
    if (this.jobs.size > 0) await this.inOrder(() => this.endInterval());
  }

  private end(actor: Actor, job?: Promise<unknown>): Promise<void> {
    return this.inOrder(async () => {
      await this.endInterval().finally(() => this.running.delete(actor));
      const last = () => this.inOrder(() => this.endInterval().finally(() => this.jobs.delete(actor)));
      // Its session may be gone by then, so an error has nowhere to go.
      if (job)
        this.jobs.set(
          actor,
          job.then(last).catch(() => {}),
        );
    });
  }

  private async endInterval(signal?: AbortSignal): Promise<void> {
    const all = [...this.running];
    const working = all.filter(({ call }) => !all.some(({ parent }) => parent === call));
    const job = [...this.jobs.keys()].at(-1);
    const isLong = performance.now() - (this.intervalStart ?? 0) > longMs;
    const checkpoint = await this.findChanges(working.length > 0 || job !== undefined, signal);
    if (!checkpoint) return;
    const marked = { ...checkpoint, ...((isLong || job || working.length > 1) && { uncertain: true }) };
    for (const actor of working) actor.record(marked);
    try {
      if (working.length === 0) job?.record(marked);
    } catch {
      // The job's session was deleted, or runs elsewhere. That must not block another session's command.
    }
  }

  private async findChanges(wanted: boolean, signal?: AbortSignal): Promise<Checkpoint | undefined> {
    const { written, snapshot } = this;
    const hadBaseline = this.intervalStart !== undefined;
    this.written = new Map();
    this.intervalStart = performance.now();
    try {
      if (this.unwatchable) throw this.unwatchable;
      const differences = await snapshot.advance(signal);
      if (!wanted) return undefined;
      if (!hadBaseline)
        return { files: [], uncovered: ['all files (no checkpoint could be taken before the command)'] };
      const own = differences.filter(({ path }) => !this.written.has(path)).flatMap((one) => since(one, written));
      const checkpoint = checkpointOf(own, snapshot.blindSpots);
      const { blobs } = this.checkout;
      if (checkpoint) blobs.together(() => checkpoint.files.map(({ before }) => before && blobs.keep(before)));
      return checkpoint;
    } catch (error) {
      if (error instanceof Unwatchable) this.unwatchable = error;
      this.intervalStart = undefined;
      return { files: [], uncovered: [`all files (${messageOf(error)})`] };
    }
  }
}

/** The part of a difference that came after a write of our own. */
function since(difference: Difference, written: Map<string, string | null>): Difference[] {
  const { path, before, after } = difference;
  const hash = written.get(path);
  const version = after ?? before;
  if (hash === undefined || !version) return [difference];
  return version.gap ? [] : [{ path, before: hash === null ? undefined : { ...version, hash }, after }];
}

export const checkpointsOf = perCheckout((checkout) => new Checkpoints(checkout));
