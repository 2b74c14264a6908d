import { z } from 'zod';
import type { Client } from '../../../shared/protocol/client.ts';
import { fieldOf, type TextField } from './editor.ts';

const kept = { messages: 200, characters: 10_000 };

/** What the user has sent in a project's terminal, oldest first. It is kept across restarts. */
export class History {
  private at: number;
  private recalled?: TextField;
  /** What was being typed before the user went back. */
  private unsent = '';

  private constructor(
    private messages: string[],
    private readonly save: (messages: string[]) => void,
  ) {
    this.at = messages.length;
  }

  static async open(client: Client, workspace: string): Promise<History> {
    const key = `chat.history:${workspace}`;
    const { [key]: stored } = await client.request('settings/recall', {});
    return new History(
      z.array(z.string()).catch([]).parse(stored),
      (value) => void client.request('settings/remember', { key, value }).catch(() => {}),
    );
  }

  get newestFirst(): string[] {
    return this.messages.toReversed();
  }

  add(text: string): void {
    this.messages = [...this.messages.filter((other) => other !== text), text].slice(-kept.messages);
    this.at = this.messages.length;
    this.unsent = '';
    this.save(this.messages.filter(({ length }) => length <= kept.characters));
  }

  /** Whether this is a recalled message that has not been touched. */
  shows(field: TextField): boolean {
    return field === this.recalled;
  }

  step(field: TextField, direction: -1 | 1): TextField {
    const to = this.at + direction;
    if (to < 0 || to > this.messages.length) return field;
    if (this.at === this.messages.length) this.unsent = field.text;
    this.at = to;
    this.recalled = fieldOf(this.messages[to] ?? this.unsent);
    return this.recalled;
  }
}
