import type { SearchHit } from '../../shared/protocol/sessions.ts';
import type { Item } from '../../shared/transcript.ts';
import type { Store } from '../store/store.ts';
import type { OpenSessions } from './open-sessions.ts';

const mostWords = 20;

function snippetOf(text: string, word: string): string {
  const at = Math.max(0, text.toLowerCase().indexOf(word.toLowerCase()));
  const start = Math.max(0, at - 40);
  const end = at + word.length + 100;
  return (start > 0 ? '…' : '') + text.slice(start, end).replace(/\s+/g, ' ').trim() + (end < text.length ? '…' : '');
}

function eventsShownBy(item: Item): number[] {
  const reply = 'reply' in item && item.reply ? [item.reply.seq] : [];
  return [item.seq, ...reply, ...(item.kind === 'call' ? item.children.flatMap(eventsShownBy) : [])];
}

/** The newest messages that hold every word of `query`, which has no operators. */
export function searchSessions(
  query: string,
  within: string | undefined,
  store: Store,
  sessions: OpenSessions,
): SearchHit[] {
  const words = query.slice(0, 1000).replaceAll('\0', ' ').split(/\s+/).filter(Boolean).slice(0, mostWords);
  const [first] = words;
  if (first === undefined) return [];
  const hits = store.events.search(words, within);
  // The index has every message that was ever stored. Those that a rewind took back are not in the transcript.
  const rewound = [...new Set(hits.map(({ session }) => session))].filter((id) => store.events.hasType(id, 'rewound'));
  const shown = new Map(rewound.map((id) => [id, new Set(sessions.log(id).transcript.items.flatMap(eventsShownBy))]));
  return hits
    .filter(({ session, seq }) => shown.get(session)?.has(seq) ?? true)
    .map(({ session, seq, text }) => ({
      session: sessions.summary(store.sessions.get(session)),
      seq,
      snippet: snippetOf(text, first),
    }));
}
