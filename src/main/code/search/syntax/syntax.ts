import type { Checkout } from '../../../checkout/checkout.ts';
import { WorkerCalls } from '../../../concurrency/worker-calls.ts';
import { type SearchOptions, type SearchResults, searchOf } from '../search.ts';
import { inBatches, readSources } from '../sources.ts';
import { languageNames, languages, languagesNamed, type SyntaxLanguage, syntaxLanguageOf } from './languages.ts';
import type { OutlineSymbol } from './outline.ts';
import type { StructuralHit } from './patterns.ts';
import type { SyntaxWorker } from './syntax.worker.ts';

const otherCode = /\.(vue|svelte|astro|rb|php|cs|kts?|swift|scala|dart|lua|exs?|zig|hs|sh)$/;
const worker = new WorkerCalls<SyntaxWorker>('syntax');

/** The symbols that a file defines, in order. Nothing for a language without a grammar. */
export async function outline(path: string, text: string): Promise<OutlineSymbol[] | undefined> {
  const language = syntaxLanguageOf(path);
  return language && Object.keys(language.symbols).length > 0 ? worker.call('outline', language, text) : undefined;
}

export interface StructuralOptions extends Pick<SearchOptions, 'path' | 'signal'> {
  language?: string;
  limit: number;
}

/**
 * Code that has the shape of an ast-grep pattern. `unread` are the files that were too large or unreadable,
 * and `otherLanguages` those that might match but have no grammar.
 */
export async function findStructure(
  checkout: Checkout,
  pattern: string,
  { language, limit, ...scope }: StructuralOptions,
): Promise<SearchResults<StructuralHit> & { unread: string[]; otherLanguages: string[] }> {
  const wanted = language ? languagesNamed(language) : languages;
  const { results: paths, leftOut } = await candidates(checkout, pattern, scope);
  const present = await languagesPresent(checkout, wanted, paths, scope);
  const checks = await worker.call('check', pattern, present);
  const usable = checks.filter((check) => check.usable).map((check) => check.language);
  const results: StructuralHit[] = [];
  const unread: string[] = [];
  for (const batch of inBatches(
    paths.filter((path) => syntaxLanguageOf(path, usable)),
    32,
  )) {
    scope.signal?.throwIfAborted();
    const sources = await readSources(checkout, batch);
    unread.push(...sources.filter(({ bytes }) => !bytes).map(({ path }) => path));
    results.push(...(await worker.call('find', pattern, usable, sources, limit + 1)));
    if (results.length > limit) break;
  }
  if (results.length === 0 && checks.every(({ problem }) => problem)) {
    const reasons = checks.map((check) => `as ${check.language.names[0]}, ${check.problem}`).join('; ');
    throw new Error(
      `The pattern does not parse: ${reasons}. Write one complete piece of code, with $NAME for a node and $$$NAME for any number, such as log($$$ARGS).`,
    );
  }
  const otherLanguages = language ? [] : paths.filter((path) => !syntaxLanguageOf(path) && otherCode.test(path));
  return {
    results: results.slice(0, limit),
    complete: results.length <= limit,
    leftOut: { ...leftOut, secret: new Set() },
    unread,
    otherLanguages,
  };
}

/** Only a file that has the pattern's longest word can match, and looking for that is far cheaper than parsing. */
async function candidates(checkout: Checkout, pattern: string, scope: SearchOptions): Promise<SearchResults<string>> {
  const words = pattern.replace(/\$+[A-Z0-9_]*/g, ' ').match(/\w+/g) ?? [];
  const [word] = words.sort((a, b) => b.length - a.length);
  if (!word) return searchOf(checkout).glob(scope);
  const found = await searchOf(checkout).grep(word, { ...scope, firstOnly: true, explainEmpty: true });
  return { ...found, results: found.results.map(({ path }) => path) };
}

/** The languages that the pattern is read in: those of the candidates, or else of any file in scope. */
async function languagesPresent(checkout: Checkout, wanted: SyntaxLanguage[], paths: string[], scope: SearchOptions) {
  const used = (files: string[]) => [...new Set(files.flatMap((path) => syntaxLanguageOf(path, wanted) ?? []))];
  const ofCandidates = used(paths);
  const present = ofCandidates.length > 0 ? ofCandidates : used((await searchOf(checkout).glob(scope)).results);
  if (present.length > 0) return wanted.filter((language) => present.includes(language));
  if (wanted !== languages) return wanted.slice(0, 1);
  throw new Error(`No file there is in a language with a grammar (${languageNames}). Use grep.`);
}
