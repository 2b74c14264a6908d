import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestCounts } from '../../../shared/checks.ts';
import { parseJson } from '../../../shared/json.ts';
import type { Finding } from '../../../shared/views.ts';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { shortHash } from '../../store/hash.ts';
import { countedFindings, type JobResult, type JobStatus } from './execute.ts';
import type { CheckJob } from './job.ts';
import type { TestCase } from './output/tally.ts';
import { summariseResults } from './report.ts';

/** What one run of a job showed, as plain data. */
export interface CheckRun extends Pick<CheckJob, 'name' | 'folder' | 'line'> {
  status: JobStatus;
  code?: number | null;
  /** Such as "pytest: 1 failed, 3 passed". */
  summary: string;
  counts?: TestCounts;
  /** Absent unless the runner named its tests, and all of its failures. */
  tests?: TestCase[];
  /** The findings that count as failures, and how many more there are. */
  failures: Finding[];
  unlisted: number;
  /** A failure kept other tests or commands from running. */
  cutShort?: boolean;
  /** What the sandbox blocked, and how to allow it. A run may pass all the same. */
  blocked?: string;
  tail: string;
  /** It ran in a copy, which has the dependencies that were installed at that time. */
  inCopy?: boolean;
}

export function runOf(result: JobResult): CheckRun {
  const { job, status, code, tally, blocked } = result;
  const failures = tally.findings.filter(
    ({ severity }) => severity === 'error' || (severity === 'warning' && job.strict),
  );
  const failed = status !== 'passed' && status !== 'no_tests';
  const named = (outcome: TestCase['outcome']) => tally.cases.filter((test) => test.outcome === outcome).length;
  const { tests: counts } = tally;
  // Node counts a test that fails because its subtest does, and a suite's hook may fail in no test's name.
  const isNamed =
    counts &&
    (counts.passed === 0 || named('passed') > 0) &&
    (counts.failed === 0 || named('failed') > 0 || tally.loadError);
  return {
    ...{ name: job.name, folder: job.folder, line: job.line, status, code, failures, counts, tail: tally.tail },
    summary: summariseResults([result]),
    unlisted: Math.max(0, countedFindings(result) - failures.length),
    ...(isNamed && !tally.casesAreCut && { tests: tally.cases }),
    ...((tally.cutShort || (failed && job.stopsAtFailure)) && { cutShort: true }),
    ...(blocked && { blocked: blocked.replaceAll(' Do not retry it.', '') }),
  };
}

/** Whether the same files would give the same result later. Otherwise a setting or an install may change it. */
export const isLasting = ({ blocked, status }: CheckRun) =>
  status === 'passed' || (!blocked && !['timeout', 'missing', 'broken'].includes(status));

/** A run on the checkout's own files. */
export interface RecentRun {
  run: CheckRun;
  session: string;
  /** The key of the state in which it left the files. */
  state: string;
  at: number;
  byModel: boolean;
}

const kept = { recent: 20, stored: 60, ms: 24 * 3600_000 };

/** The runs of a checkout's checks, by the state of the files that they ran on. */
class Runs {
  readonly recent: RecentRun[] = [];
  private readonly folder: string;

  constructor({ dataFolder }: Checkout) {
    this.folder = join(dataFolder, 'check-runs');
  }

  async add(recent: Omit<RecentRun, 'at'>, stateBefore: string): Promise<void> {
    if (this.recent.push({ ...recent, at: Date.now() }) > kept.recent) this.recent.shift();
    if (isLasting(recent.run))
      for (const state of new Set([stateBefore, recent.state])) await this.store(state, recent.run);
  }

  /** It is only a cache, so a disk that cannot take it costs a second run and nothing more. */
  async store(state: string, run: CheckRun): Promise<void> {
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(this.fileOf(state, run.folder, run.line), JSON.stringify(run));
      const paths = (await readdir(this.folder)).map((name) => join(this.folder, name));
      if (paths.length <= 2 * kept.stored) return;
      const files = await Promise.all(paths.map(async (path) => ({ path, at: (await stat(path)).mtimeMs })));
      for (const { path } of files.sort((a, b) => b.at - a.at).slice(kept.stored)) await rm(path, { force: true });
    } catch {}
  }

  /** Services and toolchains change unseen, so an old result is not used. */
  async find(state: string, { folder, line }: Pick<CheckJob, 'folder' | 'line'>): Promise<CheckRun | undefined> {
    const path = this.fileOf(state, folder, line);
    const found = await stat(path).catch(() => undefined);
    if (!found || Date.now() - found.mtimeMs > kept.ms) return undefined;
    return parseJson(await readFile(path, 'utf8').catch(() => '')) as CheckRun | undefined;
  }

  private fileOf(state: string, folder: string, line: string): string {
    return join(this.folder, `${state}-${shortHash(`${folder}\0${line}`, 12)}.json`);
  }
}

export const runsOf = perCheckout((checkout) => new Runs(checkout));
