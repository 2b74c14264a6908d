import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { JobLink, JobSummary } from '../../../shared/protocol/shell.ts';
import { Deadline } from '../../concurrency/timing.ts';
import type { Exit } from '../../host/processes.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { drain } from './follow.ts';
import { JobLinks, type JobPorts } from './job-links.ts';
import { CommandOutput, HeadAndTail, plainText } from './output.ts';
import { outputFileFor, type Started, type StartOptions, sandboxNotes, shellOf } from './shell.ts';

const maxRunning = 16;
const maxRemembered = 50;
const serverLine = /\b(?:dev|start|serve|preview|vite)\b|server\b/;
const printedAddress = /https?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)/g;

export interface JobOptions extends Pick<StartOptions, 'authorizeHost' | 'readDenials'> {
  session: string;
  signal: AbortSignal;
  timeoutMs?: number;
}

export class Job {
  readonly ended: Promise<void>;
  /** Resolves at its first output. */
  readonly firstOutput: Promise<unknown>;
  /** Whether the model has been told that it ended. */
  endReported = false;
  readonly links: JobLinks;
  private readonly recent = new HeadAndTail(0, 16_000);
  private unread: CommandOutput;
  private exit?: Exit;
  private killed = false;
  private note?: string;
  private readonly told = new Set<string>();

  constructor(
    readonly id: string,
    /** The session that started it. */
    readonly session: string,
    readonly proposal: CommandProposal,
    private readonly started: Started,
    private readonly checkout: Checkout,
  ) {
    const { process, ports = this.printedPorts() } = started;
    this.unread = new CommandOutput(outputFileFor(checkout, proposal));
    this.links = new JobLinks(ports, () => checkout.notify('shell/jobsChanged', { workspace: checkout.id }));
    this.firstOutput = new Promise((resolve) => {
      for (const stream of [process.stdout, process.stderr]) {
        stream.on('data', (chunk: Buffer) => {
          this.unread.add(chunk);
          this.recent.add(chunk);
          this.links.expect();
          resolve(undefined);
        });
      }
    });
    this.ended = this.watch();
  }

  get summary(): JobSummary {
    const state = !this.exit ? 'running' : this.killed ? 'killed' : 'exited';
    return { id: this.id, line: this.proposal.line, state, exitCode: this.exit?.code ?? null, links: this.links.list };
  }

  /** What it has printed since the last read, and what the sandbox has kept it from doing since. */
  async read(): Promise<{ output: string; notes: string[] }> {
    const output = this.unread.text();
    this.unread = new CommandOutput(outputFileFor(this.checkout, this.proposal));
    this.endReported = this.exit !== undefined;
    const obstacles = await this.started.diagnose(output);
    const notes = sandboxNotes({ note: this.note, obstacles }).filter((text) => !this.told.has(text));
    for (const text of notes) this.told.add(text);
    return { output, notes };
  }

  /** Each job has a network of its own, so two can listen on one port. Commands and pages then reach the earlier. */
  earlierJobOn(port: number): string | undefined {
    const owner = jobsOf(this.checkout)
      .list()
      .find(({ links }) => links.some((link) => link.port === port));
    return owner?.id === this.id ? undefined : owner?.id;
  }

  /** The end of its output, for the user. It does not change what the model reads next. */
  tail(): string {
    return plainText(this.recent.text()).trim();
  }

  async kill(): Promise<void> {
    if (this.exit) return;
    this.killed = true;
    await this.started.process.kill();
    await this.ended;
  }

  /** Where nothing can list a job's ports, they are those of the addresses that it prints. */
  private printedPorts(): JobPorts {
    const ports = new Set<number>();
    const list = async () => {
      for (const [, port] of this.tail().matchAll(printedAddress)) ports.add(Number(port));
      return [...ports];
    };
    return { list, connect: this.checkout.host.sockets?.connectTo };
  }

  private async watch(): Promise<void> {
    const { process, afterExit } = this.started;
    const exit = await process.exited.catch(() => ({ code: null }));
    await Promise.all([drain(process), this.links.close()]);
    this.note = await afterExit().catch(messageOf);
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
  async start(proposal: CommandProposal, { session, signal, timeoutMs, ...access }: JobOptions): Promise<Job> {
    if (this.running().length >= maxRunning) {
      throw new Error(`${maxRunning} background jobs are running already. End one with job_kill first.`);
    }
    const started = await shellOf(this.checkout).start(proposal, access, true);
    const job = new Job(String(++this.started), session, proposal, started, this.checkout);
    this.remember(job);
    const stop = () => void job.kill();
    const limit = timeoutMs ? new Deadline(timeoutMs / 1000, 'The job took too long.') : undefined;
    limit?.within(job.ended).catch(stop);
    started.process.onWait?.((answer) => limit?.excluding(answer).catch(() => {}));
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    void job.ended.then(() => {
      signal.removeEventListener('abort', stop);
      this.changed();
    });
    const pause = (ms: number) => delay(ms, undefined, { ref: false });
    await Promise.race([job.ended, job.firstOutput.then(() => pause(300)), pause(1500)]);
    // A package manager prints its first lines long before the server that it starts is up.
    if (serverLine.test(proposal.line)) await Promise.race([job.ended, job.links.first, pause(3000)]);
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

  /** Those of all running jobs, as they are now. */
  async links(): Promise<JobLink[]> {
    await Promise.all(this.running().map(({ links }) => links.update()));
    return this.running().flatMap(({ links }) => links.list);
  }

  list(): JobSummary[] {
    return [...this.jobs.values()].map((job) => job.summary);
  }

  running(): Job[] {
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
