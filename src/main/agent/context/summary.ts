import { isWrite, type SessionEvent } from '../../../shared/events.ts';
import { type Message, ModelError } from '../../models/model.ts';
import type { Run } from '../../pipeline/run.ts';
import { type Entry, shorten } from './conversation.ts';
import { bytesPerToken } from './size.ts';
import { prompt } from './system.ts';

const smallestPiece = 1000;
const emptySummary =
  'The model wrote no summary of a part of the conversation. Of that part it keeps only your messages, the to-dos and the list of changed files.';

function asText(message: Message): string {
  if (message.role === 'user') return `User: ${message.text}`;
  if (message.role === 'tool') return `Result: ${shorten(message.text, 2000)}`;
  const calls = message.calls.map((call) => `Call: ${call.name} ${shorten(call.arguments, 1000)}`);
  return [`Assistant: ${message.text}`, ...calls].join('\n');
}

/** Summarises any amount of conversation, a piece at a time. A piece that the server refuses is halved. */
export async function summarise(entries: Entry[], window: number, run: Run, hint?: string): Promise<string> {
  const instructions = prompt('summary') + (hint?.trim() ? `\nThe user asks you to focus on: ${hint}` : '');
  let rest = entries.map(({ message }) => asText(message)).join('\n\n');
  let size = Math.floor((window * bytesPerToken) / 2);
  let summary = '';
  while (rest) {
    const before = summary && `Your summary of what came before:\n${shorten(summary, size / 2)}\n\n`;
    try {
      const answer = (
        await run.askModel(instructions, `${before}The conversation:\n${rest.slice(0, size).toWellFormed()}`)
      ).trim();
      if (!answer) run.record({ type: 'notice', level: 'warning', text: emptySummary });
      summary = answer || summary;
      rest = rest.slice(size);
    } catch (error) {
      size = Math.floor(Math.min(size, rest.length + before.length) / 2);
      if (!(error instanceof ModelError && error.kind === 'overflow') || size < smallestPiece) throw error;
    }
  }
  return summary;
}

/** As many of `texts` as fit in `room` characters, in their order: the first, then the latest. Long ones are shortened. */
function fitted(texts: string[], room: number): string[] {
  const total = texts.reduce((sum, text) => sum + text.length, 0);
  if (total <= room) return texts;
  const short = texts.map((text) => shorten(text, Math.floor(room / Math.min(texts.length, 6)), 'in the summary'));
  let [left, start] = [room - (short[0]?.length ?? 0), short.length];
  for (; start > 1 && left >= (short[start - 1]?.length ?? 0); start--) left -= short[start - 1]?.length ?? 0;
  return [...short.slice(0, 1), ...(start > 1 ? [`[${start - 1} more left out]`] : []), ...short.slice(start)];
}

/**
 * What must outlast any number of summaries, and so is taken from the log each time and never from a model: the user's
 * own words, loaded skills, the to-dos and the changed files. It takes at most about a quarter of the window.
 */
export function lastingFacts(events: SessionEvent[], through: number, window: number): string {
  const room = Math.min(window * bytesPerToken, 400_000) / 10;
  const replaced = events.filter(({ seq }) => seq <= through);
  const said = replaced.flatMap((event) =>
    event.type === 'user' && event.text.trim() ? `> ${event.text.trim().replaceAll('\n', '\n> ')}` : [],
  );
  const pinned = replaced.flatMap((event) => (event.type === 'result' && event.pinned ? event.text : []));
  const views = events.map((event) => (event.type === 'result' ? event.view : undefined));
  const todos = views.findLast((view) => view?.kind === 'todos')?.todos ?? [];
  const changed = events.flatMap((event) => (isWrite(event) ? event.files.map(({ path }) => `- ${path}`) : []));
  const sections = {
    "The user's messages, in their own words": fitted(said, room).join('\n\n'),
    'Instructions that were loaded': fitted([...new Set(pinned)], room).join('\n\n'),
    'To-dos': fitted(
      todos.map(({ content, status }) => `- [${status}] ${content}`),
      room / 3,
    ).join('\n'),
    'Files changed': fitted([...new Set(changed)], room / 3).join('\n'),
  };
  return Object.entries(sections)
    .flatMap(([title, text]) => (text ? `## ${title}\n\n${text}` : []))
    .join('\n\n');
}
