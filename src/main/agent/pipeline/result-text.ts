import { limits } from '../../../shared/limits.ts';
import type { Outcome } from '../../tools/tool.ts';

/** What the model gets. */
export function resultText({ text, failed }: Outcome, _root: string): string {
  const shown = text || '(no output)';
  const marked = failed && !shown.startsWith('Error:') ? `Error: ${shown}` : shown;
  const excess = marked.length - limits.resultCharacters;
  if (excess <= 500) return marked;
  const advice = 'To get the rest, ask for less at a time: a narrower path or pattern, or an offset.';
  return `${marked.slice(0, limits.resultCharacters).toWellFormed()}\n[Cut: ${excess} more characters. ${advice}]`;
}
