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

/** Where a name stands as a whole word. */
export function occurrences(lines: string[], name: string): Position[] {
  const pattern = new RegExp(`(?<![\\p{L}\\p{M}\\p{N}_])${literal(name)}(?!${wordCharacter})`, 'gu');
  return lines.flatMap((text, line) => [...text.matchAll(pattern)].map(({ index }) => ({ line, character: index })));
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
