import { create } from 'zustand';
import type { Params } from '../../shared/protocol/index.ts';
import { recall, remember } from './memory.ts';

/** Text that goes to the model with the next message, shown as a chip in the composer. */
export interface Attachment {
  label: string;
  text: string;
}

export type DraftImage = NonNullable<Params<'sessions/send'>['images']>[number];

export interface MessageDraft {
  text: string;
  attachments: Attachment[];
  images: DraftImage[];
}

export const emptyDraft: MessageDraft = { text: '', attachments: [], images: [] };

/** The message being written in the current session. */
export const useDraft = create<MessageDraft>(() => emptyDraft);

let owner: string | undefined;

/** Each part is saved under its own key, so that typing does not save the images again. */
function save(draft: MessageDraft, before: MessageDraft) {
  for (const part of ['text', 'attachments', 'images'] as const) {
    if (draft[part] !== before[part]) remember(`draft.${part}.${owner}`, draft[part].length ? draft[part] : undefined);
  }
}

useDraft.subscribe((draft, before) => owner && save(draft, before));

/** Loads the draft of a session, or of a project's new session. */
export function loadDraft(of: string) {
  owner = undefined;
  useDraft.setState({
    text: recall(`draft.text.${of}`) ?? emptyDraft.text,
    attachments: recall(`draft.attachments.${of}`) ?? emptyDraft.attachments,
    images: recall(`draft.images.${of}`) ?? emptyDraft.images,
  });
  owner = of;
}

/** The current draft goes with its session when that is first stored. */
export function moveDraft(to: string) {
  save(emptyDraft, useDraft.getState());
  owner = to;
  save(useDraft.getState(), emptyDraft);
}

/** Replaces an attachment with the same label. */
export function attach(attachment: Attachment) {
  useDraft.setState(({ attachments }) => ({
    attachments: [...attachments.filter(({ label }) => label !== attachment.label), attachment],
  }));
}

export function focusComposer() {
  requestAnimationFrame(() => document.getElementById('message')?.focus());
}

export function setDraftText(text: string) {
  useDraft.setState({ text });
  focusComposer();
}
