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
