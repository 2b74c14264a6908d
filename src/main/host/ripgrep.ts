import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pace } from '../concurrency/timing.ts';
import type { Process } from './processes.ts';
import type { Hit, LineQuery, SearchScope } from './search.ts';

export const longestLine = 400;

/**
 * For a root that is not a repository. It makes `.gitignore` count there too,
 * but in a repository it would also bring in the ignore files of the folders above.
 */
export const withoutGit = '--no-require-git';

export function fileArguments(scope: SearchScope): string[] {
  return ['--files', ...scopeArguments(scope)];
}

export function grepArguments(query: LineQuery): string[] {
  return [
    ...['--line-number', '--with-filename', '--no-heading', '--crlf', '--engine=auto'],
    ...[`--max-columns=${longestLine}`, '--max-columns-preview'],
    ...(query.firstOnly ? ['--max-count=1'] : []),
    ...(query.context ? [`--context=${query.context}`] : []),
    ...(query.encoding ? [`--encoding=${query.encoding}`] : []),
    ...(query.unfiltered ? ['--text'] : []),
    `--regexp=${query.pattern}`,
    ...scopeArguments(query),
  ];
}

function scopeArguments({ path, skip, name, files = [path], unfiltered }: SearchScope): string[] {
  return [
    ...['--no-config', '--no-messages', '--hidden', '--null', '--path-separator=/'],
    ...skip.map((folder) => `--glob=!${folder}`),
    // A type narrows the search; a glob would also bring back ignored files.
    ...(name ? [`--type-add=wanted:${name}`, '--type=wanted'] : []),
    ...(unfiltered ? ['--no-ignore'] : []),
    ...files.map((file) => `./${file}`),
  ];
}

type Searcher = Pick<Process, 'stdout' | 'stderr' | 'exited' | 'kill'>;

/** Reads `./path NUL`. */
export async function* readFiles(searcher: Searcher, scope: SearchScope): AsyncIterable<string[]> {
  for await (const records of readRecords(searcher, '\0', scope)) yield records.map(withoutDots);
}

/** Reads `./path NUL line:text`, or `line-text` for a line of context. Notes about binary files are dropped. */
export async function* readHits(searcher: Searcher, scope: SearchScope): AsyncIterable<Hit[]> {
  for await (const records of readRecords(searcher, '\n', scope)) {
    yield records.flatMap((record) => {
      const [, path, line, mark, text = ''] = /^(\.\/[^\0]*)\0(\d+)([:-])(.*?)\r?$/s.exec(record) ?? [];
      return path
        ? [{ path: withoutDots(path), line: Number(line), text, ...(mark === '-' && { context: true as const }) }]
        : [];
    });
  }
}

const withoutDots = (path: string) => path.replace(/^(\.\/)+/, '');

export async function* readRecords(
  searcher: Searcher,
  separator: string,
  { signal, onUnreadable }: SearchScope,
): AsyncIterable<string[]> {
  const stop = () => void searcher.kill();
  const ended = Promise.all([searcher.exited, text(searcher.stderr)]);
  ended.catch(stop);
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    yield* split(searcher.stdout, separator);
    const [{ code }, stderr] = await ended;
    signal?.throwIfAborted();
    // Code 2 without a message only means that some file could not be read.
    if (code === null || code > 2 || (code === 2 && isError(stderr))) {
      throw new Error(stderr.trim().replace(/^(rg|grep): /, '') || 'The search was ended before it had finished.');
    }
    if (code === 2 && stderr.trim() === '') onUnreadable?.();
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
  }
}

const isError = (stderr: string) => stderr.trim() !== '' && !stderr.includes('No files were searched');

async function* split(stream: Readable, separator: string): AsyncIterable<string[]> {
  const yieldIfDue = pace();
  let rest = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    const records = `${rest}${chunk}`.split(separator);
    rest = records.pop() ?? '';
    yield records;
    // Chunks that are waiting come with no turn of the event loop between them.
    await yieldIfDue();
  }
}
