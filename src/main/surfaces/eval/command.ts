import stringWidth from 'string-width';
import { count, duration } from '../../../shared/format.ts';
import { redactedJson } from '../../config/debug-log.ts';
import { redact } from '../../config/redact.ts';
import { onInterrupt, outputOf } from '../cli/connect.ts';
import { exitCodes, oneLine, print, say } from '../cli/print.ts';
import { engineOptions, type Options } from '../options.ts';
import { type CaseResult, type EvalRun, runCase, toolsOfCase } from './run-case.ts';
import { type EvalCase, readSuite } from './suite.ts';
import { refuseUnknownTools } from './tool-names.ts';
import { saveTrace, type TracedCall } from './trace.ts';

export type EvalOptions = Options & { verbose?: boolean; keepArtifacts?: boolean; liveNetwork?: boolean };

/** The widths are known from the suite, so each row is printed as soon as it has run. */
function tableFor(cases: EvalCase[]) {
  const widest = (texts: string[]) => Math.max(...texts.map((text) => stringWidth(oneLine(text, 40))));
  const widths = [
    widest(['ID', ...cases.map(({ id }) => id)]),
    widest(['Name', ...cases.map(({ name }) => name)]),
    6,
    6,
  ];
  const padded = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - stringWidth(text)));
  return (...cells: string[]) =>
    cells
      .map((cell, index) => (widths[index] ? padded(oneLine(cell, 40), widths[index]) : oneLine(cell, 400)))
      .join('  ')
      .trimEnd();
}

function callLine({ tool_name, args, result, success }: TracedCall): string {
  return `  ${success ? '✓' : '✗'} ${oneLine(tool_name)} ${oneLine(redactedJson(args))} → ${oneLine(redact(result))}`;
}

function evalRunFor(options: EvalOptions, signal: AbortSignal): EvalRun {
  const { flags } = engineOptions(options);
  // Only the sandbox can keep a command off the network.
  const closed = !options.liveNetwork && { shell: 'sandboxed', download: false };
  if (closed && options.shell && options.shell.trim().toLowerCase() !== 'sandboxed') {
    say('Warning: --shell is ignored while the network is closed, because the sandbox is what closes it.');
  }
  return {
    options,
    engine: { flags: { ...flags, approval: 'auto', ...closed }, fence: closed ? 'closed' : 'listed' },
    signal,
  };
}

export async function evalCommand(suite: string, options: EvalOptions): Promise<number> {
  const asJson = outputOf(options).endsWith('json');
  const cases = readSuite(suite, (warning) => say(`Warning: ${warning}`));
  const interrupt = new AbortController();
  onInterrupt(() => interrupt.abort());
  const run = evalRunFor(options, interrupt.signal);
  await refuseUnknownTools(cases, (each) => toolsOfCase(each, run));
  const row = tableFor(cases);
  const results: CaseResult[] = [];

  for (const each of cases) {
    const result = await runCase(each, run);
    const { id, name, passed, problems, calls } = result;
    if (options.keepArtifacts) await saveTrace(id, calls);
    if (interrupt.signal.aborted) break;
    results.push(result);
    if (asJson) continue;
    if (results.length === 1) print(row('ID', 'Name', 'Result', 'Time', 'Tools called'));
    const tools = [...new Set(calls.map((call) => call.tool_name))].join(', ');
    print(row(id, name, passed ? 'pass' : 'FAIL', duration(result.duration), tools));
    if (options.verbose) for (const call of calls) print(callLine(call));
    for (const problem of problems) print(`  ${oneLine(redact(problem), 400)}`);
  }

  const passed = results.filter((result) => result.passed).length;
  if (asJson) print(redactedJson({ passed, total: cases.length, rows: results }));
  else print(`\n${passed} of ${count(cases.length, 'row')} passed.`);
  if (interrupt.signal.aborted) return exitCodes.interrupted;
  return passed === cases.length ? exitCodes.done : exitCodes.failed;
}
