import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { z } from 'zod';
import type { FileDiff } from '../../shared/changes.ts';
import { UsageError } from '../../shared/errors.ts';
import type { Audience, Decision, Pending, PendingApproval } from '../../shared/session.ts';
import { titleOf } from '../../shared/wording.ts';
import type { Agent } from '../agent/agent.ts';
import { addressee, Team } from '../agent/team.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import { runCall } from '../pipeline/pipeline.ts';
import type { Approve, Run } from '../pipeline/run.ts';
import type { Blobs } from '../store/blobs.ts';
import { shownBy } from './cards.ts';
import type { Session } from './session.ts';
import { startTurn } from './turn.ts';

type Approval = Decision & { approved: true };

function cardOf<Kind extends Pending['kind']>(session: Session, id: string, kind: Kind) {
  const card = session.live.pending.find(
    (each): each is Pending & { kind: Kind } => each.id === id && each.kind === kind,
  );
  if (!card) throw new Error(`That ${kind} is no longer waiting.`);
  return card;
}

/** The very bytes that the card showed. */
function changesOf(files: FileDiff[], blobs: Blobs): FileChange[] {
  return files.map(({ path, before, after, beforeMode, afterMode, movedFrom }) => {
    const load = (hash: string | null) => {
      const bytes = hash === null ? null : blobs.get(hash);
      if (bytes === undefined) throw new Error(`The proposed version of ${path} is no longer stored.`);
      return bytes;
    };
    return { path, before: load(before), after: load(after), beforeMode, afterMode, movedFrom };
  });
}

/** Makes the call again, through the whole pipeline. The approval counts only for what the card showed. */
async function repeatCall(card: PendingApproval, approval: Approval, id: string, session: Session, agent: Agent) {
  const { proposal } = card;
  const approve: Approve = async (asked, ...rest) =>
    (proposal.kind === 'changes' && asked.proposal.kind === 'changes') || shownBy(asked) === shownBy(card)
      ? approval
      : session.cards.approve(asked, ...rest);
  async function findTool(name: string) {
    const found = await agent.findTool(name);
    if (proposal.kind !== 'changes') return found;
    const prepare = () => ({
      changes: changesOf(proposal.files, session.checkout.blobs),
      revisions: approval.revisions,
      rehearsal: proposal.rehearsal,
      report: proposal.rehearsal
        ? `${proposal.rehearsal.output.trimEnd()}\nExit code ${proposal.rehearsal.exitCode}`.trimStart()
        : `Changed ${proposal.files.map(({ path }) => path).join(', ')}.`,
    });
    return { ...found, tool: { ...found.tool, schema: z.looseObject({}), parameters: { type: 'object' }, prepare } };
  }
  const call = { id, name: card.tool, arguments: session.cards.stored.argumentsOf(card) };
  return runCall(call, { ...agent, approve, findTool });
}

/** Tenon does not repeat such a call by itself, as the user has not seen a card for doing its first part twice. */
const cutOff =
  'The call was cut off there, and may have done part of its work. If it is still needed, make it again: it will get that answer.';

/** The turn that waited for a restored card is over, so the answer starts a new one. */
function resume(session: Session, audience: Audience, title: string, carryOut: (run: Run) => Promise<string>) {
  startTurn(session, audience, async (run) => {
    run.record({ type: 'note', title, text: `Tenon was closed while it waited for the user. ${await carryOut(run)}` });
  });
}

/** Spells each revised path as the proposal does. A revision that is passed over would let the model's text be written. */
function withProposedPaths(decision: Decision, { proposal }: PendingApproval, root: string): Decision {
  if (!decision.approved || !decision.revisions) return decision;
  // A folded row, like a deletion, can only be dropped.
  const folded = proposal.kind === 'changes' ? (proposal.rehearsal?.folded ?? []) : [];
  const files = [
    ...(proposal.kind === 'changes' ? proposal.files : []),
    ...folded.map(({ path }) => ({ path, after: null })),
  ];
  const absolute = (path: string) => posix.resolve(root.replaceAll('\\', '/'), path.replaceAll('\\', '/')).normalize();
  const revisions = Object.entries(decision.revisions).map(([typed, text]) => {
    const file =
      files.find(({ path }) => path === typed) ?? files.find(({ path }) => absolute(path) === absolute(typed));
    if (file && (text === null || file.after !== null)) return [file.path, text];
    const changed = files.map(({ path }) => path).join(', ') || 'no file';
    throw new UsageError(
      file
        ? `The call ${file.path.endsWith('/') ? 'folds' : 'deletes'} ${typed}, so its only revision is null, which keeps the file.`
        : `There is a revision for ${typed}, but the call changes ${changed}.`,
    );
  });
  return { ...decision, revisions: Object.fromEntries(revisions) };
}

export function decideCard(session: Session, id: string, answer: Decision, audience: Audience): void {
  const card = cardOf(session, id, 'approval');
  const given = withProposedPaths(answer, card, session.checkout.root);
  if (session.cards.pending.includes(card)) return void session.cards.decide(card, given);
  resume(session, audience, `${given.approved ? 'Approved' : 'Denied'} after the restart`, async (run) => {
    const bot = card.bot ? await addressee(`@${card.bot}`, session.checkout) : undefined;
    const call = randomUUID();
    const decision = session.cards.decide(card, given, call);
    const { verb, subject = '' } = titleOf(card.proposal);
    const which = `the interrupted call of ${card.tool} (${`${verb} ${subject}`.trim()})`;
    if (!decision.approved)
      return `They have now denied ${which}. Do not retry it.${decision.note ? ` Their note: ${decision.note}` : ''}`;
    if (!session.cards.stored.precedesCall(card)) {
      const grant = (decision.wider && card.grant?.wider) || card.grant;
      if (decision.always && grant) run.permissions.grant(grant, decision.always);
      session.cards.keepAnswer(card, { approved: true });
      return `They have now approved what ${which} asked for. ${cutOff}`;
    }
    const { text } = await repeatCall(card, decision, call, session, new Team(session, run, audience).lead(bot));
    return `They have now approved ${which}. Its result:\n${text}`;
  });
}

export function answerQuestion(session: Session, id: string, given: string | null, audience: Audience): void {
  const card = cardOf(session, id, 'question');
  if (session.cards.pending.includes(card)) return void session.cards.answer(card, given);
  resume(session, audience, 'Answered after the restart', async (run) => {
    const { question, choices } = card;
    if (!session.cards.stored.precedesCall(card)) {
      session.cards.answer(card, given);
      session.cards.keepAnswer(card, given);
      return `They have now answered what a running call asked them: "${question}". ${cutOff}`;
    }
    const answer = given?.trim() ? given : undefined;
    const text = `To "${question}" they have now ${answer ? `answered: ${answer}` : 'given no answer. Use your best judgment.'}`;
    const view = { kind: 'question', question, choices, answer } as const;
    run.record({ type: 'result', call: randomUUID(), tool: 'clarify', status: 'done', duration: 0, text, view });
    session.cards.answer(card, given);
    return text;
  });
}
