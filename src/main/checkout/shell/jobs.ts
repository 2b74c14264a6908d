import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { JobSummary } from '../../../shared/protocol/shell.ts';
import type { Exit, Process } from '../../host/processes.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { drain, type FollowOptions } from './follow.ts';
import { CommandOutput, HeadAndTail, plainText } from './output.ts';
import { sandboxHint } from './sandbox/messages.ts';
import { isConfined, outputFileFor, type Started, shellOf } from './shell.ts';

const maxRunning = 16;
const maxRemembered = 50;

export class Job {
  readonly ended: Promise<void>;
  /** Resolves at its first output. */
  readonly firstOutput: Promise<unknown>;
  /** Whether the model has been told that it ended. */
  endReported = false;
  private readonly process: Process;
  private readonly recent = new HeadAndTail(0, 16_000);
  private unread: CommandOutput;
  private exit?: Exit;
  private killed = false;
  private hint?: string;

  constructor(
    readonly id: string,
    /** The session that started it. */
    readonly session: string,
    readonly proposal: CommandProposal,
    { process, afterExit }: Started,
    private readonly createFile: FollowOptions['createFile'],
  ) {
    this.unread = new CommandOutput(createFile);
    this.process = process;
    this.firstOutput = new Promise((resolve) => {
      for (const stream of [process.stdout, process.stderr]) {
        stream.on('data', (chunk: Buffer) => {
          this.unread.add(chunk);
          this.recent.add(chunk);
          resolve(undefined);
        });
      }
    });
    this.ended = this.watch(afterExit);
  }

  get summary(): JobSummary {
    const state = !this.exit ? 'running' : this.killed ? 'killed' : 'exited';
    return { id: this.id, line: this.proposal.line, state, exitCode: this.exit?.code ?? null };
  }

  /** What it has printed since the last read. */
  read(): { output: string; hint?: string } {
    const output = this.unread.text();
    this.unread = new CommandOutput(this.createFile);
    this.endReported = this.exit !== undefined;
    return { output, hint: this.hint };
  }

  /** The end of its output, for the user. It does not change what the model reads next. */
  tail(): string {
    return plainText(this.recent.text()).trim();
  }

  async kill(): Promise<void> {
    if (this.exit) return;
    this.killed = true;
    await this.process.kill();
    await this.ended;
  }

  private async watch(afterExit: Started['afterExit']): Promise<void> {
    const exit = await this.process.exited.catch(() => ({ code: null }));
    await drain(this.process);
    const failedInside = exit.code !== 0 && !this.killed && isConfined(this.proposal);
    this.hint =
      (await afterExit().catch(messageOf)) ?? (failedInside ? sandboxHint(this.tail(), this.proposal) : undefined);
    this.exit = exit;
  }
}

/** A checkout's background jobs. They outlive their turn unless it is stopped, and end with the checkout. */
class Jobs {
  private readonly jobs = new Map<string, Job>();
  private started = 0;

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(async () => void (await Promise.all(this.running().map((job) => job.kill()))));
  }

  /** Resolves once the job has had a moment to fail or to say where it listens. */
  async start(proposal: CommandProposal, session: string, signal: AbortSignal, timeoutMs?: number): Promise<Job> {
    if (this.running().length >= maxRunning) {
      throw new Error(`${maxRunning} background jobs are running already. End one with job_kill first.`);
    }
    const started = await shellOf(this.checkout).start(proposal, {}, true);
    const job = new Job(String(++this.started), session, proposal, started, outputFileFor(this.checkout, proposal));
    this.remember(job);
    const stop = () => void job.kill();
    const timer = timeoutMs ? setTimeout(stop, timeoutMs) : undefined;
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    void job.ended.then(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      this.changed();
    });
    const pause = (ms: number) => delay(ms, undefined, { ref: false });
    await Promise.race([job.ended, job.firstOutput.then(() => pause(300)), pause(1500)]);
    if (signal.aborted) await job.kill();
    return job;
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    const known = this.list().map((summary) => `${summary.id} (${summary.state}): ${summary.line.slice(0, 80)}`);
    throw new Error([`There is no job ${id}.`, ...known].join('\n'));
  }

  /** Resolves once the job's processes are gone. */
  async ended(id: string): Promise<void> {
    await this.jobs.get(id)?.ended;
  }

  /** A session's jobs that have ended without the model being told. Each is returned once. */
  endedUntold(session: string): Job[] {
    const unreported = [...this.jobs.values()].filter(
      (job) => job.session === session && job.summary.state !== 'running' && !job.endReported,
    );
    for (const job of unreported) job.endReported = true;
    return unreported;
  }

  list(): JobSummary[] {
    return [...this.jobs.values()].map((job) => job.summary);
  }

  private running(): Job[] {
    return [...this.jobs.values()].filter((job) => job.summary.state === 'running');
  }

  private remember(job: Job): void {
    this.jobs.set(job.id, job);
    const oldest = this.list().find(({ state }) => state !== 'running');
    if (oldest && this.jobs.size > maxRemembered) this.jobs.delete(oldest.id);
    this.changed();
  }

  private changed(): void {
    this.checkout.notify('shell/jobsChanged', { workspace: this.checkout.id });
  }
}

export const jobsOf = perCheckout((checkout) => new Jobs(checkout));
