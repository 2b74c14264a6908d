import type { ResultView } from '../../../shared/views.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import type { CodeLocation } from '../../code/lsp/navigate/locations.ts';
import type { QueryResult } from '../../code/lsp/navigate/query.ts';
import type { Outcome } from '../tool.ts';

const limit = 200;

function lineOf({ path, line, column, outside, text, label, depth = 0 }: CodeLocation): string {
  const notes = [label, outside && 'outside the project'].filter(Boolean).join(', ');
  return `${'  '.repeat(depth)}${path}:${line}:${column}${notes && ` (${notes})`}${text ? `: ${text}` : ''}`;
}

export function formatLocations(locations: CodeLocation[], none: string, checkout: Checkout): string[] {
  if (locations.length === 0) return [none];
  const lines = locations.map(lineOf);
  if (lines.length <= limit) return lines;
  const where = savedOutputsOf(checkout).save(lines.join('\n'), limit + 1);
  return [...lines.slice(0, limit), `[Showing ${limit} of ${lines.length}. ${where}]`];
}

export function viewOf(locations: CodeLocation[]): ResultView {
  const inside = locations.filter(({ outside }) => !outside).slice(0, limit);
  return { kind: 'matches', matches: inside.map(({ path, line, text }) => ({ path, line, text })) };
}

export function listing({ value, source }: QueryResult<CodeLocation[]>, none: string, checkout: Checkout): Outcome {
  return { text: [...formatLocations(value, none, checkout), source].join('\n'), view: viewOf(value) };
}
