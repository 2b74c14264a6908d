import { draftKeys, type FileReviewDraft, isRevised } from '../../shared/drafts.ts';
import { type Draft, draftText } from '../../shared/hunks.ts';
import { useSession, useSessionDraft } from '../state/session.ts';
import { setStoredDraft, storedDraft } from '../state/stored-drafts.ts';

type Review = Record<string, FileReviewDraft>;

/** What the user has made of a card's files, by path. The engine writes it, however and wherever the card is approved. */
export function useReview(pending: string): { files: Partial<Review>; revised: boolean } {
  const [files = {}] = useSessionDraft<Review>(draftKeys.review(pending));
  return { files, revised: Object.values(files).some(isRevised) };
}

function change(pending: string, path: string, fields: FileReviewDraft) {
  const [session = '', key] = [useSession.getState().id, draftKeys.review(pending)];
  const review = storedDraft<Review>(session, key);
  setStoredDraft(session, key, { ...review, [path]: { ...review?.[path], ...fields } });
}

export function saveDraft(pending: string, path: string, draft: Draft, proposed: string) {
  change(pending, path, { draft, edited: draftText(draft) !== proposed });
}

export function markResolved(pending: string, path: string, resolved: boolean) {
  change(pending, path, { resolved });
}

export function dropFile(pending: string, path: string) {
  change(pending, path, { dropped: true });
}

/** A file that comes back has the hunks that it had when it was dropped. */
export function keepFile(pending: string, path: string) {
  change(pending, path, { dropped: false });
}
