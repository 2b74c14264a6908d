import { Check, FileDiff, MessagesSquare, Square, TextSearch, X } from 'lucide-react';
import { draftKeys } from '../../shared/drafts.ts';
import type { PendingApproval } from '../../shared/session.ts';
import type { Feature, WindowCommand } from '../app/features.ts';
import { closeSettings, openReview, useLayout } from '../state/layout.ts';
import { answerCard, stop, useSession } from '../state/session.ts';
import { storedDraft } from '../state/stored-drafts.ts';
import { cardKeys } from './cards/ApprovalCard.tsx';
import { answerByKey, isKeyForOther } from './cards/answering.tsx';
import { useFinding } from './FindBar.tsx';
import { TodoStrip } from './Todos.tsx';

const inSettings = () => useLayout.getState().settingsPage !== undefined;
const hasConversation = () => !inSettings() && useSession.getState().transcript.items.length > 0;

function focusConversation() {
  const last = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)].at(-1);
  (last('.card-waiting input') ?? last('.transcript-row button:enabled'))?.focus();
}

/** The last card is the one next to the composer, and so the one that is visible. */
const lastCard = () => useSession.getState().live.pending.findLast((pending) => pending.kind === 'approval');

function hasNote(): boolean {
  const key = draftKeys.cardText(lastCard()?.id ?? '');
  return Boolean(storedDraft<string>(useSession.getState().id ?? '', key)?.trim());
}

function onCard(act: (card: PendingApproval) => unknown, kind?: 'changes'): Pick<WindowCommand, 'when' | 'run'> {
  return {
    when: () => !inSettings() && lastCard() !== undefined && (!kind || lastCard()?.proposal.kind === kind),
    run() {
      const card = lastCard();
      return card && act(card);
    },
  };
}

function answerCommand(approved: boolean, applies = () => true): Pick<WindowCommand, 'when' | 'run'> {
  const { when, run } = onCard(({ id }) => answerByKey(() => answerCard(id, { approved })));
  // The palette lists the commands while its own field has the focus.
  return {
    run,
    when: () =>
      Boolean(when?.()) && applies() && (!isKeyForOther() || document.activeElement?.closest('.dialog') !== null),
  };
}

export default {
  strips: [{ order: 10, component: TodoStrip }],
  commands: [
    // It comes first, so that it takes the key.
    { title: 'Deny the card with its note', icon: X, shortcut: cardKeys.approve, ...answerCommand(false, hasNote) },
    {
      title: 'Approve the card',
      icon: Check,
      shortcut: cardKeys.approve,
      ...answerCommand(true),
    },
    {
      title: 'Deny the card',
      icon: X,
      shortcut: cardKeys.deny,
      ...answerCommand(false),
    },
    {
      title: 'Review the card',
      icon: FileDiff,
      shortcut: cardKeys.review,
      ...onCard(({ id }) => openReview(id), 'changes'),
    },
    {
      title: 'Go to the conversation or its card',
      icon: MessagesSquare,
      shortcut: 'Mod+.',
      when: hasConversation,
      run: focusConversation,
    },
    { title: 'Close the settings', icon: X, shortcut: 'Escape', when: inSettings, run: closeSettings },
    {
      title: 'Stop the run',
      icon: Square,
      shortcut: 'Escape',
      when: () => ['running', 'waiting'].includes(useSession.getState().live.status),
      run: stop,
    },
    {
      title: 'Find in this session',
      icon: TextSearch,
      shortcut: 'Mod+F',
      when: hasConversation,
      run: () => useFinding.setState({ open: true }),
    },
  ],
} satisfies Feature;
