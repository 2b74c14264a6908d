import type { Draft } from './hunks.ts';

/** Names one thing that the user has half written or chosen. */
export interface DraftRef {
  /** The id of a session, a project or a worktree, or `appOwner`. A draft moves and is deleted with its owner. */
  owner: string;
  key: string;
}

export interface StoredDraft extends DraftRef {
  /** Any JSON. `null` says that the draft is gone. */
  value: unknown;
}

/** Owns the drafts that belong to no session and no project. */
export const appOwner = 'app';

/** Text that goes to the model with a message. */
export interface Attachment {
  label: string;
  text: string;
}

/** What the user has made of one proposed file. */
export interface FileReviewDraft {
  dropped?: boolean;
  /** Kept while the file is dropped, so that it comes back as it was. */
  draft?: Draft;
  /** `draft` differs from the proposal. */
  edited?: boolean;
  /** In a merge: the user has settled its conflict. */
  resolved?: boolean;
}

export function isRevised({ dropped, edited }: Pick<FileReviewDraft, 'dropped' | 'edited'>): boolean {
  return Boolean(dropped || edited);
}

/** A remark on one line of a file. It stays beside the diff until it is attached to a message, or dismissed. */
export interface LineComment {
  id: string;
  path: string;
  /** Counts from 1. */
  line: number;
  side: 'original' | 'modified';
  /** The text of that line when the comment was made. */
  quote: string;
  text: string;
  /** The bot that found it. Absent for the user's own. */
  author?: string;
}

/** The keys of a session's drafts that the engine reads or writes too. */
export const draftKeys = {
  messageText: 'message.text',
  messageAttachments: 'message.attachments',
  messageImages: 'message.images',
  /** `LineComment[]`. */
  comments: 'comments',
  /** The denial note or the answer that is being typed on a card. */
  cardText: (card: string) => `card.${card}.text`,
  /** A `FileReviewDraft` by path. */
  review: (card: string) => `card.${card}.review`,
  /** The new text of a queued message. The message is not sent while this exists. */
  queuedText: (message: string) => `queued.${message}`,
};
