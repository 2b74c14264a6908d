import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import type { EventBody, EventOf, SessionEvent } from '../../shared/events.ts';
import type { Decision, LiveState } from '../../shared/session.ts';
import { applyEvents, emptyTranscript, type Transcript } from '../../shared/transcript.ts';
import { client } from '../app/client.ts';
import { currentProjectId } from './projects.ts';
import { draftsSaved, useStoredDraft } from './stored-drafts.ts';

const keptOutput = 16_000;

interface SessionState {
  /** Absent while the session is new and has not been stored yet. */
  id?: string;
  loading: boolean;
  /** Why it could not be opened. */
  problem?: string;
  /** The log without its `streamed` events, so it does not change while text streams in. */
  events: SessionEvent[];
  transcript: Transcript;
  live: LiveState;
  /** The latest output of running commands, by call. */
  output: Record<string, string>;
}

function blank(id?: string): SessionState {
  const live: LiveState = { status: 'idle', pending: [], queue: [] };
  return { id, loading: false, events: [], transcript: emptyTranscript, live, output: {} };
}

/** The current session. Always read it through a selector. */
export const useSession = create<SessionState>(() => blank());

let arrived: { events: SessionEvent[]; live?: LiveState; output: [call: string, text: string][] } | undefined;
let creating: Promise<string> | undefined;

/** Applies what has arrived in one update. */
function apply() {
  const state = useSession.getState();
  if (!arrived || state.loading) return;
  const fresh = arrived.events.filter(({ seq }) => seq > state.transcript.seq);
  const lasting = fresh.filter(({ type }) => type !== 'streamed');
  const output = arrived.output.length > 0 ? { ...state.output } : state.output;
  for (const [call, text] of arrived.output) output[call] = ((output[call] ?? '') + text).slice(-keptOutput);
  const live = arrived.live ?? state.live;
  arrived = undefined;
  useSession.setState({
    events: lasting.length > 0 ? state.events.concat(lasting) : state.events,
    transcript: applyEvents(state.transcript, fresh),
    live,
    output: live.status === 'idle' ? {} : output,
  });
}

/** A hidden window gets no frames, so a timer is used instead. */
function nextFrame() {
  if (!arrived) {
    if (document.hidden) setTimeout(apply, 250);
    else requestAnimationFrame(apply);
  }
  arrived ??= { events: [], output: [] };
  return arrived;
}

document.addEventListener('visibilitychange', apply);

const isCurrent = (session: string) => session === useSession.getState().id;

client.on('sessions/events', ({ session, events }) => {
  if (isCurrent(session)) nextFrame().events.push(...events);
});
client.on('sessions/output', ({ session, call, text }) => {
  if (isCurrent(session) && !useSession.getState().loading) nextFrame().output.push([call, text]);
});
client.on('sessions/live', ({ session, live }) => {
  if (isCurrent(session)) nextFrame().live = live;
});

/** Shows a stored session, or with no id a new one. */
export async function loadSession(id?: string) {
  const opening = { ...blank(id), loading: id !== undefined };
  arrived = undefined;
  creating = undefined;
  useSession.setState(opening, true);
  if (id === undefined) return;
  try {
    const { events, live, output } = await client.request('sessions/open', { session: id });
    if (useSession.getState() !== opening) return;
    const since = nextFrame();
    const later = since.events.filter(({ seq }) => seq > (events.at(-1)?.seq ?? -1));
    arrived = { events: events.concat(later), live: since.live ?? live, output: Object.entries(output) };
    useSession.setState({ loading: false });
    apply();
  } catch (error) {
    if (isCurrent(id)) useSession.setState({ loading: false, problem: messageOf(error) });
  }
}

/** The id of the current session, which is stored first if it is new. */
export async function ensureSession(): Promise<string> {
  const state = useSession.getState();
  if (state.id) return state.id;
  creating ??= client
    .request('sessions/create', { workspace: currentProjectId() })
    .then(({ id }) => {
      if (useSession.getState() === state) useSession.setState({ id });
      return id;
    })
    .finally(() => {
      creating = undefined;
    });
  return creating;
}

/** Whether a turn is running in the session. */
export function useBusy(): boolean {
  return useSession(({ live }) => live.status !== 'idle');
}

/** A stored draft of the current session. */
export function useSessionDraft<Value>(key: string) {
  return useStoredDraft<Value>(
    useSession(({ id }) => id ?? ''),
    key,
  );
}

/** The engine adds the card's stored review or note. */
export async function answerCard(pending: string, decision: Decision) {
  const session = await ensureSession();
  await draftsSaved();
  await client.request('sessions/decide', { session, pending, decision });
}

/** The event behind an item of the current transcript. */
export function eventAt<Type extends EventBody['type']>(seq: number, type: Type): EventOf<Type> | undefined {
  const { events } = useSession.getState();
  return events.findLast((event): event is EventOf<Type> => event.seq === seq && event.type === type);
}

export async function stop() {
  const session = await ensureSession();
  await draftsSaved();
  await client.request('sessions/stop', { session });
}
