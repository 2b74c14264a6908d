import { posix } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import type { CommandResult } from '../../checkout/shell/shell.ts';
import { isSource } from './detect.ts';
import { type JobResult, statusOf } from './execute.ts';
import { differingPaths, type FileState, fileStatesOf, stateKey } from './file-state.ts';
import { readOutput } from './output/reader.ts';
import { Tally } from './output/tally.ts';
import { commandJob } from './plan.ts';
import { runOf, runsOf } from './runs.ts';
import { isGenerated } from './test-files.ts';
import { type TestLine, testLineOf } from './test-lines.ts';

/** What a run writes is in the state too, where git does not ignore it. */
const runOutput = /(^|\/)(coverage|htmlcov|target|\.cache)\//;

/** The sources that were saved while a run went on, so that it may not have seen them. */
export function savedMeanwhile(before: FileState, after: FileState): string[] {
  return differingPaths(before, after).filter((path) => isSource(path) && !isGenerated(path) && !runOutput.test(path));
}

/** Runs the model's tests, and keeps the result so that the gate need not repeat them. */
export async function keepingRun(checkout: Checkout, session: string, work: () => Promise<JobResult>) {
  const states = fileStatesOf(checkout);
  const before = await states.now();
  const result = await work();
  const after = await states.now();
  const plain = result.job.given ? testLineOf(result.job.line, result.job.folder) : undefined;
  if (savedMeanwhile(before, after).length === 0 && (plain || !result.job.given)) {
    const run = { ...runOf(result), ...plain };
    await runsOf(checkout).add({ run, session, state: stateKey(after), byModel: true }, stateKey(before));
  }
  return result;
}

/** The same for a shell command that runs all of a package's tests. */
export async function keepingCommand(
  checkout: Checkout,
  session: string,
  { folder, line }: TestLine,
  work: () => Promise<CommandResult>,
): Promise<CommandResult> {
  const states = fileStatesOf(checkout);
  const before = await states.now();
  const result = await work();
  const { code, output, timedOut } = result;
  if (code !== 0 || timedOut) return result;
  const [after, job] = await Promise.all([
    states.now(),
    commandJob(checkout, 'test', line, { path: posix.normalize(folder), isFolder: true }),
  ]);
  const tally = new Tally(checkout.root, job.folder);
  const reader = readOutput(job.read(tally), tally);
  reader.write(output, 'stdout');
  reader.end();
  tally.casesAreCut ||= output.includes(' dropped');
  if (job.folder === folder && savedMeanwhile(before, after).length === 0) {
    const run = runOf({ job, tally, code, status: statusOf(job, tally, code) });
    await runsOf(checkout).add({ run, session, state: stateKey(after), byModel: true }, stateKey(before));
  }
  return result;
}
