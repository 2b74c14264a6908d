import { messageOf } from '../../../shared/errors.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Diagnosis } from '../../../shared/views.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { withLineFeeds } from '../../checkout/files/text-file.ts';
import { parseInWorker } from '../../concurrency/worker-calls.ts';
import { firstProblem } from './data-formats.ts';
import { runFilter } from './filter.ts';
import { type DataFormat, dataFormatOf, parserFor, scriptFile } from './parsers.ts';

const maxCharacters = 2 ** 20;
/** A longer data file is parsed in a worker. */
const quickCharacters = 20_000;

function syntaxError(file: string, line: number, column: number, message: string): Diagnosis {
  return {
    state: 'checked',
    errors: [{ file, line, ...(column > 0 && { column }), rule: 'syntax', severity: 'error', message }],
  };
}

/** Node's own `--check` knows neither types nor JSX. */
async function checkScript(path: string, text: string): Promise<Diagnosis> {
  const { parse } = await import('@babel/parser');
  const typed = /\.[cm]?tsx?$/.test(path);
  try {
    parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowUndeclaredExports: true,
      attachComment: false,
      plugins: [
        'decorators-legacy',
        'decoratorAutoAccessors',
        ...(typed ? [['typescript', { dts: /\.d\.[cm]?ts$/.test(path) }] satisfies ['typescript', object]] : []),
        ...(!typed && text.includes('@flow') ? (['flow'] as const) : []),
        ...(!typed || path.endsWith('x') ? (['jsx'] as const) : []),
      ],
    });
    return { state: 'checked', errors: [] };
  } catch (error) {
    const [, message, line, column] =
      (error instanceof SyntaxError && /^(.*) \((\d+):(\d+)\)/s.exec(error.message)) || [];
    return message
      ? syntaxError(path, Number(line), Number(column) + 1, message)
      : { state: 'unchecked', reason: String(error) };
  }
}

interface Options {
  settings: Settings;
  signal: AbortSignal;
  /** The file's text before the edit that is being checked. */
  before?: string;
}

async function checkData(path: string, format: DataFormat, text: string, options: Options): Promise<Diagnosis> {
  const [after, before] = [withLineFeeds(text), withLineFeeds(options.before ?? '')];
  try {
    const problem = await (Math.max(after.length, before.length) > quickCharacters
      ? parseInWorker<typeof firstProblem>('data-formats', [format, after, before], options.signal)
      : firstProblem(format, after, before));
    if (problem === 'template') return { state: 'unchecked', reason: 'it is a template' };
    return problem
      ? syntaxError(path, problem.line, problem.column, problem.message)
      : { state: 'checked', errors: [] };
  } catch (error) {
    return { state: 'unchecked', reason: messageOf(error) };
  }
}

/** The first syntax error in `text`, which is read as the language of the path's extension. */
export async function checkSyntax(
  checkout: Checkout,
  path: string,
  text: string,
  options: Options,
): Promise<Diagnosis> {
  const format = dataFormatOf(path);
  if (format) return checkData(path, format, text, options);
  if (text.length > maxCharacters) return { state: 'unchecked', reason: 'it is larger than 1 MiB' };
  if (scriptFile.test(path)) return checkScript(path, text);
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
