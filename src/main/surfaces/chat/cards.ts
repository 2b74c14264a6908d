import { messageOf } from '../../../shared/errors.ts';
import type { Decision, Pending, PendingApproval, PendingQuestion } from '../../../shared/session.ts';
import { diagnosisRemark, grantSubject, titleOf } from '../../../shared/wording.ts';
import type { TerminalChat } from './chat.ts';
import { botLabel, drawCard, drawTitle } from './draw/proposal.ts';
import { drawNewErrors } from './draw/results.ts';
import { cut, dotted, paint, shown, toned, wrap } from './draw/text.ts';
import type { MenuChoice, MenuSpec } from './menu.ts';
import { review } from './review.ts';

export const yes = { label: 'Yes', words: ['y', 'yes'] };
export const no = { label: 'No', words: ['n', 'no'] };

type Answer = Decision | 'review';

/** A yes with more words after it, a number that is no choice, or a slip of the fingers. None of them means no. */
const unclearAnswer =
  /^(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|allow|approved?|always|go ahead|do it)(?![\w'’/-]|\.\w)|[\d\s.,)-]+$|\S{1,3}$)/i;
/** With one of these, a yes is a note on what to do differently. */
const objection = /\b(?:but|except|instead|not)\b/i;

function choicesFor({ proposal, grant }: PendingApproval): MenuChoice<Answer>[] {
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
    ...(proposal.kind === 'changes'
      ? [{ label: 'Review it hunk by hunk', words: ['r'], value: 'review' as const }]
      : []),
    ...always,
  ];
}

async function approve(chat: TerminalChat, card: PendingApproval, signal: AbortSignal): Promise<Decision> {
  const { id, proposal, bot } = card;
  const interrupt = { word: 'stops', run: () => void chat.act(() => chat.stop()) };
  const spec: MenuSpec<Answer> = {
    title(width) {
      // The diagnosis arrives after the card does.
      const { diagnosis } = chat.live.pending.find((each): each is PendingApproval => each.id === id) ?? card;
      const subject = dotted(botLabel(bot), drawTitle(titleOf(proposal)));
      const checked = diagnosis ? [toned(diagnosisRemark(diagnosis)), ...drawNewErrors(diagnosis, width, 3)] : [];
      return [cut(`${paint.bold('Approve?')} ${subject}`, width), ...checked];
    },
    choices: choicesFor(card),
    free: {
      placeholder: 'Type y or n, or say what to do instead',
      value: (note) => ({ approved: false, note }),
      unclear: (text) => unclearAnswer.test(text) && !objection.test(text),
    },
    takesCommands: true,
    interrupt,
  };
  chat.shownOnCard.add(card.call);
  chat.print(({ width }) => drawCard(card, width));
  for (;;) {
    const answer = (await chat.ask(spec, signal)) ?? { approved: false };
    if (answer !== 'review') return answer;
    const files = proposal.kind === 'changes' ? proposal.files : [];
    const reviewed = await review(chat, files, signal).catch((error) => chat.say(messageOf(error), 'danger'));
    if (reviewed) return reviewed;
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
