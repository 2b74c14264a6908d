import { lineEdits, splitLines } from '../../../../shared/line-diff.ts';
import type { Finding } from '../../../../shared/views.ts';

export interface Version {
  text: string;
  errors: Finding[];
}

/** Maps a line of `after` to the line of `before` that it still is. Lines count from 1. */
function formerLines(before: string, after: string): (line: number) => number | undefined {
  const edits = lineEdits(splitLines(before), splitLines(after));
  return (line) => {
    const edit = edits.findLast(({ start }) => start < line);
    if (!edit) return line;
    return line > edit.end ? line - edit.end + edit.to : undefined;
  };
}

/** Messages quote line numbers, which an edit above them shifts. */
const gist = ({ rule, message }: Finding) => `${rule} ${message.replace(/\b\d+\b/g, '')}`;

/** The errors of `after` that `before` did not have. Each old error excuses one, and first the one on its own line. */
export function addedErrors(before: Version, after: Version): Finding[] {
  const formerLine = formerLines(before.text, after.text);
  const old = new Map(before.errors.map((error) => [error, gist(error)]));
  const excused = (fits: (error: Finding, itsGist: string) => boolean) => {
    for (const [error, itsGist] of old) if (fits(error, itsGist)) return old.delete(error);
    return false;
  };
  return after.errors
    .filter((error) => {
      const [line, wanted] = [formerLine(error.line), gist(error)];
      return !excused((each, itsGist) => each.line === line && itsGist === wanted);
    })
    .filter(({ rule, message }) => !excused((each) => each.rule === rule && each.message === message));
}
