import { codeOf } from '../../../shared/errors.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { type SavedFile, savedOutputsOf } from '../../checkout/saved-output.ts';
import { type FollowOptions, follow } from '../../checkout/shell/follow.ts';
import { outputFileFor, type StartOptions, shellOf } from '../../checkout/shell/shell.ts';
import type { CheckJob } from './job.ts';
import { readOutput } from './output/reader.ts';
import { type LoadError, Tally } from './output/tally.ts';

/** `broken` means that the linter itself failed, for example on a bad settings file. */
export type JobStatus = 'passed' | 'failed' | LoadError | 'timeout' | 'no_tests' | 'missing' | 'broken';

export interface JobResult {
  job: CheckJob;
  status: JobStatus;
  code: number | null;
  tally: Tally;
  /** Saves all that the program printed, and returns the note that says where. */
  saveOutput?(): string;
  /** The sandbox is the likely cause of a failure. */
  hint?: string;
  /** The sandbox has switched something off. */
  note?: string;
  /** What the sandbox blocked, whether or not the run failed, and how to allow it. */
  blocked?: string;
}

const notInstalled = /No module named '?pytest'?$|no such command: .clippy|is not installed for the toolchain/m;

export function proposeJob(checkout: Checkout, job: CheckJob, settings: Settings): Promise<CommandProposal> {
  const { line, folder, network, given, kind } = job;
  return shellOf(checkout).propose({ line, folder, network, ...(!given && { purpose: kind }) }, settings);
}

/** The findings that make a run fail. */
export function countedFindings({ job, tally }: Pick<JobResult, 'job' | 'tally'>): number {
  return tally.totals.error + (job.strict ? tally.totals.warning : 0);
}

export function statusOf(job: CheckJob, tally: Tally, code: number | null): JobStatus {
  const reported = tally.findings.length + tally.elsewhere > 0;
  if (code !== 0 && !reported && !job.given && (code === 127 || notInstalled.test(tally.tail))) return 'missing';
  if (tally.loadError) return tally.loadError;
  if (countedFindings({ job, tally }) > 0 || tally.tests?.failed) return 'failed';
  if (job.kind === 'lint' && (job.given || job.script)) return code === 0 || tally.elsewhere > 0 ? 'passed' : 'failed';
  if (job.kind === 'lint') return code === 0 || reported ? 'passed' : 'broken';
  if (tally.tests?.passed === 0 && (code === 0 || code === job.noTestsCode)) return 'no_tests';
  return code === 0 ? 'passed' : 'failed';
}

/** Runs a job that was allowed. A linter that Tenon chose cannot write to the project. */
export async function execute(
  checkout: Checkout,
  job: CheckJob,
  proposal: CommandProposal,
  options: FollowOptions & Pick<StartOptions, 'authorizeHost' | 'readDenials'>,
): Promise<JobResult> {
  const tally = new Tally(checkout.root, job.base ?? job.folder, job.wanted);
  const output = readOutput(job.read(tally), tally);
  const { onOutput, authorizeHost, readDenials } = options;
  await job.setUp?.();
  try {
    const readOnly = proposal.purpose === 'lint' && !job.writes;
    const { process, afterExit, diagnose } = await shellOf(checkout).start(
      proposal,
      { env: job.env, readable: job.readable, readOnly, authorizeHost, readDenials },
      false,
    );
    for (const stream of ['stdout', 'stderr'] as const) {
      const decoder = new TextDecoder();
      process[stream].on('data', (chunk: Buffer) => output.write(decoder.decode(chunk, { stream: true }), stream));
    }
    const createFile = outputFileFor(checkout, proposal);
    let file: SavedFile | undefined;
    const { code, timedOut, ...printed } = await follow(process, {
      ...options,
      createFile:
        createFile &&
        (() => {
          file = createFile();
          return file;
        }),
      onOutput: onOutput && (() => onOutput(tally.takeNewLines())),
    });
    output.end();
    const note = await afterExit();
    options.signal.throwIfAborted();
    const status = timedOut ? 'timeout' : statusOf(job, tally, code);
    const failures = [tally.tail, ...tally.findings.map(({ message }) => message)].join('\n');
    const found = await diagnose(status === 'passed' ? '' : failures);
    // A linter's output quotes the code, so only what Tenon saw itself counts there.
    const blocked = found.flatMap(({ text, certain }) => (certain || job.kind === 'test' ? text : [])).join(' ');
    const hint = status === 'passed' ? '' : blocked;
    return {
      job,
      tally,
      code,
      status,
      saveOutput: createFile && (() => file?.note() ?? savedOutputsOf(checkout).save(printed.output)),
      blocked: blocked || undefined,
      hint: hint.includes(': true') ? `${hint} Only run_command takes that option.` : hint || undefined,
      note,
    };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { job, tally, code: null, status: 'missing' };
    throw error;
  }
}
