import type { SessionEvent } from '../../../shared/events.ts';

/** An address with or without its scheme, as people write it. */
const written =
  /(?<![\w@./-])(?:https?:\/\/|[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,8}(?=[/:\s,.;!?)>"'`]|$))[^\s<>"`]*/gi;

/** The fragment is never sent, and the scheme and a last slash carry no text. */
function essence(address: string): string | undefined {
  const url = URL.parse(/^https?:\/\//i.test(address) ? address : `http://${address}`);
  return url ? `${url.host}${url.pathname.replace(/\/$/, '')}${url.search}` : undefined;
}

/** In prose and Markdown, an address may end at any bracket or quote, and before the punctuation after it. */
function readings(found: string): string[] {
  const ends = [...found.matchAll(/[)\]'|*]/g)].slice(0, 4).map(({ index }) => found.slice(0, index));
  return [found, ...ends].flatMap((address) => [address, address.replace(/[.,;:!?]{1,3}$/, '')]);
}

function holds(text: string, url: URL): boolean {
  // In `[text](address)` the address starts a word of its own. A page's HTML escapes the `&` of a link.
  const found = text.replaceAll('](', '] ').replaceAll('&amp;', '&').match(written) ?? [];
  const wanted = essence(url.href);
  return found.flatMap(readings).some((address) => essence(address) === wanted);
}

/** The texts of an event that the model did not write. A sub-agent's "user" is the model. */
function textsOfOthers(event: SessionEvent): string[] {
  // A mentioned file may be the model's work. Other context is a command's prompt or what the user attached.
  if (event.type === 'user') return event.thread ? [] : [event.text, (!event.mentions && event.context) || ''];
  if (event.type !== 'result' || event.status !== 'done') return [];
  const { view, tool, text } = event;
  if (view?.kind === 'question') return view.answer && !view.choices.includes(view.answer) ? [view.answer] : [];
  if (view?.kind !== 'citations' || view.fromJob) return [];
  // A search's summary and snippets may repeat the query, and a page's heading repeats the address that was asked for.
  if (tool === 'web_search') return view.citations.map(({ url }) => url);
  return tool === 'web_fetch' ? [text.slice(text.indexOf('\n\n'))] : [];
}

/**
 * Whether the user wrote exactly this address, or a search or a fetched page gave it. Any other was composed by the
 * model, and so may carry text out.
 */
export function wasGiven(url: URL, events: readonly SessionEvent[]): boolean {
  return events.some((event) => textsOfOthers(event).some((text) => holds(text, url)));
}
