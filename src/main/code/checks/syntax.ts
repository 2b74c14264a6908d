import { messageOf } from '../../../shared/errors.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Diagnosis } from '../../../shared/views.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { withLineFeeds } from '../../checkout/files/text-file.ts';
import { parseInWorker } from '../../concurrency/worker-calls.ts';
import { firstProblem } from './data-formats.ts';
import { runFilter } from './filter.ts';
import { type DataFormat, dataFormatOf, parserFor, scriptFile } from './parsers.ts';
import type { firstScriptProblem } from './script-syntax.ts';

const maxCharacters = 2 ** 20;
/** A longer file is parsed in a worker. */
const quickCharacters = { data: 20_000, script: 60_000 };

function syntaxError(file: string, line: number, column: number, message: string): Diagnosis {
  return {
    state: 'checked',
    errors: [{ file, line, ...(column > 0 && { column }), rule: 'syntax', severity: 'error', message }],
  };
}

interface Options {
  settings: Settings;
  signal: AbortSignal;
  /** The file's text before the edit that is being checked. */
  before?: string;
}

async function diagnosisOf(path: string, parsing: ReturnType<typeof firstProblem>): Promise<Diagnosis> {
  try {
    const problem = await parsing;
    if (problem === 'template') return { state: 'unchecked', reason: 'it is a template' };
    return problem
      ? syntaxError(path, problem.line, problem.column, problem.message)
      : { state: 'checked', errors: [] };
  } catch (error) {
    return { state: 'unchecked', reason: messageOf(error) };
  }
}

async function parseData(format: DataFormat, text: string, options: Options) {
  const [after, before] = [withLineFeeds(text), withLineFeeds(options.before ?? '')];
  return Math.max(after.length, before.length) > quickCharacters.data
    ? parseInWorker<typeof firstProblem>('data-formats', [format, after, before], options.signal)
    : firstProblem(format, after, before);
}

async function parseScript(path: string, text: string, { signal }: Options) {
  return text.length > quickCharacters.script
    ? parseInWorker<typeof firstScriptProblem>('script-syntax', [path, text], signal)
    : (await import('./script-syntax.ts')).firstScriptProblem(path, text);
}

/** The first syntax error in `text`, which is read as the language of the path's extension. */
export async function checkSyntax(
  checkout: Checkout,
  path: string,
  text: string,
  options: Options,
): Promise<Diagnosis> {
  const format = dataFormatOf(path);
  if (format) return diagnosisOf(path, parseData(format, text, options));
  if (text.length > maxCharacters) return { state: 'unchecked', reason: 'it is larger than 1 MiB' };
  if (scriptFile.test(path)) return diagnosisOf(path, parseScript(path, text, options));
  const parser = parserFor(path);
  if (!parser) return { state: 'unchecked', reason: 'there is no syntax check for this kind of file' };
  // Version managers choose a program by files in the working folder, which an untrusted project must not decide.
  const { trusted } = checkout.config;
  const result = await runFilter(checkout, parser, text, {
    ...options,
    cwd: trusted ? checkout.root : '/',
    python: trusted,
  });
  if ('problem' in result) return { state: 'unchecked', reason: result.problem };
  if (result.code === 0) return { state: 'checked', errors: [] };
  const { line, column, message } = parser.error.exec(result.stderr)?.groups ?? {};
  if (!message)
    return { state: 'unchecked', reason: `${parser.program} failed: ${result.stderr.trim().split('\n')[0]}` };
  return syntaxError(path, Math.min(Number(line), text.trimEnd().split('\n').length), Number(column), message);
}
