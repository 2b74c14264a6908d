import { posix } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { type Overlay, type ScratchCopy, scratchCopiesOf } from '../checkout/copy/scratch-copy.ts';
import { activate } from '../checkout/shell/python.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { execute, type JobResult, proposeJob } from '../code/checks/execute.ts';
import { stateKey } from '../code/checks/file-state.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { type CheckRun, isLasting, runOf, runsOf } from '../code/checks/runs.ts';
import { isWithin } from '../host/paths.ts';
import type { AuthorizeHost } from '../network/destination.ts';
import { authorize, Denied } from '../pipeline/authorize.ts';
import { hostAuthorizer } from '../pipeline/hosts.ts';
import { runAction } from '../pipeline/pipeline.ts';
import type { Approve, Call } from '../pipeline/run.ts';
import { readDenialsOf } from '../policy/read-denials.ts';
import { gateCall } from './history.ts';
import type { CheckScope } from './scope.ts';

export type ProgramChecker = 'test' | 'lint' | 'sast';

/** A job that the rules did not let run. */
export class Refused extends Error {}

/** Runs one checker's jobs, on the checkout or on another version of its files. */
export class Programs {
  private readonly consent: boolean;
  private readonly call: Call;
  /** One for all its runs, so that the user is asked about a host once. */
  private readonly authorizeHost: AuthorizeHost;
  private leftMs: number;

  constructor(
    private readonly checker: ProgramChecker,
    private readonly scope: CheckScope,
  ) {
    const { checkout, settings } = scope.run;
    const { config } = checkout;
    // Switching the gate on for all projects is no consent to run the code of one that the user has not trusted.
    this.consent = scope.kind === 'requested' || config.trusted || config.view().origins['gate.enabled'] !== 'user';
    this.leftMs = settings.gate[checker].timeout * 1000;
    const origin = this.consent ? 'preapproved' : 'internal';
    this.call = { run: scope.run, id: gateCall, tool: `${checker}_run`, group: 'checks', origin };
    const { approve } = scope;
    const untimed: Approve | undefined =
      approve &&
      ((...card) => {
        const asked = Date.now();
        return approve(...card).finally(() => (this.leftMs += Date.now() - asked));
      });
    this.authorizeHost = hostAuthorizer({ ...this.call, approve: untimed });
  }

  /** The jobs share the checker's timeout. A repeat has its own. */
  async run(job: CheckJob, { isRepeat = false } = {}): Promise<CheckRun> {
    const { checkout, settings } = this.scope.run;
    const started = Date.now();
    const run = await this.attempt(checkout, job, isRepeat ? settings.gate[this.checker].timeout * 1000 : this.leftMs);
    if (!isRepeat) this.leftMs -= Date.now() - started;
    return run;
  }

  /** The runs that are already known for the files with `overlay`, if there is one for every job. */
  async known(overlay: Overlay, jobs: CheckJob[]): Promise<CheckRun[] | undefined> {
    const key = stateKey(this.scope.state, overlay);
    const runs = await Promise.all(jobs.map((job) => this.find(key, job)));
    return runs.every((run) => run !== undefined) ? runs : undefined;
  }

  /** Runs what `plan` finds in a copy that has `overlay`, each job at most once for each state of the files. */
  async runInCopy(
    overlay: Overlay,
    plan: (copy: Checkout) => Promise<CheckJob[]>,
  ): Promise<CheckRun[] | { problem: string }> {
    const { run, state } = this.scope;
    const { checkout, settings, signal } = run;
    const key = stateKey(state, overlay);
    const work = async (copy: ScratchCopy) => {
      const deadline = Date.now() + Math.min(settings.gate.baseline, settings.gate[this.checker].timeout) * 1000;
      const runs: CheckRun[] = [];
      for (const job of await plan(copy.checkout)) {
        const known = await this.find(key, job);
        const ran =
          known ??
          asOriginal(
            await this.attempt(copy.checkout, await forCopy(job, copy, checkout), deadline - Date.now()),
            copy,
          );
        if (!known) await runsOf(checkout).store(isLasting(ran) ? key : this.inThisTurn(key), ran);
        runs.push(ran);
      }
      return runs;
    };
    try {
      return await scratchCopiesOf(checkout).use(overlay, signal, work);
    } catch (error) {
      signal.throwIfAborted();
      return { problem: messageOf(error).replace(/\.$/, '') };
    }
  }

