import { conversation, threadEvents } from '../agent/context/conversation.ts';
import { compact } from '../agent/context/fit.ts';
import { openModel } from '../models/open.ts';
import type { Session } from './session.ts';

/** Summarises the whole conversation because the user asked. */
export function compactSession(session: Session, hint?: string): Promise<void> {
  return session.exclusive(async (run) => {
    const entries = conversation(threadEvents(run.events, undefined), () => undefined);
    const { contextWindow } = await openModel(run.settings, run.checkout.config);
    await compact(entries, session.learnedWindows.get(run.settings.model) ?? contextWindow, run, hint);
  });
}
