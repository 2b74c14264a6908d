import type { SymbolInformation, WorkspaceSymbol } from 'vscode-languageserver-types';
import { literal } from '../../../../shared/escape.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isWithin } from '../../../host/paths.ts';
import { filesWith } from '../names.ts';
import { type ServerGroup, serversOf } from '../servers.ts';
import { askDeclarations, type Declaration, guessDeclarations, kindName } from './declarations.ts';
import { declaredIn, locationOf } from './fallback.ts';
import { type CodeLocation, readLocations } from './locations.ts';
import { askServer, type QueryResult, withoutServer, withTextSearchFallback } from './query.ts';
import { readSource } from './target.ts';

const mostOpened = 20;
const mostServers = 3;

const fits = (name: string, query: string) => name.toLowerCase().includes(query.toLowerCase());

/** A file's outline. The variables inside functions are left out unless the query asks for them. */
export async function symbolsIn(
  checkout: Checkout,
  file: string,
  query: string,
  signal: AbortSignal,
): Promise<QueryResult<CodeLocation[]>> {
  const { path, text } = await readSource(checkout, file);
  const asked = askServer(checkout, path, signal, (context) => askDeclarations(context, path));
  const { value, source } = await withTextSearchFallback(asked, signal, () => guessDeclarations(path, text));
  const lines = text.split('\n');
  const wanted = ({ name, local }: Declaration) => (query ? fits(name, query) : !local);
  return {
    value: value
      .filter(wanted)
      .map((each) => ({ ...locationOf(path, lines, each), depth: query ? 0 : each.within.length })),
    source,
  };
}

/** The symbols under a folder whose name contains the query. Only the languages in which that text occurs are asked. */
export async function findSymbols(
  checkout: Checkout,
  folder: string,
  query: string,
  signal: AbortSignal,
): Promise<QueryResult<CodeLocation[]>> {
  const paths = await filesWith(checkout, `(?i)${literal(query)}`, { path: folder, limit: 2000, signal });
  const groups = await serversOf(checkout).group(paths);
  const guess = (files: string[]) => declaredIn(checkout, files, (all) => all.filter(({ name }) => fits(name, query)));
  const ask = ({ paths: files }: ServerGroup) =>
    askServer(checkout, files[0] ?? '', signal, async ({ server, signal }) => {
      await server.documents.show(files.slice(0, mostOpened));
      const found = await server.ask<(SymbolInformation | WorkspaceSymbol)[]>('workspace/symbol', { query }, signal);
      const matching = (found ?? [])
        .filter(({ name }) => fits(name, query))
        .map(({ name, kind, location }) => ({
          uri: location.uri,
          position: 'range' in location ? location.range.start : { line: 0, character: 0 },
          label: `${kindName(kind)} ${name}`,
        }));
      return (await readLocations(checkout, matching)).filter(
        ({ path, outside }) => !outside && isWithin(path, folder),
      );
    });

  // A word in a script or a manifest is no reason to download and start a server for it.
  const asked = groups.filter(({ supervisor }, index) => index === 0 || supervisor.running).slice(0, mostServers);
  const answers = await Promise.all(
    asked.map((group) => withTextSearchFallback(ask(group), signal, () => guess(group.paths))),
  );
  const rest = await guess(groups.filter((group) => !asked.includes(group)).flatMap((group) => group.paths));
  if (rest.items.length > 0 || answers.length === 0) {
    const reason =
      answers.length > 0 ? 'for the languages whose server is not running' : 'no source file has that text';
    answers.push({ value: rest.items, source: withoutServer(reason, rest.method) });
  }
  const isExact = ({ label }: CodeLocation) => Number(label?.endsWith(` ${query}`));
  return {
    value: answers
      .flatMap(({ value }) => value)
      .sort((a, b) => isExact(b) - isExact(a) || a.path.localeCompare(b.path) || a.line - b.line),
    source: [...new Set(answers.map(({ source }) => source))].join('\n'),
  };
}
