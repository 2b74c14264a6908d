import type { ResultView } from '../../../shared/views.ts';
import type { Place } from '../../workspace/lsp/navigate/places.ts';
import type { Answer } from '../../workspace/lsp/navigate/query.ts';
import { savedOutputsOf } from '../../workspace/saved-output.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Outcome } from '../tool.ts';

const limit = 200;

function lineOf({ path, line, column, outside, text, label, depth = 0 }: Place): string {
  const notes = [label, outside && 'outside the project'].filter(Boolean).join(', ');
  return `${'  '.repeat(depth)}${path}:${line}:${column}${notes && ` (${notes})`}${text ? `: ${text}` : ''}`;
}

export function linesOf(places: Place[], none: string, workspace: Workspace): string[] {
  if (places.length === 0) return [none];
  const lines = places.map(lineOf);
  if (lines.length <= limit) return lines;
  const where = savedOutputsOf(workspace).save(lines.join('\n'), limit + 1);
  return [...lines.slice(0, limit), `[Showing ${limit} of ${lines.length}. ${where}]`];
}

export function viewOf(places: Place[]): ResultView {
  const inside = places.filter(({ outside }) => !outside).slice(0, limit);
  return { kind: 'matches', matches: inside.map(({ path, line, text }) => ({ path, line, text })) };
}

export function listing({ value, source }: Answer<Place[]>, none: string, workspace: Workspace): Outcome {
  return { text: [...linesOf(value, none, workspace), source].join('\n'), view: viewOf(value) };
}
