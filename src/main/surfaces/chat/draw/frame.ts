import type { Row } from '../../../../shared/rows.ts';
import type { TerminalChat } from '../chat.ts';
import type { TerminalComposer } from '../composer.ts';
import type { Keyboard } from '../keyboard.ts';
import type { TerminalMenu } from '../menu.ts';
import { type DrawnLines, drawField } from './field.ts';
import { drawCompletions, drawMenu } from './menu.ts';
import { drawRow } from './rows.ts';
import { drawActivity, drawStatus } from './status.ts';
import { accent, cut, paint, spaced } from './text.ts';

export interface FrameState {
  chat: TerminalChat;
  composer: TerminalComposer;
  keyboard: Keyboard;
}

/** The end of a block that is too long to draw at every frame, with the code fence that it is in, if any. */
function visibleEnd(row: Row, characters: number): Row {
  if (row.kind !== 'assistant' || row.text.length <= characters) return row;
  const fences = row.text.slice(0, -characters).match(/^```.*\n/gm) ?? [];
  return { ...row, text: (fences.length % 2 ? fences.at(-1) : '') + row.text.slice(-characters) };
}

function menuHint({ spec, invalid }: TerminalMenu): string {
  if (invalid)
    return paint.yellow(spec.choices.length > 0 ? 'Nothing is chosen. Use a number, or ↑↓' : 'Type an answer');
  return paint.dim(`Enter answers · Esc ${spec.interrupt?.word ?? 'cancels'}`);
}

function footer({ chat, composer, keyboard }: FrameState, width: number, height: number): string[] {
  const { menu, leaving } = keyboard;
  if (leaving) return [paint.yellow('Press Ctrl+C again to leave')];
  if (menu) return [menuHint(menu), ...drawStatus(chat, width)];
  if (composer.completions.length > 0) return drawCompletions(composer.completions, composer.selected, width, height);
  return chat.menus[0] ? [paint.yellow('Tab answers this and keeps your message')] : drawStatus(chat, width);
}

/** The live part of the screen, in at most `height` lines. What is nearest the caret is the last to be left out. */
export function drawFrame(state: FrameState, width: number, height: number): DrawnLines {
  const { chat, composer, keyboard } = state;
  const { menu } = keyboard;
  const [waiting] = chat.menus;
  const few = Math.max(1, Math.min(8, Math.floor(height / 3)));
  const prompt = menu
    ? drawField(menu.visible, menu.spec.free?.placeholder ?? 'Type a number', width, Math.min(3, few))
    : drawField(composer.field, chat.busy ? 'Queue a message' : 'Message, @file or /command', width, few);
  const rule = (menu ? accent : paint.dim)('─'.repeat(width));
  const below = [...prompt.lines, rule, ...footer(state, width, few).map((line) => cut(line, width))];
  const room = Math.max(0, height - below.length - 1);
  const rows = waiting ? [] : chat.scrollback.open.slice(-room);
  const above = waiting
    ? drawMenu(waiting, width, Math.min(room, 16))
    : spaced([
        ...rows.map((row) => drawRow(visibleEnd(row, width * room), chat.drawOptions(width))),
        drawActivity(chat, width),
      ]);
  const top = [...(room > 0 ? above.slice(-room) : []), rule];
  const lines = [...top, ...below].slice(0, height);
  return { lines, caret: { x: prompt.caret.x, y: Math.min(top.length + prompt.caret.y, lines.length - 1) } };
}
