import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../shared/errors.ts';
import type { Decision } from '../../../shared/session.ts';
import { say } from '../cli/print.ts';
import type { Messenger, Piece } from './messenger.ts';

/** Plain data, so that a button still works after a restart. */
export type ButtonAction =
  | { kind: 'decide'; pending: string; decision: Decision }
  | { kind: 'send'; text: string }
  | { kind: 'command'; name: string; argument?: string }
  | { kind: 'accept' };

export interface Button {
  label: string;
  action: ButtonAction;
}

/** The buttons under one message. */
export interface PostedButtons {
  topic: string;
  /** Absent until it has been sent. */
  message?: string;
  /** Emptied by the first tap. */
  buttons: (Button & { token: string })[];
}

const typingInterval = 4500;

/** What goes to one chat, in order, and the buttons there that can still be tapped. */
export class Outbox {
  /** Settles when all that was posted so far has gone out, or has failed to. */
  sent: Promise<unknown> = Promise.resolve();
  private typing?: NodeJS.Timeout;

  constructor(
    private readonly messenger: Messenger,
    private readonly chat: string,
    private posted: PostedButtons[],
    private readonly save: (posted: PostedButtons[]) => Promise<unknown>,
  ) {}

  /** What has been asked and not withdrawn, answered or not. */
  get topics(): string[] {
    return this.posted.map(({ topic }) => topic);
  }

  post(pieces: Piece[]): void {
    this.inOrder(() => this.messenger.send(this.chat, pieces, []));
  }

  say(text: string): void {
    this.post([{ kind: 'text', text }]);
  }

  /** Posts a message with rows of buttons, which replace those that the topic had. */
  ask(topic: string, pieces: Piece[], rows: Button[][]): void {
    this.withdraw(topic);
    const withTokens = rows.map((row) => row.map((button) => ({ ...button, token: randomUUID() })));
    const entry: PostedButtons = { topic, buttons: withTokens.flat() };
    if (rows.length > 0) this.posted.push(entry);
    this.inOrder(async () => {
      // Stored first, so that no button can be seen which a crash would make Tenon forget.
      await this.save(this.posted);
      entry.message = await this.messenger.send(this.chat, pieces, withTokens);
      await this.save(this.posted);
    });
  }

  withdraw(topic: string): void {
    const entry = this.posted.find((each) => each.topic === topic);
    this.posted = this.posted.filter((each) => each !== entry);
    if (entry) this.removeButtons(entry);
  }

  /** The button with this token, once. Its neighbours go with it. */
  take(token: string): Button | undefined {
    for (const entry of this.posted) {
      const button = entry.buttons.find((each) => each.token === token);
      if (!button) continue;
      this.removeButtons(entry);
      return button;
    }
    return undefined;
  }

  showTyping(on: boolean): void {
    if (on === Boolean(this.typing)) return;
    const show = () => void this.messenger.showTyping(this.chat).catch(() => {});
    clearInterval(this.typing);
    this.typing = on ? setInterval(show, typingInterval) : undefined;
    if (on) show();
  }

  private removeButtons(entry: PostedButtons) {
    const shown = entry.buttons.splice(0).length > 0;
    this.inOrder(async () => {
      await this.save(this.posted);
      if (shown && entry.message) await this.messenger.removeButtons(this.chat, entry.message);
    });
  }

  private inOrder(work: () => Promise<unknown>) {
    this.sent = this.sent
      .then(work)
      .catch((error) => say(`A message to chat ${this.chat} was not delivered: ${messageOf(error)}`));
  }
}
