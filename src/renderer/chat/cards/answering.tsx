import { create } from 'zustand';
import { useLayout } from '../../state/layout.ts';
import { useSession } from '../../state/session.ts';
import { Button, type ButtonProps } from '../../ui/Button.tsx';

const timeToSeeMs = 450;
const afterCardMs = 1000;

/**
 * Set for a moment after the waiting cards change. A click then was aimed at whatever was there before. A card's key
 * has no other meaning, so it is held back only where another card has just been.
 */
const useTooSoon = create(() => ({ click: false, key: false }));

let timer: number | undefined;
let lastCardAt = -Infinity;

function holdAnswers(key: boolean) {
  clearTimeout(timer);
  useTooSoon.setState({ click: true, key });
  timer = window.setTimeout(() => useTooSoon.setState({ click: false, key: false }), timeToSeeMs);
}

useSession.subscribe(({ live }, before) => {
  if (live === before.live) return;
  const [now, earlier] = [live, before.live].map(({ pending }) => pending.map(({ id }) => id).join());
  if (now === earlier) return;
  if (earlier) lastCardAt = performance.now();
  holdAnswers(performance.now() - lastCardAt < afterCardMs);
});

/** Runs what a key does to a card, unless the user has not had time to see that card. */
export function answerByKey(answer: () => unknown): unknown {
  if (useTooSoon.getState().key) return;
  holdAnswers(true);
  return answer();
}

/** The props of a button that answers a card. It takes no click that was meant for what was there before. */
export function useAnswerClick(answer: () => unknown) {
  const tooSoon = useTooSoon(({ click }) => click);
  return {
    'aria-disabled': tooSoon || undefined,
    onClick({ detail: clicks }: { detail: number }) {
      if (clicks === 0) answerByKey(answer);
      else if (clicks === 1 && !tooSoon) answer();
    },
  };
}

export function AnswerButton({ onAnswer, ...rest }: Omit<ButtonProps, 'onClick'> & { onAnswer(): unknown }) {
  return <Button {...rest} {...useAnswerClick(onAnswer)} />;
}

/** A key is about the pane or the text in which it is pressed, if any. Only the Review pane shows a card. */
export function isKeyForOther(): boolean {
  const field = document.activeElement;
  if (field?.closest('.side-pane') && useLayout.getState().pane !== 'review') return true;
  return (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.value.trim() !== '';
}
