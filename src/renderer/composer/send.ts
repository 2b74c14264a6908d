import { create } from 'zustand';
import { count } from '../../shared/format.ts';
import { limits } from '../../shared/limits.ts';
import { commandIn } from '../../shared/typing.ts';
import { client } from '../app/client.ts';
import { askToNotify } from '../app/notifications.ts';
import { giveBack, type MessageDraft, takeDraft, useDraft } from '../state/draft.ts';
import { useNavigation } from '../state/navigation.ts';
import { ensureSession } from '../state/session.ts';
import { type SlashCall, slashCallIn } from './slash.ts';

/** Changes whenever the user sends something, which brings the conversation back to its end. */
export const useSends = create(() => ({}));

export function isWritten({ text, attachments, images }: MessageDraft): boolean {
  return text.trim() !== '' || attachments.length + images.length > 0;
}

/** A message that cannot be sent goes back to the message box of its session. */
export async function sendDraft(draft: MessageDraft) {
  askToNotify();
  useSends.setState({});
  let session: string | undefined;
  try {
    session = await ensureSession();
    await client.request('sessions/send', { session, ...draft, text: draft.text.trim() });
  } catch (error) {
    giveBack(draft, session);
    throw error;
  }
}

/** A command that fails comes back selected, and only to an empty box: the next message must not become its argument. */
async function runCommand(text: string, run: SlashCall) {
  const { visit } = useNavigation.getState();
  try {
    await run();
  } catch (error) {
    if (useDraft.getState().text === '' && useNavigation.getState().visit === visit) {
      useDraft.setState({ text });
      requestAnimationFrame(() => document.querySelector<HTMLTextAreaElement>('#message')?.select());
    }
    throw error;
  }
}

/** Sends a message that is not in the message box, or runs it if it is a slash command. */
export async function submit(draft: MessageDraft) {
  const call = await slashCallIn(draft.text).catch((error) => {
    giveBack(draft);
    throw error;
  });
  if (!call) return sendDraft(draft);
  giveBack({ ...draft, text: '' });
  await runCommand(draft.text, call);
}

/** Sends what is in the message box, or runs it if it is a slash command. */
export async function submitDraft() {
  const draft = useDraft.getState();
  if (!isWritten(draft)) return;
  if (draft.text.trim().length > limits.messageCharacters) {
    throw new Error(`A message holds at most ${count(limits.messageCharacters, 'character')}. Mention a file instead`);
  }
  if (!commandIn(draft.text)) return takeDraft(sendDraft);
  const call = await slashCallIn(draft.text);
  const { text } = useDraft.getState();
  // While the command was looked up, a second Enter may have taken the text, or more may have been typed.
  if (!text.startsWith(draft.text)) return;
  if (!call) return takeDraft(sendDraft);
  useDraft.setState({ text: text.slice(draft.text.length) });
  await runCommand(draft.text, call);
}
