import type { SourcePlace, Tally } from '../output/tally.ts';

const frame = /(?:^|\(|at (?:async )?)((?:file:\/\/)?\/.+|[^\s()]+):(\d+):(\d+)\)?$/;

/** The project's place in one line of a JavaScript stack trace. */
export function placeInFrame(line: string, tally: Tally): SourcePlace | undefined {
  const match = line.length < 1000 ? frame.exec(line.trim()) : null;
  return match ? tally.place(match[1], match[2], match[3]) : undefined;
}

/** Splits a JavaScript error into its message and its innermost place in the project. */
export function readStack(text: string, tally: Tally): { message: string; place?: SourcePlace } {
  const lines = text.split('\n');
  const frames = lines.filter((line) => /^\s+at /.test(line));
  return {
    message: lines.slice(0, frames[0] ? lines.indexOf(frames[0]) : undefined).join('\n'),
    place: frames.map((line) => placeInFrame(line, tally)).find(Boolean),
  };
}

export function loadErrorOf(message: string) {
  const syntax = /SyntaxError|Transform failed|Failed to parse|Parse failure|PARSE_ERROR|\bTS\d{4}\b/.test(message);
  const missing = /Cannot find (module|package)|does not provide an export|Failed to (load|resolve)/.test(message);
  return syntax && !missing ? 'compile_error' : 'import_error';
}
