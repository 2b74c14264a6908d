import type { Row } from '../../../../shared/rows.ts';
import type { TerminalChat } from '../chat.ts';
import type { TerminalComposer } from '../composer.ts';
import type { Keyboard } from '../keyboard.ts';
import type { TerminalMenu } from '../menu.ts';
import { type DrawnLines, drawField } from './field.ts';
import { drawCompletions, drawMenu } from './menu.ts';
import { drawRow } from './rows.ts';
import { drawActivity, drawStatus } from './status.ts';
import { accent, cut, fold, paint, spaced } from './text.ts';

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

function hint({ chat, keyboard: { menu, leaving } }: FrameState): string[] {
  if (leaving) return [paint.yellow('Press Ctrl+C again to leave')];
  if (menu) return [menuHint(menu)];
  return chat.menus[0] ? [paint.yellow('Tab answers this and keeps your message')] : [];
}

const placeholderOf = ({ spec }: TerminalMenu) =>
  spec.free?.placeholder ?? (spec.searchable ? 'Type a number, or words to search for' : 'Type a number');

/** The live part of the screen, in at most `height` lines. What is nearest the caret is the last to be left out. */
export function drawFrame(state: FrameState, width: number, height: number): DrawnLines {
  const { chat, composer, keyboard } = state;
  const { menu } = keyboard;
  const [waiting] = chat.menus;
  const few = Math.max(1, Math.min(8, Math.floor(height / 3)));
  const prompt = menu
    ? drawField(menu.visible, placeholderOf(menu), width, Math.min(3, few))
    : drawField(composer.field, chat.busy ? 'Queue a message' : 'Message, @file, /command or !shell', width, few);
  const status = [
    ...hint(state).map((line) => cut(line, width)),
    ...drawStatus(chat, width, menu ? accent : paint.dim),
  ];
  const { completions, selected } = composer;
  const below = [
    ...prompt.lines,
    ...(menu || !completions[0] ? [] : drawCompletions(completions, selected, width, few)),
  ];
  const room = Math.max(0, height - below.length - status.length);
  const rows = waiting ? [] : chat.scrollback.open.slice(-room);
  const above = waiting
    ? drawMenu(waiting, width, Math.min(room, 16))
    : spaced([
        ...rows.map((row) => drawRow(visibleEnd(row, width * room), chat.drawOptions(width))),
        drawActivity(chat, width),
      ]);
  const fitted =
    room > 0
      ? above
          .slice(-room)
          .flatMap((line) => fold(line, width))
          .slice(-room)
      : [];
  const lines = [...fitted, ...status, ...below].slice(-Math.max(height, below.length));
  return { lines, caret: { x: prompt.caret.x, y: lines.length - below.length + prompt.caret.y } };
}
