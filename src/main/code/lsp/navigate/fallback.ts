import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout.ts';
import { type SearchOptions, searchOf } from '../../search/search.ts';
import { pointAt, readTexts } from '../client/convert.ts';
import { filesWith, globOf, occurrences, wordPattern } from '../names.ts';
import { serversOf } from '../servers.ts';
import { languageOf } from '../setup/table.ts';
import { type Declaration, guessDeclarations, named } from './declarations.ts';
import { type CodeLocation, excerpt } from './locations.ts';
import type { SymbolTarget } from './target.ts';

const mostParsed = 300;
const mostLines = 1000;

export function locationOf(path: string, lines: string[], { name, kind, position }: Declaration): CodeLocation {
  return { path, ...pointAt(lines, position), text: excerpt(lines[position.line]), label: `${kind} ${name}` };
}

/** The declarations in some files that `pick` keeps. */
export async function declaredIn(checkout: Checkout, paths: string[], pick: (all: Declaration[]) => Declaration[]) {
  const items: CodeLocation[] = [];
  const methods = new Set<string>();
  for (const [path, text] of await readTexts(checkout, paths.slice(0, mostParsed))) {
    const guess = await guessDeclarations(path, text);
    const picked = pick(guess.items);
    if (picked.length === 0) continue;
    const lines = text.split('\n');
    methods.add(guess.method);
    items.push(...picked.map((declaration) => locationOf(path, lines, declaration)));
  }
  const cut = paths.length > mostParsed ? ` of the first ${mostParsed} files` : '';
  return { items, method: `${[...methods].join(' and ') || 'text search'}${cut}` };
}

/** Limits a search to the files in the language of `path`. */
async function sameLanguage(checkout: Checkout, path: string, signal: AbortSignal): Promise<SearchOptions> {
  const language = languageOf(await serversOf(checkout).table(), path);
  const extension = /^\.\w+$/.exec(posix.extname(path));
  return { glob: language ? globOf(language) : extension ? `*${extension[0]}` : undefined, signal };
}

export async function searchDefinition(checkout: Checkout, { path, name, symbol }: SymbolTarget, signal: AbortSignal) {
  const paths = await filesWith(checkout, wordPattern([name]), await sameLanguage(checkout, path, signal));
  const { items, method } = await declaredIn(checkout, [path, ...paths], (all) => named(all, symbol ?? name));
  return { items: items.map(({ label, ...location }): CodeLocation => location), method };
}

export async function searchReferences(checkout: Checkout, { path, name }: SymbolTarget, signal: AbortSignal) {
  const { results, complete } = await searchOf(checkout).grep(wordPattern([name]), {
    ...(await sameLanguage(checkout, path, signal)),
    limit: mostLines,
  });
  const items = results.flatMap(({ path, line, text }): CodeLocation[] =>
    occurrences([text], name).map((position) => ({ path, ...pointAt([text], position), line, text: excerpt(text) })),
  );
  const cut = complete ? '' : `, stopped at ${mostLines} lines`;
  return { items, method: `text search${cut}, so any word of that spelling counts` };
}
