import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import { draftKeys, type LineComment } from '../../shared/drafts.ts';
import { attach, focusComposer, useDraft } from '../state/draft.ts';
import { useSession, useSessionDraft } from '../state/session.ts';
import { setStoredDraft, storedDraft } from '../state/stored-drafts.ts';
import { InlineEditor } from '../ui/InlineEditor.tsx';

const none: LineComment[] = [];

/** The comment that the user has just asked to write, which takes the focus once. */
const useOpened = create<{ id?: string; times: number }>(() => ({ times: 0 }));

function changeComments(change: (comments: LineComment[]) => LineComment[]) {
  const { id: session = '' } = useSession.getState();
  const changed = change(storedDraft(session, draftKeys.comments) ?? none);
  setStoredDraft(session, draftKeys.comments, changed.length > 0 ? changed : undefined);
}

export function dismissComment(id: string) {
  changeComments((comments) => comments.filter((comment) => comment.id !== id));
}

type Place = Pick<LineComment, 'path' | 'line' | 'side'>;

function labelOf({ path, line, side }: Place): string {
  return `Comment on ${path}:${line}${side === 'original' ? ' before the change' : ''}`;
}

/** Moves a comment to the next message. One that is attached for that line already stays. */
function attachComment(comment: LineComment) {
  const label = labelOf(comment);
  const earlier = useDraft.getState().attachments.find((attachment) => attachment.label === label);
  attach({ label, text: `${earlier?.text ?? `> ${comment.quote}`}\n${comment.text}` });
  dismissComment(comment.id);
  focusComposer();
}

/** Opens an editor for a line, or goes to the one that is open there. Empty ones elsewhere close. */
export function beginComment(place: Place, quote: string) {
  changeComments((comments) => {
    const open = comments.find((comment) => !comment.author && labelOf(comment) === labelOf(place));
    const comment = open ?? { ...place, id: crypto.randomUUID(), quote: quote.slice(0, 1000), text: '' };
    useOpened.setState(({ times }) => ({ id: comment.id, times: times + 1 }));
    return open ? comments : [...comments.filter(({ text }) => text.trim()), comment];
  });
}

function CommentEditor({ comment }: { comment: LineComment }) {
  const { id } = comment;
  const opened = useOpened((latest) => (latest.id === id ? latest.times : 0));
  const shown = useRef(opened);
  shown.current = opened;
  useEffect(() => () => void (shown.current && useOpened.setState({ id: undefined })), []);
  function setText(text: string | undefined) {
    if (text === undefined) dismissComment(id);
    else changeComments((comments) => comments.map((each) => (each.id === id ? { ...each, text } : each)));
  }
  return (
    <InlineEditor
      {...{ label: labelOf(comment), verb: 'Add', original: '', edit: { text: comment.text, setText, opened } }}
      hint="It goes with your next message, or alone."
      save={async () => attachComment(comment)}
    />
  );
}

/** The comments that the user is writing on one file. Each stays on the line that it was made on, wherever the cursor goes. */
export function LineComments({ path, onReveal }: { path: string; onReveal(line: number): void }) {
  const [all = none] = useSessionDraft<LineComment[]>(draftKeys.comments);
  const comments = all.filter((comment) => comment.path === path && !comment.author);
  if (comments.length === 0) return null;
  return (
    <ul className="line-comments" aria-label="Comments">
      {comments.map((comment) => (
        <li key={comment.id} className="stack line-comment">
          <button
            type="button"
            className="truncate mono muted"
            disabled={comment.side === 'original'}
            onClick={() => onReveal(comment.line)}
          >
            {`${comment.line}  ${comment.quote.trim()}`}
          </button>
          <CommentEditor comment={comment} />
        </li>
      ))}
    </ul>
  );
}
