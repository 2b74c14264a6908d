import { count } from './format.ts';
import type { Pending, PendingApproval } from './session.ts';
import type { AssistantItem, CallItem, Item } from './transcript.ts';

export type QuietItem = CallItem | AssistantItem;

/** Reads and searches that came one after another, with the thinking between them. */
export interface QuietRun {
  kind: 'quiet';
  key: string;
  seq: number;
  bot?: string;
  items: QuietItem[];
}

export interface WaitingCard {
  kind: 'waiting';
  key: string;
  seq: number;
  pending: PendingApproval;
}

export type Row = Item | QuietRun | WaitingCard;

/** Results that are worth a row of their own although the call changed nothing. */
const ownRowViews = new Set<string | undefined>(['answer', 'question', 'citations']);

function isQuiet(item: Item): item is QuietItem {
  if (item.kind === 'assistant') return !item.streaming && !item.text.trim();
  if (item.kind !== 'call' || item.proposal?.kind !== 'read') return false;
  return item.children.length === 0 && !ownRowViews.has(item.result?.view?.kind);
}

/** A call has no row before it is prepared, nor while its card waits at the end of the conversation. */
export function rowsOf(items: Item[], pending: Pending[]): Row[] {
  const rows: Row[] = [];
  for (const item of items) {
    if (item.kind === 'call' && !item.result && item.children.length === 0) {
      if (!item.proposal || pending.some(({ call }) => call === item.id)) continue;
    }
    const last = rows.at(-1);
    if (!isQuiet(item)) rows.push(item);
    else if (last?.kind === 'quiet' && last.bot === item.bot) last.items.push(item);
    else rows.push({ kind: 'quiet', key: item.key, seq: item.seq, bot: item.bot, items: [item] });
  }
  return rows;
}

/** A card waits at the end, however deep the sub-agent that asks, so that it cannot be missed. */
export function waitingCards(pending: Pending[]): WaitingCard[] {
  return pending
    .filter((waiting) => waiting.kind === 'approval')
    .map((waiting) => ({ kind: 'waiting', key: `waiting:${waiting.id}`, seq: Infinity, pending: waiting }));
}

/** Whether two rows draw the same. */
export function sameRow(one: Row, other: Row): boolean {
  if (one.kind !== 'quiet' || other.kind !== 'quiet') return one === other;
  return one.items.length === other.items.length && one.items.every((item, index) => item === other.items[index]);
}

/** Such as "Read 3 files, searched twice". */
export function describeCalls(calls: CallItem[]): string {
  const reads = calls.flatMap(({ proposal }) => (proposal?.kind === 'read' ? [proposal] : []));
  const of = (kind: string) => reads.filter(({ activity }) => activity === kind);
  const files = new Set(of('read').flatMap(({ paths, summary }) => paths ?? [summary])).size;
  const searches = of('search').length;
  const others = [...new Set(of('other').map(({ summary }) => summary))];
  const parts = [
    files > 0 && (of('read').length === 1 ? of('read')[0]?.summary : `Read ${count(files, 'file')}`),
    reads.length === 1 && of('search')[0]?.summary,
    reads.length > 1 && searches > 0 && `Searched ${['once', 'twice'][searches - 1] ?? `${searches} times`}`,
    ...others.slice(0, 2),
    others.length > 2 && `And ${others.length - 2} more`,
  ].filter((part) => typeof part === 'string');
  return parts.map((part, index) => (index === 0 ? part : part.charAt(0).toLowerCase() + part.slice(1))).join(', ');
}

/** The text of a row that Find searches. */
export function searchableText(row: Row): string {
  switch (row.kind) {
    case 'quiet':
      return row.items.map(searchableText).join('\n');
    case 'call': {
      const { proposal, result } = row;
      if (proposal?.kind === 'changes') {
        const diffs = proposal.files.flatMap(({ path, hunks }) => [path, ...hunks.flatMap(({ lines }) => lines)]);
        const { rehearsal } = proposal;
        return [...(rehearsal ? [rehearsal.command.line, rehearsal.output] : []), ...diffs].join('\n');
      }
      if (proposal?.kind === 'command') return `${proposal.line}\n${result?.text ?? ''}`;
      return [proposal && 'summary' in proposal ? proposal.summary : '', ...row.children.map(searchableText)].join(
        '\n',
      );
    }
    default:
      return 'text' in row ? row.text : '';
  }
}
