import { randomUUID } from 'node:crypto';
import type { Decision, Pending, PendingQuestion } from '../../shared/session.ts';
import { unlessAborted } from '../concurrency/timing.ts';
import type { Approve } from '../pipeline/run.ts';

interface Answers {
  approval: Decision;
  question: string | null;
}

/** Approvals and questions that wait for the user. They live here, so a window that reloads finds them again. */
export class Cards {
  private readonly waiting = new Map<string, { card: Pending; settle(answer: never): void }>();

  constructor(private readonly changed: () => void) {}

  get pending(): Pending[] {
    return [...this.waiting.values()].map(({ card }) => card);
  }

  readonly approve: Approve = (card, signal, more, ruled) => {
    const id = randomUUID();
    void ruled?.then((decision) => this.waiting.has(id) && this.answer(id, 'approval', decision));
    void more?.then((fields) => {
      const entry = this.waiting.get(id);
      if (!entry) return;
      entry.card = { ...card, ...fields, kind: 'approval', id };
      this.changed();
    });
    return this.show({ ...card, kind: 'approval', id }, signal);
  };

  ask(card: Omit<PendingQuestion, 'id' | 'kind'>, signal: AbortSignal): Promise<string | null> {
    return this.show({ ...card, kind: 'question', id: randomUUID() }, signal);
  }

  answer<Kind extends Pending['kind']>(id: string, kind: Kind, answer: Answers[Kind]): void {
    const entry = this.waiting.get(id);
    if (entry?.card.kind !== kind) throw new Error(`That ${kind} is no longer waiting.`);
    entry.settle(answer as never);
  }

  private async show<Answer>(card: Pending, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const answered = new Promise<Answer>((settle) => this.waiting.set(card.id, { card, settle }));
    try {
      this.changed();
      return await unlessAborted(answered, signal);
    } finally {
      this.waiting.delete(card.id);
      this.changed();
    }
  }
}
