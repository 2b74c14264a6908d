import type { ResultView } from '../../../shared/views.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import type { Place } from '../../code/lsp/navigate/places.ts';
import type { Answer } from '../../code/lsp/navigate/query.ts';
import type { Outcome } from '../tool.ts';

const limit = 200;

function lineOf({ path, line, column, outside, text, label, depth = 0 }: Place): string {
  const notes = [label, outside && 'outside the project'].filter(Boolean).join(', ');
  return `${'  '.repeat(depth)}${path}:${line}:${column}${notes && ` (${notes})`}${text ? `: ${text}` : ''}`;
}

export function linesOf(places: Place[], none: string, checkout: Checkout): string[] {
  if (places.length === 0) return [none];
  const lines = places.map(lineOf);
  if (lines.length <= limit) return lines;
  const where = savedOutputsOf(checkout).save(lines.join('\n'), limit + 1);
  return [...lines.slice(0, limit), `[Showing ${limit} of ${lines.length}. ${where}]`];
}

export function viewOf(places: Place[]): ResultView {
  const inside = places.filter(({ outside }) => !outside).slice(0, limit);
  return { kind: 'matches', matches: inside.map(({ path, line, text }) => ({ path, line, text })) };
}

export function listing({ value, source }: Answer<Place[]>, none: string, checkout: Checkout): Outcome {
  return { text: [...linesOf(value, none, checkout), source].join('\n'), view: viewOf(value) };
}
