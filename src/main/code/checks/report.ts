import { count } from '../../../shared/format.ts';
import type { Finding } from '../../../shared/views.ts';
import { countedFindings, type JobResult } from './execute.ts';

export const listedFindings = 50;
/** Fifty rows and a tail stay within the limit of a tool's result. */
const rowsCharacters = 23_000;
const tailCharacters = { alone: 3000, besideFindings: 1000 };

const severityOrder = ['error', 'warning', 'info'];

function testCounts({ tally: { tests } }: JobResult): string {
  const parts = tests ? (['failed', 'passed', 'skipped'] as const).filter((outcome) => tests[outcome] > 0) : [];
  return parts.map((outcome) => count(tests?.[outcome] ?? 0, outcome, outcome)).join(', ');
}

function lintCounts({ job, tally: { totals } }: JobResult): string {
  const warnings = `${count(totals.warning, 'warning')}${job.strict ? '' : ' (not counted)'}`;
  const parts = [
    totals.error && count(totals.error, 'error'),
    totals.warning && warnings,
    totals.info && count(totals.info, 'note'),
  ];
  return parts.filter(Boolean).join(', ');
}

function outcomeOf(result: JobResult): string {
  const { job, status, code, tally } = result;
  const counts = job.kind === 'test' ? testCounts(result) : lintCounts(result);
  const beside = counts && ` (${counts})`;
  const exit = code === null ? 'killed by a signal' : `exit code ${code}`;
  switch (status) {
    case 'passed':
      return counts || (job.kind === 'lint' && !job.given && !job.script ? 'no findings' : exit);
    case 'failed':
      return countedFindings(result) > 0 || tally.tests?.failed ? counts : `failed, ${exit}${beside}`;
    case 'compile_error':
      return `compile error${beside}`;
    case 'import_error':
      return `import error${beside}`;
    case 'timeout':
      return `timed out${beside}`;
    case 'no_tests':
      return counts ? `no tests ran${beside}` : 'no tests found';
    case 'missing':
      return `not run, as it is not installed${job.install ? `. ${job.install}` : ''}`;
    case 'broken':
      return `could not run, ${exit}`;
  }
}

/** Such as "pytest: 1 failed, 3 passed; go in api: compile error". */
export function summariseResults(results: JobResult[]): string {
  return results
    .map(
      (result) =>
        `${result.job.name}${result.job.folder === '.' ? '' : ` in ${result.job.folder}`}: ${outcomeOf(result)}`,
    )
    .join('; ');
}

export function worstFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => severityOrder.indexOf(a.severity) - severityOrder.indexOf(b.severity));
}

/** The last output of each run that its counts and findings do not explain, followed by any hints about the sandbox. */
export function tailOf(results: JobResult[]): string {
  const unexplained = results.filter(({ job, status, tally }) => {
    if (status === 'passed') return job.kind === 'test' ? !tally.tests : job.given || job.script;
    return status !== 'missing' && (job.kind === 'test' || tally.findings.length === 0 || job.script);
  });
  const tails = unexplained.map(({ tally }) => {
    const room = tailCharacters[tally.findings.length > 0 ? 'besideFindings' : 'alone'] / unexplained.length;
    const { tail } = tally;
    return tail.length > room ? tail.slice(-room).replace(/^.*\n/, '') : tail;
  });
  const hints = new Set(results.flatMap(({ hint, note }) => [hint, note]));
  return [...tails, ...hints].filter(Boolean).join('\n');
}

/** Whether the report leaves out some of what the run printed about a failure. */
export function isShortened(result: JobResult, tail: string): boolean {
  const { status, tally } = result;
  if (status === 'missing' || (status === 'passed' && !tailOf([result]))) return false;
  const tailIsCut = tailOf([result]) !== '' && (tally.tailIsCut || !tail.includes(tally.tail));
  return tailIsCut || tally.findings.some(({ message }) => message.endsWith('…'));
}

export function rowOf({ file, line, column, severity, rule, message }: Finding): string {
  const place = file && `${[file, line, column].filter(Boolean).join(':')} `;
  return `${place}${severity === 'error' ? '' : `${severity} `}[${rule}] ${message}`.replace(/\n+/g, '\n  ');
}

/** A row for each finding, and how many of `total` are left out. */
export function listFindings(findings: Finding[], total = findings.length, characters = rowsCharacters): string[] {
  const listed = findings.slice(0, listedFindings);
  const room = Math.floor(characters / listed.length);
  const rows = listed.map(rowOf).map((row) => (row.length > room ? `${row.slice(0, room)}…` : row));
  return total > listed.length ? [...rows, `… and ${count(total - listed.length, 'more', 'more')}.`] : rows;
}
