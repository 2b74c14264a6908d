import { count } from '../../shared/format.ts';
import { limits } from '../../shared/limits.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import { savedOutputsOf } from '../checkout/saved-output.ts';
import type { Outcome } from '../tools/tool.ts';

/** What the model gets: the text as it is, or its start and the place where all of it is saved. */
export function resultText({ text, failed, seen }: Outcome, checkout: Checkout): string {
  const shown = text || '(no output)';
  const marked = failed && !shown.startsWith('Error:') ? `Error: ${shown}` : shown;
  if (marked.length <= limits.resultCharacters + 500) return marked;
  const lastBreak = marked.lastIndexOf('\n', limits.resultCharacters);
  const end = lastBreak > limits.resultCharacters - 2000 ? lastBreak : limits.resultCharacters;
  const start = marked.slice(0, end).toWellFormed();
  const nextLine = start.split('\n').length + Number(end === lastBreak);
  // Saved output is read with no card, so a secret file's content is never copied there.
  const isSecret = Object.keys(seen ?? {}).some(isSecretFile);
  const advice = isSecret ? 'Read the file for the rest.' : savedOutputsOf(checkout).save(marked, nextLine);
  return `${start}\n[Cut: ${count(marked.length - end, 'more character')}. ${advice}]`;
}
