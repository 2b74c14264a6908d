import { z } from 'zod';
import type { CallResult, SessionEvent } from '../events.ts';
import { limits } from '../limits.ts';
import type { LiveState, SessionSummary } from '../session.ts';
import type { SettingsView } from '../settings/index.ts';
import { audience, inSession, inWorkspace, method } from './method.ts';

const text = z.string().max(limits.messageCharacters, `A message holds at most ${limits.messageCharacters} characters`);

const image = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  base64: z.string().max(Math.ceil(limits.imageBytes / 3) * 4, 'An image holds at most 5 MiB'),
});

const decision = z.discriminatedUnion('approved', [
  z.object({
    approved: z.literal(true),
    revisions: z.record(z.string(), z.string().nullable()).optional(),
    always: z.enum(['session', 'project']).optional(),
    wider: z.boolean().optional(),
  }),
  z.object({ approved: z.literal(false), note: z.string().optional() }),
]);

export interface OpenedSession {
  summary: SessionSummary;
  events: SessionEvent[];
  live: LiveState;
  /** The latest output of each command that is still running, by call. */
  output: Record<string, string>;
}

export interface SearchHit {
  session: SessionSummary;
  seq: number;
  snippet: string;
}

export const sessionRequests = {
  /** Newest first; of every workspace unless one is named. */
  'sessions/list': method({ workspace: z.string().optional() }).returns<SessionSummary[]>(),
  'sessions/create': method(inWorkspace).returns<SessionSummary>(),
  /** Everything so far. Later events arrive as `sessions/events`; drop those whose `seq` is known. */
  'sessions/open': method(inSession).returns<OpenedSession>(),
  'sessions/rename': method({ ...inSession, title: z.string().trim().min(1).max(200) }),
  /** Its worktree goes with it, unless that holds unmerged work or another session. Then `worktree` is its id. */
  'sessions/delete': method(inSession).returns<{ worktree?: string }>(),
  /** A new session with a copy of the events before `before`, or of all. */
  'sessions/fork': method({ ...inSession, before: z.number().int().optional() }).returns<SessionSummary>(),
  'sessions/search': method({ query: z.string(), session: z.string().optional() }).returns<SearchHit[]>(),
  'sessions/export': method({ ...inSession, format: z.enum(['markdown', 'json']) }).returns<string>(),
  /** Sets this session's own layer of settings, such as `mode` or `model`. `null` removes a key. */
  'sessions/configure': method({ ...inSession, patch: z.record(z.string(), z.unknown()) }).returns<SettingsView>(),

  /** Starts a turn, or queues the message if one is running. If a question waits, the message answers it. */
  'sessions/send': method({
    ...inSession,
    text,
    context: text.optional(),
    attachments: z.array(z.object({ label: z.string(), text })).optional(),
    images: z.array(image).max(limits.imagesPerMessage).optional(),
    audience,
  }).returns<{ queued: boolean }>(),
  /** Starts a turn with no new message, after a limit, a failure or an interruption. */
  'sessions/continue': method({ ...inSession, audience }),
  /** Sends a request again when the model has not answered it. */
  'sessions/retry': method(inSession),
  /** Answers once everything has really stopped. Stopping one attempt stops them all. */
  'sessions/stop': method(inSession),
  /** Without `revisions` or a `note`, the card's stored review or note counts. */
  'sessions/decide': method({ ...inSession, pending: z.string(), decision, audience }),
  /** `null` skips the question. */
  'sessions/answer': method({ ...inSession, pending: z.string(), answer: z.string().nullable(), audience }),
  /** `null` removes the queued message. This ends its editing, so it may be sent at once. */
  'sessions/editQueued': method({ ...inSession, id: z.string(), text: text.nullable(), audience }),
  /** Sends a message that was left in the queue. */
  'sessions/sendQueued': method({ ...inSession, id: z.string(), audience }),
  /** Takes the conversation back to just before the user message `to`. It changes no files; `changes/rewind` does. */
  'sessions/rewind': method({ ...inSession, to: z.number().int() }),
  'sessions/compact': method({ ...inSession, hint: z.string().optional() }),
  'sessions/editSummary': method({ ...inSession, summary: text }),
  /** Runs one tool through the pipeline as a turn of its own, with no model. With `said`, that message and the result join the conversation. */
  'sessions/callTool': method({
    ...inSession,
    name: z.string(),
    arguments: z.string(),
    said: text.optional(),
    audience,
  }).returns<CallResult>(),
  /** A stored image, as base64. */
  'sessions/image': method({ hash: z.string().regex(/^[0-9a-f]{64}$/) }).returns<string>(),
};

export interface SessionNotifications {
  'sessions/events': { session: string; events: SessionEvent[] };
  'sessions/live': { session: string; live: LiveState };
  /** More output of a running command. It is not stored, and very fast output is cut to its end. */
  'sessions/output': { session: string; call: string; text: string };
  /** A session was added or renamed, or its status changed. */
  'sessions/changed': SessionSummary;
  'sessions/deleted': { session: string };
}
