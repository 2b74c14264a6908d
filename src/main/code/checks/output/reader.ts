import { stripVTControlCharacters } from 'node:util';
import { JSONParser } from '@streamparser/json';
import { parseJson } from '../../../../shared/json.ts';
import type { Tally } from './tally.ts';

export type StreamName = 'stdout' | 'stderr';

/** A JSON report on standard output, of which only the parts at `paths` are ever held. */
export interface JsonReport {
  /** Matches the report's first characters. */
  opens: RegExp;
  paths: string[];
  /** `key` is the part's own key, or that of the array it is in. */
  part(value: unknown, key: string): void;
}

/** Understands one program's output. */
export interface OutputReader {
  /** Returns true for a line that is meant for programs, which keeps it out of the tail. */
  line?(text: string, stream: StreamName): boolean | undefined;
  json?: JsonReport;
  end?(): void;
}

export interface OutputSink {
  write(text: string, stream: StreamName): void;
  end(): void;
}

/** Longer lines are cut. */
const lineCharacters = 64_000;
/** No report's opening is longer, so this much is enough to see one that is split between chunks. */
const openingCharacters = 64;

/** Feeds a program's output to `reader` as it arrives, in memory that does not grow with it. */
export function readOutput(reader: OutputReader, tally: Tally): OutputSink {
  const unfinished = { stdout: '', stderr: '' };
  let report: JSONParser | undefined;

  function finishLine(stream: StreamName) {
    const raw = unfinished[stream].trimEnd();
    unfinished[stream] = '';
    const line = raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw;
    if (!reader.line?.(line, stream)) tally.echo(line);
  }

  function splitLines(text: string, stream: StreamName) {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) finishLine(stream);
      unfinished[stream] += piece.slice(0, lineCharacters - unfinished[stream].length);
    }
  }

  function openReport({ paths, part }: JsonReport): JSONParser {
    const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 64 * 1024 });
    parser.onValue = ({ value, key, stack }) => part(value, String(typeof key === 'number' ? stack.at(-1)?.key : key));
    parser.onEnd = parser.onError = () => {
      report = undefined;
    };
    return parser;
  }

  let lookBehind = '';
  function writeStdout(text: string, json: JsonReport) {
    if (report) return report.write(text);
    const seen = lookBehind + text;
    const start = seen.search(json.opens);
    if (start < 0) {
      lookBehind = seen.slice(-openingCharacters);
      return splitLines(text, 'stdout');
    }
    splitLines(seen.slice(lookBehind.length, start), 'stdout');
    if (start < lookBehind.length) unfinished.stdout = '';
    lookBehind = '';
    report = openReport(json);
    report.write(seen.slice(start));
  }

  return {
    write: (text, stream) =>
      stream === 'stdout' && reader.json ? writeStdout(text, reader.json) : splitLines(text, stream),
    end() {
      finishLine('stdout');
      finishLine('stderr');
      reader.end?.();
    },
  };
}

/** The value of a line that is a JSON object, or nothing. */
export function jsonLine(line: string): unknown {
  return line.startsWith('{') ? parseJson(line) : undefined;
}
