import { type Token, walkTokens } from 'marked';
import { revealed } from '../../shared/escape.ts';
import type { SessionEvent } from '../../shared/events.ts';
import { evidenceLines } from '../../shared/evidence.ts';
import { blocksOf } from '../../shared/markdown.ts';
import { rehearsalLines } from '../../shared/rehearsal.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { applyEvents, type CallItem, emptyTranscript, type Item } from '../../shared/transcript.ts';
import { redactedJson } from '../config/debug-log.ts';

/** A fence longer than any run of backticks inside, so that the text cannot close it. */
function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Text that stays text in any Markdown viewer. */
function plain(text: string): string {
  return text
    .replace(/[\\`*[\]]/g, '\\$&')
    .replaceAll('<', '&lt;')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Whether a viewer would run or fetch something for it. */
function isActive(markdown: string): boolean {
  let found = false;
  walkTokens(blocksOf(markdown), (token) => {
    const unsafeLink = 'href' in token && !/^(?:https?:|mailto:|[\w./#-]*$)/i.test(token.href);
    const tag = token.type === 'html' || (token.type === 'text' && !token.tokens && /<[a-z!/?]/i.test(token.raw));
    found ||= tag || token.type === 'image' || unsafeLink;
  });
  return found;
}

/** Markdown as the window shows it: markup stays text, and no block stays open. */
function inert(markdown: string): string {
  const block = (token: Token) => {
    if (token.type === 'code') return `${fenced(token.text, /^[\w+#-]*/.exec(token.lang ?? '')?.[0])}\n`;
    if (!isActive(token.raw)) return token.raw;
    const escapes: Record<string, string> = { '<': '&lt;', '[': '\\[' };
    const escaped = token.raw.replace(/`[^`\n]+`|[<[]/g, (found) => escapes[found] ?? found);
    return isActive(escaped) ? `${fenced(token.raw.trimEnd())}\n` : escaped;
  };
  return blocksOf(markdown).map(block).join('').trimEnd();
}

function proposed({ proposal, arguments: json }: CallItem): string {
  if (proposal?.kind === 'command') return fenced(proposal.line, 'sh');
  if (proposal?.kind !== 'changes') return fenced(json, 'json');
  const diffs = proposal.files.flatMap(({ path, movedFrom = path, hunks }) => [
    `--- ${movedFrom}`,
    `+++ ${path}`,
    ...hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines]),
  ]);
  const { rehearsal } = proposal;
  if (!rehearsal) return fenced(diffs.join('\n'), 'diff');
  return `${fenced(rehearsal.command.line, 'sh')}\n\n${fenced([...rehearsalLines(rehearsal), ...diffs].join('\n'), 'diff')}`;
}

function blocks(item: Item): string[] {
  switch (item.kind) {
    case 'user':
      return [
        '## You',
        inert(item.text),
        ...(item.attachments ?? []).flatMap(({ label, text }) => [`*${plain(label)}*`, fenced(text)]),
      ];
    case 'assistant':
      return item.text.trim() ? [`## ${item.bot ? `@${plain(item.bot)}` : 'Tenon'}`, inert(item.text)] : [];
    case 'call': {
      const nested = item.children.length > 0 ? [markdown(item.children).replace(/^/gm, '> ')] : [];
      return [
        `**${plain(item.tool)}** (${item.result?.status ?? 'running'})`,
        proposed(item),
        ...nested,
        fenced(item.result?.text ?? ''),
      ];
    }
    case 'note':
      return [`*${plain(item.title)}*`, fenced(item.text)];
    case 'notice':
      return [`*${plain(item.text)}*`];
    case 'summary':
      return ['## Summary of the conversation above', inert(item.text)];
    case 'checks':
      return [
        [...item.results.map(({ checker, summary }) => `${checker}: ${summary}`), ...evidenceLines(item.evidence)]
          .map((line) => `- ${plain(line)}`)
          .join('\n'),
      ];
    case 'turn_end':
      return item.status === 'done'
        ? []
        : [`*The turn ended: ${item.status}.${item.message ? ` ${plain(item.message)}` : ''}*`];
  }
}

function markdown(items: Item[]): string {
  return items.flatMap(blocks).join('\n\n');
}

/** Both formats have secrets redacted. */
export function exportSession(summary: SessionSummary, events: SessionEvent[], format: 'markdown' | 'json'): string {
  const { status, empty, unanswered, ...session } = summary;
  const json = redactedJson({ version: 1, session, events }, 2);
  if (format === 'json') return `${json}\n`;
  const redacted: { session: typeof session; events: SessionEvent[] } = JSON.parse(json);
  const body = markdown(applyEvents(emptyTranscript, redacted.events).items);
  return revealed(`# ${plain(redacted.session.title)}\n\n${body}\n`.replaceAll('\r\n', '\n'));
}
