import { count } from '../../../shared/format.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf, type ProjectFile } from '../../checkout/files/files.ts';
import { findReadable, type Readable, refuseIfHoldsHidden } from '../../checkout/files/readable.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import type { Coverage } from '../../code/search/ranked/corpus.ts';
import type { LeftOut } from '../../code/search/search.ts';
import type { ToolContext } from '../tool.ts';

function searchable(found: ProjectFile, path: string): string {
  if (!found.stat) throw new Error(`${path} does not exist. Leave out path to search the whole project.`);
  if (found.stat.kind === 'other') throw new Error(`${path} is neither a file nor a folder.`);
  if (found.stat.kind === 'file' && isSecretFile(found.path)) {
    throw new Error(`Searches leave out secret files such as ${path}. read_file asks the user for it.`);
  }
  return found.path;
}

/** Where a search starts: a file or folder that exists, inside the project. */
export async function resolveScope(checkout: Checkout, path = '.'): Promise<string> {
  return path === '.' || path === '' ? '.' : searchable(await filesOf(checkout).resolve(path), path);
}

type Scope = Omit<Readable, 'file'> & { path: string };

/** The same for a search that may also start outside the project. */
export async function readableScope(checkout: Checkout, path = '.'): Promise<Scope> {
  if (path === '.' || path === '') return { checkout, path: '.', inProject: true, nameOf: (inner) => inner };
  const found = await findReadable(checkout, path);
  refuseIfHoldsHidden(found);
  return { ...found, path: searchable(found.file, path) };
}

const deniedNotes = (amount: number) =>
  amount > 0 ? [`[Left out ${count(amount, 'result')} that a rule denies.]`] : [];

/** Drops what was found in those of the project's files that a rule keeps from being read. */
export function permitted<Found extends { path: string }>(found: Found[], searchable: ToolContext['searchable']) {
  const kept = new Set([...new Set(found.map(({ path }) => path))].filter((path) => searchable(path)));
  const results = found.filter(({ path }) => kept.has(path));
  return { results, notes: deniedNotes(found.length - results.length) };
}

/** Drops the results that an `outside` rule denies, although the folder around them may be searched. */
export function withoutDenied<Result>(
  results: Result[],
  pathOf: (result: Result) => string,
  { outside, path: start }: Scope,
  context: Pick<ToolContext, 'deniesOutside'>,
): { results: Result[]; notes: string[] } {
  if (!outside || start !== '.') return { results, notes: [] };
  const isDenied = (path: string) =>
    context.deniesOutside({ path: `${outside.path}/${path}`, aliases: outside.aliases.map((one) => `${one}/${path}`) });
  const denied = new Set([...new Set(results.map(pathOf))].filter(isDenied));
  const kept = results.filter((result) => !denied.has(pathOf(result)));
  return { results: kept, notes: deniedNotes(results.length - kept.length) };
}

export function inScope(path: string): string {
  return path === '.' ? '' : ` in ${path}`;
}

const some = (paths: Iterable<string>) => {
  const all = [...paths].sort();
  return all.slice(0, 5).join(', ') + (all.length > 5 ? ', …' : '');
};

/** What a search did not cover, so that the model does not take its results as complete. */
export function leftOutNotes({ generated, secret, ignored = [], undecoded = [], unreadable }: LeftOut): string[] {
  const notes = [
    generated.size > 0 &&
      `Left out build output that git does not track: ${some(generated)}. Give it as path to search there.`,
    secret.size > 0 && `Left out, as they may hold secrets: ${some(secret)}`,
    ignored === 'unknown'
      ? 'Ignored files were left out. Give one, or its folder, as path to search there.'
      : ignored.length > 0 &&
        `Left out ignored or binary files that match: ${some(ignored)}. Give an ignored one as path.`,
    undecoded === 'unknown'
      ? 'Only files in UTF-8 were searched.'
      : undecoded.length > 0 && `Not fully searched, as they are not UTF-8: ${some(undecoded)}. Use read_file.`,
    unreadable && 'Some files or folders could not be opened, and were left out.',
  ];
  return notes.flatMap((note) => (note ? `[${note}]` : []));
}

const reasons = {
  binary: 'binary',
  large: 'over 1 MiB',
  minified: 'minified or lock files',
  unreadable: 'unreadable',
  overflow: 'past the limit of 100,000',
} as const;

export function coverageNote({ indexed, omitted }: Coverage): string {
  const parts = Object.entries(reasons).flatMap(([reason, wording]) => {
    const amount = omitted[reason as keyof typeof reasons];
    return amount ? [count(amount, wording, wording)] : [];
  });
  return `[Searched ${count(indexed, 'file')}.${parts.length > 0 ? ` Left out: ${parts.join(', ')}.` : ''}]`;
}
