import { randomUUID } from 'node:crypto';
import type { Notify } from '../../shared/protocol/index.ts';
import type { SshQuestion } from '../../shared/protocol/ssh.ts';
import type { Ask } from '../host/ssh/prompts.ts';

/** By default sshd hangs up on someone who has not signed in by then. */
const patienceMs = 120_000;

/** What ssh waits to be told. It is kept here, so a window that reloads finds it again. */
export class SshQuestions {
  private attended = false;
  private readonly waiting = new Map<string, { question: SshQuestion; settle(answer?: string): void }>();

  constructor(private readonly notify: Notify) {}

  readonly ask: Ask = (asked, signal) =>
    new Promise((resolve) => {
      if (!this.attended) return resolve(undefined);
      const id = randomUUID();
      const decline = () => this.answer(id);
      setTimeout(decline, patienceMs).unref();
      signal.addEventListener('abort', decline);
      this.waiting.set(id, { question: { ...asked, id }, settle: resolve });
      this.notify('ssh/questions', { questions: this.list() });
    });

  attend(present: boolean): SshQuestion[] {
    this.attended = present;
    if (!present) for (const id of this.waiting.keys()) this.answer(id);
    return this.list();
  }

  answer(id: string, answer?: string): void {
    this.waiting.get(id)?.settle(answer);
    if (this.waiting.delete(id)) this.notify('ssh/questions', { questions: this.list() });
  }

  private list(): SshQuestion[] {
    return [...this.waiting.values()].map(({ question }) => question);
  }
}
