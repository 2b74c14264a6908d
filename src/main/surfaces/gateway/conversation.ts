import { messageOf } from '../../../shared/errors.ts';
import type { EventOf, SessionEvent } from '../../../shared/events.ts';
import { evidenceLines, hasChangesToAccept } from '../../../shared/evidence.ts';
import type { Proposal } from '../../../shared/proposal.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { Params } from '../../../shared/protocol/index.ts';
import type { Audience, Decision, LiveState, PendingApproval } from '../../../shared/session.ts';
import { oneLine } from '../cli/print.ts';
import type { Piece } from './messenger.ts';
import type { Button, Outbox } from './outbox.ts';
import { cardPieces, endPieces, outcomeLine, plain } from './pieces.ts';

/** A question cannot hold a turn open here, since its answer may be hours away. */
export const gatewayAudience: Audience = { approvals: true, questions: 'defer' };

const longestLabel = 40;
/** The topic of the buttons that work until the next turn begins. Each card's id is a topic too. */
const offerTopic = 'offer';

/** One chat, and the session behind it. */
export class GatewayConversation {
  session?: string;
  live: LiveState = { status: 'idle', pending: [], queue: [] };
  /** What goes out with the next message. A message for each call would flood the chat. */
  private unsent: Piece[] = [];
  private question?: { question: string; choices: string[] };
  private readonly proposals = new Map<string, Proposal>();
  private acting: Promise<unknown> = Promise.resolve();

  /** `sessionKey` is the key under which the session's id is kept across restarts. */
  constructor(
    readonly client: Client,
    readonly workspace: string,
    readonly outbox: Outbox,
    private readonly sessionKey: string,
  ) {}

  /** Runs the user's requests in order. An error is sent to the chat. */
  act(work: () => Promise<unknown>): void {
    this.acting = this.acting.then(work).catch((error) => this.outbox.say(messageOf(error)));
  }

  /** The session's id. One that is missing, or was deleted in the app, is replaced with a new one. */
  async ensureSession(): Promise<string> {
    const { client, workspace } = this;
    const remembered = this.session ?? (await client.request('settings/recall', {}))[this.sessionKey];
    const sessions = await client.request('sessions/list', { workspace });
    this.session = sessions.find(({ id }) => id === remembered)?.id;
    return this.session ?? this.newSession();
  }

  /** Asks the engine, because the notification of a turn that has just begun may not have arrived yet. */
  async isRunning(): Promise<boolean> {
    const sessions = await this.client.request('sessions/list', { workspace: this.workspace });
    return sessions.some(({ id, status }) => id === this.session && status !== 'idle' && status !== 'elsewhere');
  }

  async newSession(): Promise<string> {
    this.outbox.withdraw(offerTopic);
    const { id } = await this.client.request('sessions/create', { workspace: this.workspace });
    await this.client.request('settings/remember', { key: this.sessionKey, value: id });
    this.session = id;
    return id;
  }

  async send(text: string, images?: Params<'sessions/send'>['images']): Promise<void> {
    const { queued } = await this.client.request('sessions/send', {
      session: await this.ensureSession(),
      text,
      images,
      audience: gatewayAudience,
    });
    if (queued && this.live.pending.length > 0)
      this.outbox.say('Queued. An approval is still waiting: tap one of its buttons, or /stop.');
  }

  async continueTurn(): Promise<void> {
    await this.client.request('sessions/continue', { session: await this.ensureSession(), audience: gatewayAudience });
  }

  async decide(pending: string, decision: Decision): Promise<void> {
    const session = await this.ensureSession();
    await this.client.request('sessions/decide', { session, pending, decision, audience: gatewayAudience });
  }

  /** Posts buttons that work until the next turn begins. */
  offer(pieces: Piece[], buttons: Button[]): void {
    this.outbox.ask(
      offerTopic,
      [...this.unsent.splice(0), ...pieces],
      buttons.map((button) => [button]),
    );
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'turn_started' || (event.type === 'user' && !event.thread)) {
      this.outbox.withdraw(offerTopic);
      this.question = undefined;
    }
    if (event.type === 'proposed') this.proposals.set(event.call, event.proposal);
    if (event.type === 'result') this.onResult(event);
    if (event.type === 'notice') this.unsent.push(...plain(event.text));
    if (event.type === 'checked') {
      const results = event.results.map(({ checker, summary }) => `${checker}: ${summary}`);
      this.unsent.push(...plain([...results, ...evidenceLines(event.evidence)].join('\n')));
    }
    if (event.type === 'reply' && !event.thread && event.text.trim()) {
      this.unsent.push(...plain(event.bot && `${event.bot}:`), { kind: 'markdown', text: event.text });
      // The last reply waits for the turn's end, which may put buttons under it.
      if (event.calls.length > 0) this.outbox.post(this.unsent.splice(0));
    }
    if (event.type === 'turn_ended') this.onEnd(event);
  }

  onLive(live: LiveState): void {
    this.live = live;
    this.outbox.showTyping(live.status === 'running');
    const waiting = new Set([offerTopic, ...live.pending.map(({ id }) => id)]);
    const posted = this.outbox.topics;
    for (const topic of posted) if (!waiting.has(topic)) this.outbox.withdraw(topic);
    for (const card of live.pending) if (card.kind === 'approval' && !posted.includes(card.id)) this.postCard(card);
    if (live.status === 'idle' && this.unsent.length > 0) this.outbox.post(this.unsent.splice(0));
  }

  private onResult(result: EventOf<'result'>) {
    const proposal = this.proposals.get(result.call);
    this.proposals.delete(result.call);
    if (result.view?.kind === 'question') this.question = result.view;
    if (!proposal || proposal.kind === 'read') return;
    const [last, line] = [this.unsent.at(-1), outcomeLine(proposal, result)];
    if (last?.kind === 'text') last.text += `\n${line}`;
    else this.unsent.push(...plain(line));
  }

  private onEnd(end: EventOf<'turn_ended'>) {
    const { question, choices = [] } = (end.status === 'done' && this.question) || {};
    const restated = this.unsent.some(({ kind }) => kind === 'markdown');
    const numbered = choices.map((choice, index) => `${index + 1}. ${choice}`);
    const long = choices.some(({ length }) => length > longestLabel);
    const buttons = choices.map(
      (choice, index): Button => ({
        label: oneLine((long && numbered[index]) || choice, longestLabel) || `${index + 1}`,
        action: { kind: 'send', text: choice },
      }),
    );
    if (end.offer === 'continue') buttons.push({ label: 'Continue', action: { kind: 'command', name: 'continue' } });
    if (end.evidence && hasChangesToAccept(end.evidence))
      buttons.push({ label: 'Accept these changes', action: { kind: 'accept' } });
    const pieces = [...plain(!restated && question), ...plain(long && numbered.join('\n')), ...endPieces(end)];
    this.offer(pieces.length + this.unsent.length > 0 ? pieces : plain('Done.'), buttons);
  }

  private postCard(card: PendingApproval) {
    const button = (label: string, decision: Decision): Button => ({
      label,
      action: { kind: 'decide', pending: card.id, decision },
    });
    const rows = [[button('Approve', { approved: true }), button('Deny', { approved: false })]];
    if (card.grant) rows.push([button('Always in this session', { approved: true, always: 'session' })]);
    this.outbox.ask(card.id, [...this.unsent.splice(0), ...cardPieces(card)], rows);
  }
}
