import type { Position } from 'vscode-languageserver-types';

/** As a reader counts: from 1, and in characters. The protocol counts from 0, and in UTF-16 units. */
export interface Point {
  line: number;
  column: number;
}

export function pointAt(lines: string[], { line, character }: Position): Point {
  const before = lines[line]?.slice(0, character);
  return { line: line + 1, column: (before === undefined ? character : [...before].length) + 1 };
}

export function positionAt(lines: string[], { line, column }: Point): Position {
  return { line: line - 1, character: [...(lines[line - 1] ?? '')].slice(0, column - 1).join('').length };
}
