import { randomUUID } from 'node:crypto';
import type { SessionEvent } from '../../shared/events.ts';
import type { Decision, Pending, PendingApproval, PendingQuestion } from '../../shared/session.ts';
import { requestedProposal } from '../../shared/wording.ts';
import { unlessAborted } from '../concurrency/timing.ts';
import type { Approve } from '../pipeline/run.ts';
import type { StoredCards } from './stored-cards.ts';

type Asked = Omit<PendingApproval, 'id' | 'kind'> | Omit<PendingQuestion, 'id' | 'kind'>;

/** Equal for two cards that show the user the same thing. */
export const shownBy = (card: Asked) =>
  JSON.stringify('proposal' in card ? [requestedProposal(card.proposal), card.reason] : [card.question, card.choices]);

/** The approvals and questions that a running turn waits for. They are stored too, so that they outlast the turn. */
export class Cards {
  private readonly waiting = new Map<string, { card: Pending; settle(answer: never): void }>();
  /** Approved changes, by call. Their review stays stored until it is written, which can fail or take long. */
  private readonly applying = new Map<string, Pending>();
  /** Answers to restored cards whose calls were cut off. Each is given once, if this turn asks the same again. */
  private readonly kept = new Map<string, Decision | string | null>();
  /** Tenon is ending, so the cards stay stored although their turn does not. */
  private closing = false;

  constructor(
    readonly stored: StoredCards,
    private readonly changed: () => void,
  ) {}

  get pending(): Pending[] {
    return [...this.waiting.values()].map(({ card }) => card);
  }

  readonly approve: Approve = (asked, signal, more, ruled) => {
    const card: PendingApproval = { ...asked, kind: 'approval', id: randomUUID() };
    const update = (fields: Partial<PendingApproval>) => {
      const entry = this.waiting.get(card.id);
      if (entry) entry.card = { ...entry.card, ...fields } as PendingApproval;
      if (entry) this.changed();
    };
    const decided = this.show<Decision>(card, signal);
    update({ proposal: requestedProposal(card.proposal), ...(more && { checking: true }) });
    void more?.then((fields) => update({ ...fields, checking: undefined }));
    void ruled?.then((decision) => {
      // A rule does not approve over the head of a user who is writing a note or a review.
      const begun = () => this.stored.text(card.id) || this.stored.revisions(card.id);
      if (!this.waiting.has(card.id) || (decision.approved && begun())) return;
      this.stored.remove(card);
      this.settle(card, decision);
    });
    return decided;
  };

  ask(card: Omit<PendingQuestion, 'id' | 'kind'>, signal: AbortSignal): Promise<string | null> {
    return this.show({ ...card, kind: 'question', id: randomUUID() }, signal);
  }

  /** The user's decision with the stored note or review, wherever those were made. `call` is to carry it out. */
  decide(card: PendingApproval, given: Decision, call = card.call): Decision {
    const { stored } = this;
    const decision: Decision = given.approved
      ? { ...given, revisions: given.revisions ?? stored.revisions(card.id) }
      : { ...given, note: given.note ?? (stored.text(card.id) || undefined) };
    if (!decision.approved) stored.remove(card, { text: decision.note?.trim() === stored.text(card.id), review: true });
    else if (card.proposal.kind === 'changes') this.applying.set(call, card);
    else stored.remove(card);
    this.settle(card, decision);
    return decision;
  }

  answer(card: PendingQuestion, answer: string | null): void {
    this.stored.remove(card, { text: answer?.trim() === this.stored.text(card.id) });
    this.settle(card, answer);
  }

  keepAnswer(card: Pending, answer: Decision | string | null): void {
    this.kept.set(shownBy(card), answer);
  }

  /** Follows the session's events, to learn what became of the approved changes and when kept answers expire. */
  follow(event: SessionEvent): void {
    if (event.type === 'turn_ended' && this.kept.size > 0 && !this.stored.restored[0]) this.kept.clear();
    if (event.type === 'user' && !event.thread) this.kept.clear();
    if (event.type !== 'changed' && event.type !== 'result') return;
    const card = this.applying.get(event.call);
    if (!card) return;
    this.applying.delete(event.call);
    const written = event.type === 'changed' || event.status === 'done';
    if (written || !this.closing) this.stored.remove(card, { review: written });
  }

  /** Says whether any card is kept for the next start. */
  close(): boolean {
    this.closing = true;
    return this.waiting.size + this.applying.size > 0;
  }

  private settle({ id }: Pending, answer: Decision | string | null) {
    this.waiting.get(id)?.settle(answer as never);
    this.waiting.delete(id);
    this.changed();
  }

  private async show<Answer>(card: Pending, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const kept = this.kept.size > 0 ? this.kept.get(shownBy(card)) : undefined;
    if (kept !== undefined) {
      this.kept.delete(shownBy(card));
      return kept as Answer;
    }
    this.stored.add(card);
    const answered = new Promise<Answer>((settle) => this.waiting.set(card.id, { card, settle }));
    try {
      this.changed();
      return await unlessAborted(answered, signal);
    } finally {
      if (this.waiting.delete(card.id) && !this.closing) this.stored.remove(card);
      this.changed();
    }
  }
}
