import type { ResultView } from '../../../shared/views.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import type { CodeLocation } from '../../code/lsp/navigate/locations.ts';
import type { QueryResult } from '../../code/lsp/navigate/query.ts';
import { permitted } from '../search/scope.ts';
import type { Outcome, ToolContext } from '../tool.ts';

export type LookupContext = Pick<ToolContext, 'checkout' | 'signal' | 'searchable'>;

const limit = 200;

function lineOf({ path, line, column, outside, text, label, depth = 0 }: CodeLocation): string {
  const notes = [label, outside && 'outside the project'].filter(Boolean).join(', ');
  return `${'  '.repeat(depth)}${path}:${line}:${column}${notes && ` (${notes})`}${text ? `: ${text}` : ''}`;
}

export function formatLocations(
  locations: CodeLocation[],
  none: string,
  { checkout, searchable }: LookupContext,
): string[] {
  if (locations.length === 0) return [none];
  const { results, notes } = permitted(locations, searchable);
  const lines = results.map(lineOf);
  if (lines.length <= limit) return [...lines, ...notes];
  const where = savedOutputsOf(checkout).save(lines.join('\n'), limit + 1);
  return [...lines.slice(0, limit), `[Showing ${limit} of ${lines.length}. ${where}]`, ...notes];
}

export function viewOf(locations: CodeLocation[]): ResultView {
  const inside = locations.filter(({ outside }) => !outside).slice(0, limit);
  return { kind: 'matches', matches: inside.map(({ path, line, text }) => ({ path, line, text })) };
}

export function listing({ value, source }: QueryResult<CodeLocation[]>, none: string, context: LookupContext): Outcome {
  return { text: [...formatLocations(value, none, context), source].join('\n'), view: viewOf(value) };
}
