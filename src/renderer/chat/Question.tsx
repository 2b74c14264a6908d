import { MessageCircleQuestion } from 'lucide-react';
import { useEffect, useId, useRef } from 'react';
import { draftKeys } from '../../shared/drafts.ts';
import type { PendingQuestion } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { focusComposer, useDraft } from '../state/draft.ts';
import { ensureSession, useSessionDraft } from '../state/session.ts';
import { draftsSaved } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Input } from '../ui/Input.tsx';
import { BotName } from './AssistantMessage.tsx';
import { AnswerButton, useAnswerClick } from './cards/answering.tsx';

function Choice({ text, onAnswer }: { text: string; onAnswer(): unknown }) {
  return (
    <button type="button" className="question-choice" {...useAnswerClick(onAnswer)}>
      {text}
    </button>
  );
}

/** A dialog that is not modal: the conversation can be read, and the run stopped, while it waits. */
export function QuestionCard({ pending: { id, question, choices, bot } }: { pending: PendingQuestion }) {
  const [typed = '', setTyped] = useSessionDraft<string>(draftKeys.cardText(id));
  const input = useRef<HTMLInputElement>(null);
  const title = useId();
  const reply = (answer: string | null) =>
    attempt(async () => {
      const session = await ensureSession();
      await draftsSaved();
      await client.request('sessions/answer', { session, pending: id, answer });
      focusComposer();
    });

  useEffect(() => {
    const atRest = document.activeElement?.matches('body, #message');
    if (atRest && !useDraft.getState().text) input.current?.focus({ preventScroll: true });
  }, []);

  return (
    <dialog open className="column card card-waiting question" aria-labelledby={title}>
      <div className="stack question-body" tabIndex={choices.length > 0 ? undefined : 0}>
        <div className="question-head">
          <MessageCircleQuestion />
          <h2 id={title} className="grow">
            {question}
          </h2>
          <BotName name={bot} />
        </div>
        {[...new Set(choices)].map((choice) => (
          <Choice key={choice} text={choice} onAnswer={() => reply(choice)} />
        ))}
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          void reply(typed.trim());
        }}
      >
        <Input
          ref={input}
          aria-label="Your answer"
          placeholder={choices.length > 0 ? 'Or answer in your own words…' : 'Your answer…'}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <AnswerButton onAnswer={() => reply(null)}>Skip</AnswerButton>
        <Button type="submit" variant="primary" disabled={!typed.trim()}>
          Answer
        </Button>
      </form>
    </dialog>
  );
}
