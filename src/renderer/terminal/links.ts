import type { IBufferCellPosition, ILink, Terminal } from '@xterm/xterm';
import { findPlaces } from '../../shared/places.ts';
import { openPrintedPlace } from '../state/layout.ts';

const longestWrap = 20;

/** The links to files in the line that a row belongs to. Rows count from 1. */
export function placeLinks(terminal: Terminal, row: number): ILink[] {
  const rowAt = (y: number) => terminal.buffer.active.getLine(y - 1);
  let first = row;
  while (rowAt(first)?.isWrapped && row - first < longestWrap) first--;
  let text = '';
  // A wide character takes two cells, and a cell may hold several code units.
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y === first || (rowAt(y)?.isWrapped && y - row < longestWrap); y++) {
    const line = rowAt(y);
    for (let x = 1; x <= terminal.cols; x++) {
      const cell = line?.getCell(x - 1);
      if (cell?.getWidth()) text += cell.getChars() || ' ';
      while (cells.length < text.length) cells.push({ x, y });
    }
  }
  return findPlaces(text).flatMap((place) => {
    const [start, end] = [cells[place.start], cells[place.end - 1]];
    if (!start || !end) return [];
    return { range: { start, end }, text: text.slice(place.start, place.end), activate: () => openPrintedPlace(place) };
  });
}
