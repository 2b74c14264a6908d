import { lineEdits, splitLines } from './line-diff.ts';

export interface DraftHunk {
  /** Where it is in the draft's lines now. */
  start: number;
  end: number;
  original: string;
  proposed: string;
}

/** A proposed text under review. `lines` is always exactly what would be written. */
export interface Draft {
  lines: string[];
  hunks: DraftHunk[];
}

export type HunkState = 'kept' | 'dropped' | 'changed';

export function draftOf(original: string, proposed: string): Draft {
  const [old, lines] = [splitLines(original), splitLines(proposed)];
  const hunks = lineEdits(old, lines).map(({ from, to, start, end }) => ({
    start,
    end,
    original: old.slice(from, to).join(''),
    proposed: lines.slice(start, end).join(''),
  }));
  return { lines, hunks };
}

export function draftText(draft: Draft): string {
  return draft.lines.join('');
}

export function stateOf(draft: Draft, hunk: DraftHunk): HunkState {
  const text = draft.lines.slice(hunk.start, hunk.end).join('');
  if (text === hunk.proposed) return 'kept';
  return text === hunk.original ? 'dropped' : 'changed';
}

export function choose(draft: Draft, index: number, choice: 'kept' | 'dropped'): Draft {
  const chosen = draft.hunks[index];
  if (!chosen) return draft;
  const lines = splitLines(choice === 'kept' ? chosen.proposed : chosen.original);
  const growth = lines.length - (chosen.end - chosen.start);
  return {
    lines: draft.lines.slice(0, chosen.start).concat(lines, draft.lines.slice(chosen.end)),
    hunks: draft.hunks.map((hunk, at) =>
      at < index ? hunk : { ...hunk, start: hunk.start + (at > index ? growth : 0), end: hunk.end + growth },
    ),
  };
}

/** Updates the hunks' positions after the user has edited the text. Lines added at a hunk's edge become part of it. */
export function retype(draft: Draft, text: string): Draft {
  const lines = splitLines(text);
  const edits = lineEdits(draft.lines, lines);
  const follow = (line: number, side: 'start' | 'end') => {
    const edit = edits.findLast(({ from, to }) => from < line || (side === 'end' && from === line && to === line));
    if (!edit) return line;
    if (line >= edit.to) return line - edit.to + edit.end;
    // Inside an edit, old and new lines are matched one to one until the new ones end.
    return Math.min(edit.start + line - edit.from, edit.end);
  };
  let taken = 0;
  const hunks = draft.hunks.map((hunk) => {
    const start = Math.max(taken, follow(hunk.start, 'start'));
    taken = Math.max(start, follow(hunk.end, 'end'));
    return { ...hunk, start, end: taken };
  });
  return { lines, hunks };
}
