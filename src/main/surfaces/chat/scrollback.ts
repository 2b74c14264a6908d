import { count } from '../../../shared/format.ts';
import { blocksOf, unsettled } from '../../../shared/markdown.ts';
import { type Row, rowsOf } from '../../../shared/rows.ts';
import type { LiveState } from '../../../shared/session.ts';
import type { AssistantItem, Item } from '../../../shared/transcript.ts';
import { type DrawOptions, drawRow } from './draw/rows.ts';
import { paint, shown, wrap } from './draw/text.ts';

/** Something printed to the scrollback. It is drawn again when the terminal's width changes. */
export type ScrollbackEntry = (options: DrawOptions) => string[];

const itemsOnResume = 100;

function isOpen(item: Item): boolean {
  return item.kind === 'call' ? !item.result : item.kind === 'assistant' && item.streaming;
}

/** Moves what can no longer change out of the live part of the screen, which must stay shorter than the terminal. */
export class Scrollback {
  entries: ScrollbackEntry[] = [];
  /** What comes after the entries and is still changing. */
  open: Row[] = [];
  private printed = new Set<string>();
  /** The start of the streaming reply that is printed already. */
  private begun?: { key: string; text: string };

  add(entry: ScrollbackEntry): void {
    this.entries = [...this.entries, entry];
  }

  /** Starts on another session, of which only the end is printed. */
  begin(items: Item[]): void {
    const skipped = items.slice(0, -itemsOnResume);
    this.printed = new Set(skipped.map(({ key }) => key));
    this.begun = undefined;
    if (skipped.length > 0)
      this.remark(`… ${count(skipped.length, 'earlier step')}. "tenon sessions show" has them all.`);
  }

  follow(items: Item[], { status, pending }: LiveState): void {
    const fresh = items.slice(items.findLastIndex(({ key }) => this.printed.has(key)) + 1);
    if (this.begun && fresh[0]?.key !== this.begun.key) {
      this.begun = undefined;
      this.remark('That reply was cut off and was dropped.');
    }
    const ended = fresh.findLastIndex(({ kind }) => kind === 'turn_end');
    const open = fresh.findIndex((item, index) => index > ended && isOpen(item));
    const rows = rowsOf(open < 0 ? fresh : fresh.slice(0, open), []);
    const next = fresh[open];
    const reply = next?.kind === 'assistant' && next.text.trim() ? next : undefined;
    // More reads may still be added to the last group of reads.
    const growing = rows.at(-1)?.kind === 'quiet' && status !== 'idle' && pending.length === 0 && !reply;
    for (const row of growing ? rows.slice(0, -1) : rows) this.print(row);
    if (reply) this.printSettledBlocks(reply);
    const left = fresh.slice(fresh.findLastIndex(({ key }) => this.printed.has(key)) + 1);
    this.open = rowsOf(left, pending).map((row) => (row.kind === 'assistant' ? this.restOf(row) : row));
  }

  remark(text: string): void {
    this.add(({ width }) => wrap(paint.dim(shown(text)), width));
  }

  private print(row: Row) {
    const rest = row.kind === 'assistant' ? this.restOf(row) : row;
    for (const { key } of row.kind === 'quiet' ? row.items : [row]) this.printed.add(key);
    this.begun = undefined;
    this.add((options) => drawRow(rest, options));
  }

  private restOf(reply: AssistantItem): AssistantItem {
    const { begun } = this;
    if (begun?.key !== reply.key) return reply;
    const text = reply.text.replaceAll('\r\n', '\n').trimStart();
    return {
      ...reply,
      bot: undefined,
      reasoning: '',
      text: text.slice(text.startsWith(begun.text) ? begun.text.length : 0),
    };
  }

  private printSettledBlocks(reply: AssistantItem) {
    const rest = this.restOf(reply);
    const source = this.begun ? rest.text : rest.text.replaceAll('\r\n', '\n').trimStart();
    const text = blocksOf(source)
      .slice(0, -unsettled)
      .map(({ raw }) => raw)
      .join('');
    if (!text.trim() || !source.startsWith(text)) return;
    this.begun = { key: reply.key, text: (this.begun?.text ?? '') + text };
    this.add((options) => drawRow({ ...rest, text }, options));
  }
}
