import { nextApprovalMode } from '../../../shared/modes.ts';
import type { TerminalChat } from './chat.ts';
import type { TerminalComposer } from './composer.ts';
import type { Key } from './keys.ts';
import type { TerminalMenu } from './menu.ts';

/** Decides what a key is meant for: a menu, the message, or the chat as a whole. */
export class Keyboard {
  /** Ctrl+C was the last key, at an idle prompt. */
  leaving = false;
  /** The user has put a half-typed message aside to answer the menus. */
  private answering = false;
  private lastIdleKey = '';

  constructor(
    private readonly chat: TerminalChat,
    private readonly composer: TerminalComposer,
    private readonly terminal: { redraw(): void; suspend(): Promise<void> },
  ) {}

  /** A menu never takes the keys from a message that is being typed, so a stray key cannot answer it. */
  get menu(): TerminalMenu | undefined {
    return this.answering || !this.composer.field.text ? this.chat.menus[0] : undefined;
  }

  press(key: Key): void {
    const { chat, composer, menu, leaving, lastIdleKey } = this;
    const idle = !menu && !chat.busy && !composer.field.text;
    this.lastIdleKey = idle ? key.name : '';
    this.leaving = false;
    this.answering &&= menu !== undefined;
    if (key.name === 'shift+tab') void chat.act(() => this.cycleApproval());
    else if (key.name === 'ctrl+o' || key.name === 'ctrl+l') {
      if (key.name === 'ctrl+o') chat.details = !chat.details;
      this.terminal.redraw();
    } else if (key.name === 'ctrl+z') void chat.act(() => this.terminal.suspend());
    else if (menu) menu.press(key, (line) => composer.run(line));
    else if (key.name === 'ctrl+r') {
      this.answering = true;
      void chat.act(() => composer.search().finally(() => this.backToMessage()));
    } else if (key.name === 'escape' && idle && lastIdleKey === 'escape') composer.run('/rewind');
    else if (key.name === 'tab' && chat.menus[0] && composer.completions.length === 0) this.answering = true;
    else if (key.name === 'escape' && composer.completions.length > 0) composer.completions = [];
    else if ((key.name === 'escape' || key.name === 'ctrl+c') && (chat.busy || chat.acting > 0)) {
      void chat.act(() => chat.stop());
      // Whatever cannot be stopped must not trap the user.
      if (key.name === 'ctrl+c' && !chat.busy) this.leave(leaving);
    } else if (key.name === 'ctrl+c') {
      composer.set('');
      chat.pictures = [];
      this.leave(leaving);
    } else if (key.name === 'ctrl+d' && !composer.field.text) this.leave(leaving || !chat.busy);
    else composer.press(key);
    chat.changed();
  }

  private backToMessage() {
    this.answering = false;
  }

  private leave(confirmed: boolean) {
    if (confirmed) this.chat.emit('leave');
    else this.leaving = true;
  }

  private async cycleApproval() {
    const { chat } = this;
    const mode = nextApprovalMode(chat.settings.approval);
    chat.settings = { ...chat.settings, approval: mode };
    await chat.configure({ approval: mode });
  }
}
