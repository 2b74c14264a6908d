import { posix } from 'node:path';
import type { EventOf, FilesSeen, LineRange, SessionEvent } from '../../../../shared/events.ts';
import { lineEdits, splitLines } from '../../../../shared/line-diff.ts';
import { sha256 } from '../../../store/hash.ts';
import type { FileChange } from '../../changes/change.ts';
import { TextFile } from '../text-file.ts';

interface KnownFile {
  hash: string;
  /** Absent when the model knows every line. */
  lines?: LineRange[];
  /** The events that showed it those lines, with the length of their text where that can be shortened. */
  sources: { seq: number; length: number }[];
}

const linesOf = (bytes: Buffer) => splitLines(new TextFile(bytes).text);

function hasLine(ranges: LineRange[], line: number): boolean {
  return ranges.some(([from, to]) => from <= line && line <= to);
}

/** Joins line numbers, in rising order, into ranges. */
export function rangesOf(lines: number[]): LineRange[] {
  const ranges: LineRange[] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

/** What a model knows of the project's files, as derived from the events of its conversation. */
export class KnownFiles {
  private readonly files = new Map<string, KnownFile>();

  constructor(private readonly events: readonly SessionEvent[]) {
    for (const event of events) {
      if (event.type === 'user' || event.type === 'result') this.learn(event);
      if (event.type === 'compacted') this.forget(({ seq }) => seq <= event.through);
      if (event.type === 'pruned') this.forget(({ seq, length }) => seq <= event.through && length > event.keep);
    }
  }

  /** The hash that the file had when the model last saw it. */
  hash(path: string): string | undefined {
    return this.files.get(path)?.hash;
  }

  /** For a later step of the same call, which builds on an earlier one. */
  assume(change: FileChange): void {
    this.learn({ ...this.after([change]), seq: Infinity, text: '' });
  }

  /** Whether one result about the file, such as a search or a command's output, has shown the model all of `lines`. */
  wasShown(path: string, lines: string[]): boolean {
    const name = posix.basename(path);
    const wanted = lines.flatMap((line) => line.trim() || []);
    const callsOnFile = new Set(
      this.events.flatMap((event) =>
        event.type === 'proposed' && event.proposal.kind === 'command' && event.proposal.line.includes(name)
          ? event.call
          : [],
      ),
    );
    const shows = ({ call, status, text, seen }: EventOf<'result'>) =>
      status === 'done' &&
      !seen &&
      (callsOnFile.has(call) || text.includes(name)) &&
      wanted.every((line) => text.includes(line));
    return wanted.length > 0 && this.events.some((event) => event.type === 'result' && shows(event));
  }

  /** The lines that a change from `before` to `after` removes or replaces although the model does not know them. */
  unreadLinesLost(path: string, before: Buffer, after: Buffer): LineRange[] {
    const known = this.files.get(path)?.lines;
    if (!known) return [];
    const old = linesOf(before);
    const removed = lineEdits(old, linesOf(after)).flatMap(({ from, to }) =>
      Array.from({ length: to - from }, (_, index) => from + index + 1),
    );
    return rangesOf(removed.filter((line) => !hasLine(known, line)));
  }

  /** What the model knows once its own changes are written: the lines that it knew, where they are now, and the new ones. */
  after(changes: FileChange[]): Required<FilesSeen> {
    const result: Required<FilesSeen> = { seen: {}, seenLines: {} };
    for (const change of changes) {
      if (!change.after || !change.known) continue;
      result.seen[change.path] = sha256(change.after);
      const source = changes.find(({ path }) => path === change.movedFrom) ?? change;
      const known = this.files.has(source.path) ? this.files.get(source.path)?.lines : [];
      if (known && source.before) result.seenLines[change.path] = moveLines(known, source.before, change.after);
    }
    return result;
  }

  private learn(event: FilesSeen & { seq: number; text: string; type?: string; view?: { kind: string } }): void {
    const isEdit = event.view?.kind === 'edit';
    const source = { seq: event.seq, length: event.type === 'result' && !isEdit ? event.text.length : 0 };
    for (const [path, hash] of Object.entries(event.seen ?? {})) {
      const earlier = this.files.get(path);
      const lines = event.seenLines?.[path];
      const sources = [...(earlier?.sources ?? []), source];
      if (isEdit) this.files.set(path, { hash, lines, sources });
      else if (!lines || earlier?.hash !== hash) this.files.set(path, { hash, lines, sources: [source] });
      else if (earlier.lines) this.files.set(path, { hash, lines: [...earlier.lines, ...lines], sources });
    }
  }

  /** Text that was dropped to make room can no longer be copied, although the file has not changed. */
  private forget(isDropped: (source: KnownFile['sources'][number]) => boolean): void {
    for (const [path, { hash, sources }] of this.files) {
      if (sources.some(isDropped)) this.files.set(path, { hash, lines: [], sources: [] });
    }
  }
}

function moveLines(known: LineRange[], before: Buffer, after: Buffer): LineRange[] {
  const [old, next] = [linesOf(before), linesOf(after)];
  const end = { from: old.length, to: old.length, start: next.length, end: next.length };
  const lines: number[] = [];
  let kept = 0;
  for (const edit of [...lineEdits(old, next), end]) {
    for (let line = kept + 1; line <= edit.from; line++) {
      if (hasLine(known, line)) lines.push(line + edit.start - edit.from);
    }
    for (let line = edit.start + 1; line <= edit.end; line++) lines.push(line);
    kept = edit.to;
  }
  return rangesOf(lines);
}
