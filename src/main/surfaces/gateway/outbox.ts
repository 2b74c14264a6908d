import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../shared/errors.ts';
import { say } from '../cli/print.ts';
import type { Messenger, Piece } from './messenger.ts';

export interface ButtonAction {
  label: string;
  run(): Promise<unknown>;
}

const typingInterval = 4500;

/** What goes to one chat, in order, and the buttons there that can still be tapped. */
export class Outbox {
  /** Settles when all that was posted so far has gone out, or has failed to. */
  sent: Promise<unknown> = Promise.resolve();
  private readonly actions = new Map<string, { action: ButtonAction; withdraw(): void }>();
  private typing?: NodeJS.Timeout;

  constructor(
    private readonly messenger: Messenger,
    private readonly chat: string,
  ) {}

  /** Returns the function that takes the buttons away. A tap on any of them does that too. */
  post(pieces: Piece[], rows: ButtonAction[][] = []): () => void {
    const { messenger, chat, actions } = this;
    const buttons = rows.map((row) => row.map((action) => ({ action, label: action.label, token: randomUUID() })));
    const posted = this.inOrder(() => messenger.send(chat, pieces, buttons));
    const withdraw = () => {
      if (
        !buttons
          .flat()
          .map(({ token }) => actions.delete(token))
          .includes(true)
      )
        return;
      void this.inOrder(() => posted.then((id) => (id ? messenger.removeButtons(chat, id) : undefined)));
    };
    for (const { token, action } of buttons.flat()) actions.set(token, { action, withdraw });
    return withdraw;
  }

  say(text: string): void {
    this.post([{ kind: 'text', text }]);
  }

  /** The action behind a button, once. */
  take(token: string): ButtonAction | undefined {
    const found = this.actions.get(token);
    found?.withdraw();
    return found?.action;
  }

  showTyping(on: boolean): void {
    if (on === Boolean(this.typing)) return;
    const show = () => void this.messenger.showTyping(this.chat).catch(() => {});
    clearInterval(this.typing);
    this.typing = on ? setInterval(show, typingInterval) : undefined;
    if (on) show();
  }

  private inOrder<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const done = this.sent.then(work).catch((error) => {
      say(`A message to chat ${this.chat} was not delivered: ${messageOf(error)}`);
      return undefined;
    });
    this.sent = done;
    return done;
  }
}
