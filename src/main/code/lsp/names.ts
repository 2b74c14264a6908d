import type { Position } from 'vscode-languageserver-types';
import { literal } from '../../../shared/escape.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { type SearchOptions, searchOf } from '../search/search.ts';
import type { Language } from './setup/language.ts';

/** Any of the names as a whole word, in ripgrep's syntax. */
export const wordPattern = (names: string[]) => `(?:^|[^\\w$])(?:${names.map(literal).join('|')})(?:$|[^\\w$])`;

export function globOf({ extensions }: Language): string {
  const endings = Object.keys(extensions);
  return endings.length > 1 ? `*{${endings.join(',')}}` : `*${endings[0]}`;
}

/** The files in which the pattern occurs. */
export async function filesWith(checkout: Checkout, pattern: string, options: SearchOptions): Promise<string[]> {
  const { results } = await searchOf(checkout).grep(pattern, { ...options, firstOnly: true });
  return results.map(({ path }) => path);
}

const wordCharacter = '[\\p{L}\\p{M}\\p{N}_$]';

const endsInWord = /[\p{L}\p{M}\p{N}_]$/u;
const startsInWord = new RegExp(`^${wordCharacter}`, 'u');

/** Where a name stands as a whole word. A pattern with Unicode's classes takes a millisecond to compile, so none is made. */
export function occurrences(lines: string[], name: string): Position[] {
  const found: Position[] = [];
  for (const [line, text] of name ? lines.entries() : []) {
    for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
      const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at + name.length, at + name.length + 2)];
      if (!endsInWord.test(before) && !startsInWord.test(after)) found.push({ line, character: at });
    }
  }
  return found;
}

/** The word at a position, or the one that ends there. */
export function wordAt(lines: string[], { line, character }: Position): string | undefined {
  const words = [...(lines[line] ?? '').matchAll(new RegExp(`${wordCharacter}+`, 'gu'))];
  return words.find((word) => word.index <= character && character <= word.index + word[0].length)?.[0];
}

/** `total` for `Cart.total`, `Cart::total` and Go's `(*Cart).total`, and for Java's `total(int)`. */
export function qualifiedParts(name: string): string[] {
  return name
    .replace(/(?<=[^\s.])\(.*\)$/, '')
    .split(/\.|::|#|->/)
    .map((part) => part.replace(/^[(*]+|\)$/g, ''))
    .filter(Boolean);
}
