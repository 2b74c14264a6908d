import type { SessionEvent } from '../../shared/events.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { applyEvents, type CallItem, emptyTranscript, type Item } from '../../shared/transcript.ts';
import { redactedJson } from '../config/debug-log.ts';

/** A fence longer than any run of backticks inside, so that the text cannot close it. */
function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function proposed({ proposal, arguments: json }: CallItem): string {
  if (proposal?.kind === 'command') return fenced(proposal.line, 'sh');
  if (proposal?.kind !== 'changes') return fenced(json, 'json');
  const diffs = proposal.files.flatMap(({ path, movedFrom = path, hunks }) => [
    `--- ${movedFrom}`,
    `+++ ${path}`,
    ...hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]),
  ]);
  return fenced(diffs.join('\n'), 'diff');
}

function blocks(item: Item): string[] {
  switch (item.kind) {
    case 'user':
      return ['## You', item.text];
    case 'assistant':
      return item.text.trim() ? [`## ${item.bot ? `@${item.bot}` : 'Tenon'}`, item.text] : [];
    case 'call': {
      const nested = item.children.length > 0 ? [markdown(item.children).replace(/^/gm, '> ')] : [];
      return [
        `**${item.tool}** (${item.result?.status ?? 'running'})`,
        proposed(item),
        ...nested,
        fenced(item.result?.text ?? ''),
      ];
    }
    case 'note':
      return [`*${item.title}*`, fenced(item.text)];
    case 'notice':
      return [`*${item.text}*`];
    case 'summary':
      return ['## Summary of the conversation above', item.text];
    case 'checks':
      return [item.results.map(({ checker, summary }) => `- ${checker}: ${summary}`).join('\n')];
    case 'turn_end':
      return item.status === 'done'
        ? []
        : [`*The turn ended: ${item.status}.${item.message ? ` ${item.message}` : ''}*`];
  }
}

function markdown(items: Item[]): string {
  return items.flatMap(blocks).join('\n\n');
}

/** Both formats have secrets redacted. */
export function exportSession(summary: SessionSummary, events: SessionEvent[], format: 'markdown' | 'json'): string {
  const { status, ...session } = summary;
  const json = redactedJson({ version: 1, session, events }, 2);
  if (format === 'json') return `${json}\n`;
  const redacted: { session: typeof session; events: SessionEvent[] } = JSON.parse(json);
  return `# ${redacted.session.title}\n\n${markdown(applyEvents(emptyTranscript, redacted.events).items)}\n`;
}
