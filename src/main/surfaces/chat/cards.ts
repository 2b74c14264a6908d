import { messageOf } from '../../../shared/errors.ts';
import type { Decision, Pending, PendingApproval, PendingQuestion } from '../../../shared/session.ts';
import { diagnosisRemark, grantSubject, specialReason, titleOf } from '../../../shared/wording.ts';
import type { TerminalChat } from './chat.ts';
import { botLabel, drawCard, drawTitle } from './draw/proposal.ts';
import { drawNewErrors } from './draw/results.ts';
import { cut, dotted, paint, shown, toned, wrap } from './draw/text.ts';
import { editableFiles, editProposal, revisedCard } from './edit-proposal.ts';
import { type MenuChoice, type MenuSpec, no, yes } from './menu.ts';
import { review } from './review.ts';

type Answer = Decision | 'review' | 'edit';

/** A yes with more words after it, a number that is no choice, or a slip of the fingers. None of them means no. */
const unclearAnswer =
  /^(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|allow|approved?|always|go ahead|do it)(?![\w'’/-]|\.\w)|[\d\s.,)-]+$|\S{1,3}$)/i;
/** With one of these, a yes is a note on what to do differently. */
const objection = /\b(?:but|except|instead|not)\b/i;

function choicesFor(chat: TerminalChat, card: PendingApproval): MenuChoice<Answer>[] {
  const { proposal, grant } = card;
  const grants = [grant, grant?.wider].filter((each) => each !== undefined);
  const always = grants.flatMap((each) =>
    (['session', 'project'] as const).map((scope) => ({
      label: `Always in this ${scope}: ${grantSubject(each)}`,
      value: { approved: true, always: scope, ...(each !== grant && { wider: true }) },
    })),
  );
  return [
    { ...yes, value: { approved: true } },
    { ...no, value: { approved: false } },
    ...(proposal.kind === 'changes' && proposal.files.length > 0
      ? [{ label: 'Review it hunk by hunk', words: ['r'], value: 'review' as const }]
      : []),
    ...always,
    ...(chat.editText && editableFiles(card)[0]
      ? [{ label: 'Change it in your editor', words: ['e'], value: 'edit' as const }]
      : []),
  ];
}

function approvalMenu(chat: TerminalChat, card: PendingApproval, revised: boolean): MenuSpec<Answer> {
  const { id, proposal, bot } = card;
  const interrupt = { word: 'stops', run: () => void chat.act(() => chat.stop()) };
  return {
    title(width) {
      // The diagnosis arrives after the card does.
      const { diagnosis } = chat.live.pending.find((each): each is PendingApproval => each.id === id) ?? card;
      const subject = dotted(botLabel(bot), drawTitle(titleOf(proposal)));
      if (revised) return [cut(`${paint.bold('Approve your version?')} ${subject}`, width)];
      const checked = diagnosis ? [toned(diagnosisRemark(diagnosis)), ...drawNewErrors(diagnosis, width, 3)] : [];
      return [cut(`${paint.bold('Approve?')} ${subject}`, width), ...checked];
    },
    choices: choicesFor(chat, card),
    free: {
      placeholder: 'Type y or n, or say what to do instead',
      value: (note) => ({ approved: false, note }),
      unclear: (text) => unclearAnswer.test(text) && !objection.test(text),
    },
    takesCommands: true,
    interrupt,
  };
}

/** Typing a command after `!` is its approval, unless it needs more than any command does. Piped lines may be anyone's. */
function isTyped({ typedCommand, editText }: TerminalChat, card: PendingApproval): boolean {
  const { proposal } = card;
  if (!editText || proposal.kind !== 'command') return false;
  return proposal.line === typedCommand && !proposal.unsandboxed && !specialReason(card);
}

async function approve(chat: TerminalChat, proposed: PendingApproval, signal: AbortSignal): Promise<Decision> {
  if (isTyped(chat, proposed)) return { approved: true };
  const report = (error: unknown) => void chat.say(messageOf(error), 'danger');
  chat.shownOnCard.add(proposed.call);
  chat.emit('attention');
  let printed = '';
  for (;;) {
    const { card, revisions } = await revisedCard(chat, proposed);
    const { proposal } = card;
    if (printed !== JSON.stringify(proposal)) chat.print(({ width }) => drawCard(card, width));
    printed = JSON.stringify(proposal);
    const answer = (await chat.ask(approvalMenu(chat, card, Boolean(revisions)), signal)) ?? { approved: false };
    if (typeof answer === 'object') return answer;
    if (answer === 'edit') await editProposal(chat, proposed, signal).catch(report);
    else if (proposal.kind === 'changes') {
      const reviewed = await review(chat, proposal.files, revisions, signal).catch(report);
      if (reviewed) return reviewed;
    }
  }
}

async function answer(chat: TerminalChat, { question, choices, bot }: PendingQuestion, signal: AbortSignal) {
  const spec: MenuSpec<string> = {
    title: (width) => wrap(dotted(botLabel(bot), paint.bold(shown(question))), width),
    choices: [...new Set(choices)].map((label) => ({ label, value: label })),
    free: {
      placeholder: choices.length > 0 ? 'A number, or your own words' : 'Your answer',
      value: (text) => text,
      // Among choices that have numbers in them, another number is an answer.
      unclear: (text) => /^\d\d?$/.test(text) && choices.length > 0 && !choices.some((choice) => /\d/.test(choice)),
    },
    takesCommands: true,
    interrupt: { word: 'skips' },
  };
  chat.emit('attention');
  return (await chat.ask(spec, signal)) ?? null;
}

async function handleCard(chat: TerminalChat, card: Pending, signal: AbortSignal) {
  const about = { session: await chat.ensureSession(), pending: card.id };
  if (card.kind === 'question') {
    const given = await answer(chat, card, signal);
    if (!signal.aborted) await chat.client.request('sessions/answer', { ...about, answer: given });
    return;
  }
  const decision = await approve(chat, card, signal);
  if (!signal.aborted) await chat.client.request('sessions/decide', { ...about, decision });
}

/** Shows the waiting approvals and questions to the user, one at a time. */
export function handleCards(chat: TerminalChat): void {
  let current: { id: string; gone: AbortController } | undefined;
  chat.on('change', () => {
    const { pending } = chat.live;
    if (pending.some(({ id }) => id === current?.id) || (!current && !pending[0])) return;
    const [over, [card]] = [current, pending];
    current = card && { id: card.id, gone: new AbortController() };
    const signal = current?.gone.signal;
    over?.gone.abort();
    if (card && signal) void chat.act(() => handleCard(chat, card, signal));
  });
}
