import { setImmediate } from 'node:timers/promises';

/** A time limit on someone else's work, which does not count the time spent waiting for the user. */
export class Deadline {
  /** Aborts when the time is up, or with the signal that was given. */
  readonly signal: AbortSignal;
  private readonly expiry = new AbortController();
  private timer?: NodeJS.Timeout;
  private pauses = 0;
  private due = 0;
  private left = 0;

  constructor(
    private readonly seconds: number,
    private readonly message: string,
    outer?: AbortSignal,
  ) {
    this.signal = outer ? AbortSignal.any([outer, this.expiry.signal]) : this.expiry.signal;
    this.renew();
  }

  /** Restarts the clock. */
  renew(): void {
    this.pause();
    this.left = this.seconds * 1000;
    this.resume();
  }

  /** The clock is paused during `work`. */
  excluding<Result>(work: Promise<Result>): Promise<Result> {
    this.pause();
    return work.finally(() => this.resume());
  }

  /** Settles as `work` does, unless the signal aborts first. Either way the clock then stops for good. */
  within<Result>(work: Promise<Result>): Promise<Result> {
    return unlessAborted(work, this.signal).finally(() => this.pause());
  }

  private pause(): void {
    if (this.pauses++ > 0) return;
    clearTimeout(this.timer);
    this.left = Math.max(0, this.due - performance.now());
  }

  private resume(): void {
    if (--this.pauses > 0) return;
    this.due = performance.now() + this.left;
    this.timer = setTimeout(() => this.expiry.abort(new Error(this.message)), this.left).unref();
  }
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

const sliceMs = 8;

let lastInLine = Promise.resolve();

/** One caller goes on in each turn of the event loop, so an answer to the user never waits for all of them. */
export function waitInLine(): Promise<void> {
  lastInLine = lastInLine.then(() => setImmediate());
  return lastInLine;
}

/** Resolves after timers and I/O have had their turn. The first immediate may run before them, in the current turn. */
export function nextTurn(): Promise<void> {
  return setImmediate().then(waitInLine);
}

/**
 * For long runs of small synchronous steps, which are several times quicker than asynchronous ones.
 * Await the returned function between steps: it gives the event loop a turn every few milliseconds.
 */
export function pace(): () => Promise<void> | undefined {
  let due = performance.now() + sliceMs;
  const rest = async () => {
    await nextTurn();
    due = performance.now() + sliceMs;
  };
  return () => (performance.now() < due ? undefined : rest());
}
