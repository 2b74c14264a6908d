import type { Location, Position } from 'vscode-languageserver-types';
import { count } from '../../../../shared/format.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { filesOf } from '../../../checkout/files/files.ts';
import { Deadline } from '../../../concurrency/timing.ts';
import { positionAt, sourceText, uriOf } from '../client/convert.ts';
import { filesWith, globOf, occurrences, qualifiedParts, wordAt, wordPattern } from '../names.ts';
import { askDeclarations, guessDeclarations, named } from './declarations.ts';
import { serverLocationsOf } from './locations.ts';
import { Ambiguous, type QueryContext } from './query.ts';

const openedAtOnce = 40;
const mostOpened = 500;
const readingSeconds = 10;

export interface SymbolArguments {
  path: string;
  line?: number;
  column?: number;
  symbol?: string;
}

/** The name that a call is about. */
export interface SymbolTarget {
  path: string;
  text: string;
  name: string;
  /** As the caller spelled it, if it was given without a line. */
  symbol?: string;
  /** The positions that the caller may mean. */
  candidates: [Position, ...Position[]];
}

export async function readSource(checkout: Checkout, spelled: string): Promise<{ path: string; text: string }> {
  const { path, bytes } = await filesOf(checkout).load(spelled);
  if (!bytes) throw new Error(`${path} does not exist.`);
  const text = sourceText(bytes);
  if (text === undefined)
    throw new Error(`${path} is binary or larger than 1 MiB, the limit for a source file. Use grep.`);
  return { path, text };
}

export async function targetOf(
  checkout: Checkout,
  { line, column, symbol, ...args }: SymbolArguments,
): Promise<SymbolTarget> {
  const { path, text } = await readSource(checkout, args.path);
  const lines = text.split('\n');
  const length = lines.length - Number(text.endsWith('\n'));
  if (line && line > length) throw new Error(`${path} has only ${count(length, 'line')}.`);
  const lineNote = line ? ` That line is: ${lines[line - 1]?.slice(0, 200)}` : '';
  const position = line && column ? positionAt(lines, { line, column }) : undefined;
  const word = position && wordAt(lines, position);
  const name = symbol && (qualifiedParts(symbol).at(-1) ?? symbol);
  if (position && word && (!name || name === word)) return { path, text, name: word, candidates: [position] };
  if (!name)
    throw new Error(
      position ? `There is no name at ${path}:${line}:${column}.${lineNote}` : 'Give symbol, or line and column.',
    );
  const [first, ...others] = occurrences(lines, name).filter((each) => !line || each.line === line - 1);
  if (first) return { path, text, name, symbol: line ? undefined : symbol, candidates: [first, ...others] };
  throw new Error(
    `${name} does not occur in ${path}${line ? `:${line}.${lineNote}` : '. lsp_symbols with a query finds its file.'}`,
  );
}

/** The parameters that name the target to a server: its declaration in the file, or else its first use in code. */
export async function positionParams(context: QueryContext, { path, text, name, symbol, candidates }: SymbolTarget) {
  const { server, signal } = context;
  const at = (position: Position) => ({ textDocument: { uri: uriOf(server.checkout, path) }, position });
  if (!symbol || candidates.length === 1) return at(candidates[0]);
  const declarations = await askDeclarations(context, path).catch(
    async () => (await guessDeclarations(path, text)).items,
  );
  const fitting = named(declarations, symbol);
  // Overloads, and a prototype with its body, are one symbol. A constructor is named after its class.
  const distinct = new Map(
    fitting
      .filter(({ kind }) => kind !== 'constructor')
      .map((each) => [[...each.within, each.name].flatMap(qualifiedParts).join('.'), each]),
  );
  const exact = distinct.get(qualifiedParts(symbol).join('.'));
  if (!exact && distinct.size > 1) {
    const choices = [...distinct].map(([whole, { position }]) => `${whole} (line ${position.line + 1})`);
    throw new Ambiguous(
      `${symbol} could be ${choices.slice(0, 10).join(' or ')}. Give its whole name, or its line too.`,
    );
  }
  const sameName = fitting.length === 0 ? named(declarations, name) : [];
  if (sameName.length > 1)
    throw new Ambiguous(`${path} has several ${name}, and none is ${symbol}. Give its line too.`);
  const declared = exact ?? fitting[0];
  if (declared) return at(declared.position);
  for (const position of candidates.slice(0, 10)) {
    const found = await server.ask<Location[]>('textDocument/definition', at(position), signal).catch(() => null);
    if (serverLocationsOf(found).length > 0) return at(position);
  }
  return at(candidates[0]);
}

/**
 * Opens the other files that have the name, and returns them all. In a project without a build file, a server
 * knows only the files that are open and those that they import. If `needs` is `every` file and there are too
 * many, the result says so.
 */
export async function openFilesWithName(
  context: QueryContext,
  { path, name }: Pick<SymbolTarget, 'path' | 'name'>,
  needs: 'every' | 'some',
): Promise<string[]> {
  const { server, signal } = context;
  const { checkout, plan, documents } = server;
  const paths = await filesWith(checkout, wordPattern([name]), {
    path: plan.root,
    glob: globOf(plan.language),
    limit: mostOpened + 1,
    signal,
  });
  const unopened = paths.slice(0, mostOpened).filter((each) => documents.textOf(each) === undefined);
  const reading = new Deadline(readingSeconds, 'The server is still reading the files', signal).signal;
  do {
    const batch = unopened.splice(0, openedAtOnce);
    await documents.show([...batch, path]);
    // The answer for a file shows that the server has read it.
    await Promise.allSettled(batch.map((each) => askDeclarations({ server, signal: reading }, each)));
  } while (needs === 'every' && unopened.length > 0 && !reading.aborted);
  if (needs === 'every' && (unopened.length > 0 || paths.length > mostOpened)) {
    context.warning = `[This may be incomplete: too many files have the word ${name} to open them all, and without a build file the server does not know the rest. Check with grep.]`;
  }
  return paths;
}
