import { create } from 'zustand';
import { type Attachment, draftKeys } from '../../shared/drafts.ts';
import type { Params } from '../../shared/protocol/index.ts';
import { clearAfter, setStoredDraft, storedDraft, useStoredDrafts } from './stored-drafts.ts';

export type DraftImage = NonNullable<Params<'sessions/send'>['images']>[number];

export interface MessageDraft {
  text: string;
  attachments: Attachment[];
  images: DraftImage[];
}

export const emptyDraft: MessageDraft = { text: '', attachments: [], images: [] };

/** The message being written in the current session. */
export const useDraft = create<MessageDraft>(() => emptyDraft);

/** Each part is stored under its own key, so that typing does not save the images again. */
const keys = {
  text: draftKeys.messageText,
  attachments: draftKeys.messageAttachments,
  images: draftKeys.messageImages,
};
const parts = Object.keys(keys) as (keyof MessageDraft)[];

let owner = '';
/** While the parts are stored one by one, the stored draft is a mix of the old and the new. */
let writing = false;

function read(of: string): MessageDraft {
  return {
    text: storedDraft(of, keys.text) ?? emptyDraft.text,
    attachments: storedDraft(of, keys.attachments) ?? emptyDraft.attachments,
    images: storedDraft(of, keys.images) ?? emptyDraft.images,
  };
}

function write(of: string, draft: MessageDraft) {
  writing = true;
  for (const part of parts) setStoredDraft(of, keys[part], draft[part].length > 0 ? draft[part] : undefined);
  writing = false;
  showStored();
}

function showStored() {
  const stored = read(owner);
  if (!writing && parts.some((part) => stored[part] !== useDraft.getState()[part])) useDraft.setState(stored);
}

useDraft.subscribe(() => write(owner, useDraft.getState()));
useStoredDrafts.subscribe(showStored);

/** Shows the draft of a session, or of a project's new session. */
export function loadDraft(of: string) {
  owner = of;
  showStored();
}

/** The current draft goes with its session when that is first stored. */
export function moveDraft(to: string) {
  const from = owner;
  write(to, read(from));
  loadDraft(to);
  write(from, emptyDraft);
}

/** Puts a message back, ahead of whatever has been written since. */
export function giveBack(draft: MessageDraft, to = owner) {
  const { text, attachments, images } = read(to);
  const isNew = ({ label, text }: Attachment) =>
    !draft.attachments.some((other) => other.label === label && other.text === text);
  write(to, {
    text: [draft.text, text].filter(Boolean).join('\n'),
    attachments: [...draft.attachments, ...attachments.filter(isNew)],
    images: [...draft.images, ...images],
  });
}

/** Empties the message box at once, but keeps its stored draft until `send` has ended. */
export function takeDraft(send: (draft: MessageDraft) => Promise<void>): Promise<void> {
  const draft = useDraft.getState();
  return clearAfter(owner, Object.values(keys), () => send(draft));
}

/** Replaces an attachment with the same label. */
export function attach(attachment: Attachment) {
  useDraft.setState(({ attachments }) => ({
    attachments: [...attachments.filter(({ label }) => label !== attachment.label), attachment],
  }));
}

/** A dialog that has opened meanwhile keeps the focus. */
export function focusComposer() {
  requestAnimationFrame(() => document.querySelector('.dialog') ?? document.getElementById('message')?.focus());
}

export function setDraftText(text: string) {
  useDraft.setState({ text });
  focusComposer();
}
