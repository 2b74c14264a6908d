import { useMemo } from 'react';
import { draftKeys, type LineComment } from '../../shared/drafts.ts';
import { client } from '../app/client.ts';
import { openPane } from '../state/layout.ts';
import { useSessionDraft } from '../state/session.ts';
import { setStoredDraft } from '../state/stored-drafts.ts';
import { dismissComment } from './Comments.tsx';

export const reviewKeys = {
  /** What the reviewer last compared with: `HEAD` or a branch. */
  against: 'findings.against',
  /** The Changes pane shows the session's changes instead of the findings. */
  hidden: 'findings.hidden',
};

/** The line comments that a bot has made. */
export function useFindings(): LineComment[] {
  const [comments] = useSessionDraft<LineComment[]>(draftKeys.comments);
  return useMemo(() => comments?.filter(({ author }) => author) ?? [], [comments]);
}

/** Opens the place where the findings of a review that has just started will appear. */
export function showFindings(session: string, against: string) {
  setStoredDraft(session, reviewKeys.against, against);
  setStoredDraft(session, reviewKeys.hidden, undefined);
  openPane('changes');
}

/** Sends the findings to the assistant. What is in the message box stays there. */
export async function fixFindings(session: string, findings: LineComment[]) {
  const places = findings.map(({ path, line }) => `${path}:${line}`);
  await client.request('sessions/send', {
    session,
    text: `Fix what the reviewer found at ${places.join(', ')}`,
    attachments: findings.map(({ quote, text }, at) => ({
      label: `Finding at ${places[at]}`,
      text: `> ${quote}\n${text}`,
    })),
  });
  for (const { id } of findings) dismissComment(id);
}
