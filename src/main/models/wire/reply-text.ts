import type { StreamListener } from '../model.ts';

const opening = '<think>';
const closing = '</think>';

/**
 * Gathers and streams a reply's text and reasoning. A reply that opens with `<think>` has its reasoning in the text.
 * So has one with only the closing tag, because the chat template has put the opening one in the prompt.
 */
export class ReplyText {
  private text = '';
  private reasoning = '';
  private state: 'start' | 'thinking' | 'after' | 'text' = 'start';
  /** Text that may turn out to be part of a tag. */
  private held = '';

  constructor(private readonly listener: StreamListener) {}

  think(more: string | null | undefined): void {
    if (!more) return;
    this.reasoning += more;
    this.listener.reasoning?.(more);
  }

  say(more: string | null | undefined): void {
    if (!more) return;
    this.held += more;
    if (this.state === 'start') {
      const start = this.held.trimStart();
      if (start.startsWith(opening)) [this.state, this.held] = ['thinking', start.slice(opening.length)];
      else if (!opening.startsWith(start)) this.state = 'text';
    }
    if (this.state === 'text' && !this.reasoning) this.findLoneClosing();
    if (this.state === 'thinking') {
      const end = this.held.indexOf(closing);
      const sure = end >= 0 ? end : this.held.search(/(<\/?[a-z]{0,5})?$/);
      this.think(this.held.slice(0, sure));
      this.held = this.held.slice(end >= 0 ? end + closing.length : sure);
      if (end >= 0) this.state = 'after';
    }
    if (this.state === 'after') {
      this.held = this.held.trimStart();
      if (this.held) this.state = 'text';
    }
    if (this.state === 'text') this.release();
  }

  /** Takes back what was streamed as text once it turns out to be reasoning. A tag that is quoted as code is just text. */
  private findLoneClosing(): void {
    if (!(this.text.slice(-closing.length) + this.held).includes(closing)) return;
    const all = this.text + this.held;
    const before = all.slice(0, all.indexOf(closing));
    const inCode =
      before.split('```').length % 2 === 0 || (before.split('\n').at(-1) ?? '').split('`').length % 2 === 0;
    if (inCode || before.includes(opening) || /\s["']$/.test(before)) return;
    if (this.text) this.listener.discard?.();
    [this.state, this.held, this.text] = ['thinking', all, ''];
  }

  private release(): void {
    this.text += this.held;
    if (this.held) this.listener.text?.(this.held);
    this.held = '';
  }

  finish(): { text: string; reasoning?: string } {
    if (this.state === 'thinking') this.think(this.held);
    else this.release();
    return { text: this.text, ...(this.reasoning && { reasoning: this.reasoning }) };
  }
}
