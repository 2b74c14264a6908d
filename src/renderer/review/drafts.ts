import { create } from 'zustand';
import { type Draft, draftText } from '../../shared/hunks.ts';
import { useRevisions } from '../state/session.ts';

/** The hunks of each file that the user has worked on, by pending id and path. */
export const useDrafts = create<Record<string, Record<string, { draft: Draft; revision?: string }> | undefined>>(
  () => ({}),
);

/** `undefined` keeps the file as it was proposed, and `null` drops it. */
function revise(pending: string, path: string, revision: string | null | undefined) {
  useRevisions.setState((all) => {
    const { [path]: _, ...others } = all[pending] ?? {};
    return { [pending]: revision === undefined ? others : { ...others, [path]: revision } };
  });
}

export function saveDraft(pending: string, path: string, draft: Draft, proposed: string) {
  const text = draftText(draft);
  const revision = text === proposed ? undefined : text;
  useDrafts.setState((all) => ({ [pending]: { ...all[pending], [path]: { draft, revision } } }));
  revise(pending, path, revision);
}

export function dropFile(pending: string, path: string) {
  revise(pending, path, null);
}

/** A file that comes back has the hunks that it had when it was dropped. */
export function keepFile(pending: string, path: string) {
  revise(pending, path, useDrafts.getState()[pending]?.[path]?.revision);
}