  private inThisTurn(key: string): string {
    return `${key}-${this.scope.run.session}-${this.scope.run.turn}`;
  }

  private async find(key: string, job: CheckJob): Promise<CheckRun | undefined> {
    const runs = runsOf(this.scope.run.checkout);
    const exact = (await runs.find(key, job)) ?? (await runs.find(this.inThisTurn(key), job));
    if (exact) return exact;
    const typed = await Promise.all((job.spellings ?? []).map((line) => runs.find(key, { ...job, line })));
    const found = typed.find((run) => run?.tests || (run && job.name === 'script'));
    return found && { ...found, name: job.name };
  }

  private async attempt(checkout: Checkout, job: CheckJob, timeoutMs: number): Promise<CheckRun> {
    const { call, authorizeHost } = this;
    const { run } = call;
    const proposal = await proposeJob(checkout, job, run.settings);
    let result: JobResult | undefined;
    const apply = async () => {
      result = await execute(checkout, job, proposal, {
        signal: run.signal,
        timeoutMs: Math.max(1, timeoutMs),
        authorizeHost,
        readDenials: readDenialsOf(run.permissions.rules(), run.settings.mode, run.checkout),
      });
      return { text: '' };
    };
    // What a run writes in a copy is no part of the checkout's history.
    const denied = await (checkout.original
      ? authorize(proposal, call).then(apply)
      : runAction({ proposal, apply }, call)
    ).then(
      () => undefined,
      (error) => (error instanceof Denied ? error.verdict : Promise.reject(error)),
    );
    if (job.offline && (denied || result?.status === 'broken')) {
      return {
        ...(await this.attempt(checkout, { ...job.offline, readable: job.readable }, timeoutMs)),
        line: job.line,
      };
    }
    if (result) return runOf(result);
    const untrusted = 'The project is not trusted. Trust it, or press Run checks.';
    const why =
      denied?.policy === 'ask' ? (this.consent ? `${denied.reason} ${denied.remedy}` : untrusted) : denied?.reason;
    throw new Refused(`${job.name}: not run. ${why}`);
  }
}

/** A Python environment outside the project serves the copy too, but its editable install would lead to the original. */
async function forCopy(job: CheckJob, { checkout: copy, top }: ScratchCopy, original: Checkout): Promise<CheckJob> {
  const { host, root } = original;
  const python = /^(pytest|ruff|mypy|pyright|script)$/.test(job.name) ? await shellOf(original).python() : false;
  if (python === false || (python && isWithin(python.folder, root))) return { ...job, readable: [top] };
  const user = await host.environment();
  const { PATH = '', VIRTUAL_ENV } = python ? activate(python, user, host.machine.platform) : user;
  const own = ['.', 'src'].map((folder) => posix.join(copy.root, job.folder, folder));
  const PYTHONPATH = [...own, job.env?.PYTHONPATH ?? user.PYTHONPATH].filter(Boolean).join(':');
  const env = { ...job.env, PATH, PYTHONPATH, ...(VIRTUAL_ENV && { VIRTUAL_ENV }) };
  return { ...job, env, readable: [top, ...(python ? [python.folder] : [])] };
}

function asOriginal(run: CheckRun, { checkout: { root, original = root } }: ScratchCopy): CheckRun {
  const failures = run.failures.map((each) => ({ ...each, message: each.message.replaceAll(root, () => original) }));
  return { ...run, failures, inCopy: true };
}

/** Runs each job. One that is refused gives its reason instead. */
export async function runEach(jobs: CheckJob[], run: (job: CheckJob) => Promise<CheckRun>) {
  const ran = { now: [] as CheckRun[], refusals: [] as string[] };
  for (const job of jobs) {
    try {
      ran.now.push(await run(job));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      ran.refusals.push(error.message);
    }
  }
  return ran;
}
