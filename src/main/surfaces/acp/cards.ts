import type {
  ElicitationSchema,
  PermissionOption,
  RequestPermissionRequest,
  ToolCallStatus,
} from '@agentclientprotocol/sdk';
import { messageOf } from '../../../shared/errors.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { Decision, Pending, PendingApproval, PendingQuestion } from '../../../shared/session.ts';
import { grantSubject, specialReason } from '../../../shared/wording.ts';
import type { Editor } from './editor.ts';
import { codeContent } from './tool-calls.ts';
import type { SessionUpdates } from './updates.ts';

type Choice = PermissionOption & { decision: Decision };

function choicesFor({ grant }: PendingApproval): Choice[] {
  const always = (
    optionId: string,
    name: string,
    more: { always: 'session' | 'project'; wider?: boolean },
  ): Choice => ({
    optionId,
    name,
    kind: 'allow_always',
    decision: { approved: true, ...more },
  });
  const choices: (Choice | undefined)[] = [
    { optionId: 'allow', name: 'Allow', kind: 'allow_once', decision: { approved: true } },
    grant && always('session', `Allow in this session: ${grantSubject(grant)}`, { always: 'session' }),
    grant && always('project', `Allow in this project: ${grantSubject(grant)}`, { always: 'project' }),
    grant?.wider &&
      always('wider', `Allow in this project: ${grantSubject(grant.wider)}`, { always: 'project', wider: true }),
    { optionId: 'deny', name: 'Deny', kind: 'reject_once', decision: { approved: false } },
  ];
  return choices.filter((choice) => choice !== undefined);
}

function formFor({ choices }: PendingQuestion): ElicitationSchema {
  const answer = { type: 'string', title: choices.length > 0 ? 'Or your own words' : 'Your answer' } as const;
  const choice = { type: 'string', title: 'Choose one', enum: choices } as const;
  return { type: 'object', properties: choices.length > 0 ? { choice, answer } : { answer } };
}

/** Puts the cards that wait to the editor, and takes back one that is decided elsewhere or is stopped. */
export class EditorCards {
  private readonly asked = new Map<string, AbortController>();

  constructor(
    private readonly tenon: Client,
    private readonly editor: Editor,
    private readonly updates: SessionUpdates,
  ) {}

  /** For the cards left from an earlier run. Answering one would start a turn that the editor has not asked for. */
  passOver(cards: Pending[]): void {
    for (const { id } of cards) if (!this.asked.has(id)) this.asked.set(id, new AbortController());
  }

  follow(cards: Pending[]): void {
    for (const [id, withdrawal] of this.asked) if (!cards.some((card) => card.id === id)) withdrawal.abort();
    for (const card of cards.filter(({ id }) => !this.asked.has(id))) {
      const withdrawal = new AbortController();
      this.asked.set(card.id, withdrawal);
      const { signal } = withdrawal;
      // The answer is refused if the card has gone meanwhile.
      (card.kind === 'approval' ? this.approve(card, signal) : this.answer(card, signal)).catch(() => {});
    }
  }

  private async approve(card: PendingApproval, withdrawn: AbortSignal): Promise<void> {
    const { editor, updates } = this;
    const { session } = editor.place;
    const drawn = await updates.drawer.proposal(card.proposal);
    // A card for a connection comes in the middle of a command, whose row must stay as it is.
    const hasOwnRow = updates.proposalOf(card.call)?.kind !== card.proposal.kind;
    const toolCallId = hasOwnRow ? card.id : card.call;
    const reason = specialReason(card);
    const content = reason ? [...drawn.content, codeContent(reason)] : drawn.content;
    const toolCall = { toolCallId, ...drawn, content, status: 'pending' } as const;
    if (hasOwnRow) editor.send({ sessionUpdate: 'tool_call', ...toolCall });
    await editor.sent();

    const choices = choicesFor(card);
    const params: RequestPermissionRequest = {
      sessionId: session,
      toolCall,
      options: choices.map(({ decision: _, ...option }) => option),
    };
    const decision = await editor.connection
      .request('session/request_permission', params, { cancellationSignal: withdrawn, stopWaitingOnCancel: true })
      .then(
        ({ outcome }): Decision =>
          choices.find(({ optionId }) => outcome.outcome === 'selected' && optionId === outcome.optionId)?.decision ?? {
            approved: false,
          },
        (error): Decision => ({ approved: false, note: `The editor could not ask the user: ${messageOf(error)}` }),
      );
    const show = (status: ToolCallStatus) => editor.send({ sessionUpdate: 'tool_call_update', toolCallId, status });
    if (hasOwnRow) show(decision.approved ? 'completed' : 'failed');
    if (withdrawn.aborted) return;
    if (!hasOwnRow && decision.approved) show('in_progress');
    await this.tenon.request('sessions/decide', { session, pending: card.id, decision });
  }

  private async answer(card: PendingQuestion, withdrawn: AbortSignal): Promise<void> {
    const { editor } = this;
    const { session } = editor.place;
    await editor.sent();
    const response = await editor.connection
      .request(
        'elicitation/create',
        { sessionId: session, mode: 'form', message: card.question, requestedSchema: formFor(card) },
        { cancellationSignal: withdrawn, stopWaitingOnCancel: true },
      )
      .catch(() => undefined);
    const given = response?.action === 'accept' ? Object.values(response.content ?? {}).filter(Boolean) : [];
    await this.tenon.request('sessions/answer', { session, pending: card.id, answer: given.join('\n') || null });
  }
}
