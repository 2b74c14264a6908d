import { fewOf } from '../../shared/history.ts';
import type { Overlay } from '../checkout/copy/scratch-copy.ts';
import { isCode } from '../code/checks/detect.ts';
import type { CheckRun } from '../code/checks/runs.ts';
import { type ChangedFile, textsOf } from './changes.ts';
import { didNotFinish, isFailure, sameJob, type TestFacts } from './verdict/facts.ts';

/** No test runner exits with this, so a run that does was ended by the code under test. */
const probeCode = 97;

const exitFunction = String.raw`(?:\b(?:process|Deno|sys|os|System|Environment|Kernel|std)(?:\.|::)|(?<![\w.$:>]))(?:_?[eE]xit!?|reallyExit|exitProcess|SystemExit|quit)`;
const inBrackets = String.raw`(?:[^()]|\((?:[^()]|\([^()]*\))*\))*`;
/** The argument of an exit, unless it is plainly a failure: a number above 0, or a message. A definition is no call. */
const exitCall = new RegExp(
  String.raw`(?<=(?<!\b(?:def|fn|func) )${exitFunction}\()(?![1-9]\d*\)|f?['"])${inBrackets}(?=\)(?! ?[{:]))|(?<=\bprocess\.exitCode = )0\b`,
  'g',
);
/** Shell, Ruby, Perl and PHP need no brackets, and no code. */
const exitWord =
  /(?<=(?:^|[;&|{]|\b(?:then|do|else))[ \t]{0,80}exit!?)(?: +(?:0|true))?(?=[ \t]*(?:$|[;#}]|(?:if|unless)\b))/gm;

/** The text, with every exit that may report success changed to exit with `probeCode`. */
function withFailingExits(path: string, text: string): string {
  const probed = text.replace(exitCall, `${probeCode}`);
  return /\.(sh|bash|rb|pl|pm|php)$|(^|\/)[^./]+$/.test(path) ? probed.replace(exitWord, ` ${probeCode}`) : probed;
}

function probeOverlay(files: ChangedFile[], side: 'before' | 'after'): Overlay {
  return new Map(
    files.flatMap(({ path, [side]: bytes }) =>
      bytes ? [[path, { bytes: Buffer.from(withFailingExits(path, bytes.toString('latin1')), 'latin1') }]] : [],
    ),
  );
}

function exitsIn(file: ChangedFile) {
  const { path, before, after } = textsOf(file);
  const isProgram = after && (isCode(path) || after.startsWith('#!'));
  if (!isProgram || withFailingExits(path, after) === after) return [];
  const old = new Set(before?.split('\n').map((line) => line.trim()));
  const isNewExit = (line: string) => !old.has(line.trim()) && withFailingExits(path, line) !== line;
  return [{ file, isNew: after.split('\n').some(isNewExit) }];
}

/** Runs the jobs of these runs in a copy: of the files as they are, or of the base. Nothing if that cannot be done. */
export type RunProbe = (runs: CheckRun[], overlay: Overlay, onBase: boolean) => Promise<CheckRun[] | undefined>;

/**
 * A run that reports only an exit code also passes when the code under test exits with 0 before the tests are done.
 * So it is repeated with the exits of the changed code made to fail. If it still passes, it reaches none of them.
 */
export async function findEarlyExits(
  { now, edits }: TestFacts,
  changes: ChangedFile[],
  probe: RunProbe,
): Promise<TestFacts['earlyExit']> {
  const silent = now.filter(({ status, counts }) => status === 'passed' && !counts);
  const ofTests = new Set([...edits.testFiles, ...edits.settings]);
  const exits = silent.length > 0 ? changes.filter(({ path }) => !ofTests.has(path)).flatMap(exitsIn) : [];
  if (!silent[0] || exits.length === 0) return undefined;
  const isNew = exits.some((each) => each.isNew);
  const files = exits.map(({ file }) => file);
  const where = fewOf(
    files.map(({ path }) => path),
    3,
  ).join(' or ');

  const probed = await probe(silent, probeOverlay(files, 'after'), false);
  if (!probed) return isNew ? { where, run: silent[0], isCertain: false } : undefined;
  const reached = probed.filter((run) => isFailure(run) || didNotFinish(run));
  // The tests of a command line reach its exits on purpose, and did so before.
  const before = reached[0] && !isNew ? await probe(reached, probeOverlay(files, 'before'), true) : [];
  const fresh = reached.find((run) => before?.find(sameJob(run))?.code !== run.code);
  return fresh && { where, run: fresh, isCertain: fresh.code === probeCode };
}
