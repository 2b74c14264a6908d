import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fuzzysort from 'fuzzysort';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { searchOf } from './search.ts';

const shown = 20;
/** Scoring is slow, so of each kind of match only this many are scored: those with the shortest paths. */
const mostScored = 300;

const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);
const folded = (text: string) =>
  (/[^ -~]/.test(text) ? text.normalize('NFD').replace(/\p{M}/gu, '') : text).toLowerCase();

/** A bit for each letter of the text, so that most files are ruled out without reading their names. */
function lettersOf(text: string): number {
  let letters = 0;
  for (let at = 0; at < text.length; at++) letters |= 1 << (text.charCodeAt(at) % 32);
  return letters;
}

function indexOf(paths: string[]) {
  const files = paths.toSorted((a, b) => a.length - b.length);
  const part = (texts: string[]) => ({ texts, letters: Int32Array.from(texts, lettersOf) });
  const whole = files.map(folded);
  return { paths, files, whole: part(whole), name: part(whole.map(nameOf)) };
}

type Index = ReturnType<typeof indexOf>;

function hasInOrder(text: string, word: string): boolean {
  for (let [index, at] = [0, -1]; index < word.length; index++) {
    at = text.indexOf(word.charAt(index), at + 1);
    if (at < 0) return false;
  }
  return true;
}

type Matches = (text: string, word: string) => boolean;

/** The kinds of match, the best first. Each word of a query must match. */
const matchKinds: [part: 'name' | 'whole', matches: Matches][] = [
  ['name', (text, word) => text.startsWith(word)],
  ['name', (text, word) => text.includes(word)],
  ['whole', (text, word) => text.includes(word)],
  ['name', hasInOrder],
  ['whole', hasInOrder],
];

/** The positions of the first texts that match. */
function firstMatches({ texts, letters }: Index['name'], words: string[], matches: Matches): number[] {
  const wanted = lettersOf(words.join(''));
  const found: number[] = [];
  for (let at = 0; at < texts.length && found.length < mostScored; at++) {
    if (((letters[at] ?? 0) & wanted) !== wanted) continue;
    const text = texts[at] ?? '';
    if (words.every((word) => matches(text, word))) found.push(at);
  }
  return found;
}

function bestMatches(index: Index, query: string): string[] {
  const words = folded(query).split(/\s+/);
  const found = new Set<string>();
  for (const [part, matches] of matchKinds) {
    if (found.size >= shown) break;
    if (part === 'name' && query.includes('/')) continue;
    const candidates = firstMatches(index[part], words, matches).map((at) => {
      const path = index.files[at] ?? '';
      return { path, target: fuzzysort.prepare(part === 'name' ? nameOf(path) : path) };
    });
    for (const { obj } of fuzzysort.go(query, candidates, { key: 'target', limit: shown, threshold: 0 }))
      found.add(obj.path);
  }
  return [...found];
}

/** Finds files for the user, so unlike a model's search it includes those that hold secrets. */
class QuickOpen {
  private index?: Index;
  private listing?: Promise<Index>;

  constructor(private readonly checkout: Checkout) {}

  refresh(): Promise<Index> {
    this.listing ??= this.list().finally(() => {
      this.listing = undefined;
    });
    return this.listing;
  }

  async find(typed: string): Promise<string[]> {
    const index = this.index ?? (await this.refresh());
    const query = typed.trim().replaceAll('\\', '/').replace(/^\.\//, '');
    if (!query) return index.files.slice(0, shown);
    const found = bestMatches(index, query);
    // An ignored file is not in the list, but its whole path opens it, as does an absolute one.
    const exact = /[./]/.test(query) && !found.includes(query) ? await this.existing(query) : undefined;
    return [...new Set([...(exact ? [exact] : []), ...found])].slice(0, shown);
  }

  /** A program may print a path from one of the project's folders, or from where a container has mounted the project. */
  async locate(printed: string): Promise<string[]> {
    const exact = await this.existing(printed);
    if (exact) return [exact];
    const { paths } = await this.refresh();
    const given = posix.normalize(printed.replaceAll('\\', '/')).replace(/^(?:\.\.\/|\/)+/, '');
    const sameName = paths.filter((path) => nameOf(path).endsWith(nameOf(given)));
    // A link starts after the last space of its path.
    const longer = sameName.filter((path) =>
      ['/', ' '].some((before) => `${this.checkout.root}/${path}`.endsWith(before + given)),
    );
    const shorter = sameName.filter((path) => path.includes('/') && given.endsWith(`/${path}`));
    return (longer.length > 0 ? longer : shorter).slice(0, 100);
  }

  private async existing(path: string): Promise<string | undefined> {
    const file = await filesOf(this.checkout)
      .resolve(path)
      .catch(() => undefined);
    return file?.stat?.kind === 'file' ? file.path : undefined;
  }

  private async list(): Promise<Index> {
    const { results, leftOut } = await searchOf(this.checkout).glob({});
    const paths = [...results, ...[...leftOut.secret].sort()];
    if (!this.index || !isDeepStrictEqual(paths, this.index.paths)) this.index = indexOf(paths);
    return this.index;
  }
}

export const quickOpenOf = perCheckout((checkout) => new QuickOpen(checkout));
