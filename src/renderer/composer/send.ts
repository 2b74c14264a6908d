import { create } from 'zustand';
import { count } from '../../shared/format.ts';
import { limits } from '../../shared/limits.ts';
import { commandIn } from '../../shared/typing.ts';
import { client } from '../app/client.ts';
import { askToNotify } from '../app/notifications.ts';
import { emptyDraft, type MessageDraft, useDraft } from '../state/draft.ts';
import { ensureSession } from '../state/session.ts';
import { findSlashCommand } from './slash.ts';

/** Changes whenever the user sends something, which brings the conversation back to its end. */
export const useSends = create(() => ({}));

/** Runs `work`, and puts `draft` back in the composer if that fails, so that nothing typed is lost. */
async function keepDraftOnError(draft: MessageDraft, work: () => unknown) {
  try {
    await work();
  } catch (error) {
    useDraft.setState(({ text }) => ({ ...draft, text: text ? `${draft.text}\n${text}` : draft.text }));
    throw error;
  }
}

export function sendDraft(draft: MessageDraft) {
  const context = draft.attachments.map(({ label, text }) => `${label}:\n${text}`).join('\n\n') || undefined;
  askToNotify();
  useSends.setState({});
  return keepDraftOnError(draft, async () => {
    await client.request('sessions/send', {
      session: await ensureSession(),
      text: draft.text,
      images: draft.images,
      context,
    });
  });
}

/** Sends what is in the composer, or runs it if it is a slash command. */
export async function submitDraft() {
  const draft = useDraft.getState();
  const text = draft.text.trim();
  if (!text && draft.images.length === 0) return;
  if (text.length > limits.messageCharacters) {
    throw new Error(`A message holds at most ${count(limits.messageCharacters, 'character')}. Mention a file instead`);
  }
  const command = commandIn(text);
  useDraft.setState(command ? { text: '' } : emptyDraft);
  if (command) await keepDraftOnError(draft, async () => (await findSlashCommand(command.name)).run(command.argument));
  else await sendDraft({ ...draft, text });
}
