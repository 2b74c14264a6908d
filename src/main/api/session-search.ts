import type { SearchHit } from '../../shared/protocol/sessions.ts';
import type { Engine } from '../engine/engine.ts';

const mostWords = 20;

function snippetOf(text: string, word: string): string {
  const at = Math.max(0, text.toLowerCase().indexOf(word.toLowerCase()));
  const start = Math.max(0, at - 40);
  const end = at + word.length + 100;
  return (start > 0 ? '…' : '') + text.slice(start, end).replace(/\s+/g, ' ').trim() + (end < text.length ? '…' : '');
}

/** The newest messages that hold every word of `query`, which has no operators. */
export function searchSessions(query: string, within: string | undefined, { store, sessions }: Engine): SearchHit[] {
  const words = query.slice(0, 1000).replaceAll('\0', ' ').split(/\s+/).filter(Boolean).slice(0, mostWords);
  const [first] = words;
  if (first === undefined) return [];
  return store.events.search(words, within).map(({ session, seq, text }) => ({
    session: sessions.summary(store.sessions.get(session)),
    seq,
    snippet: snippetOf(text, first),
  }));
}
