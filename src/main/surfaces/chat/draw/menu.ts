import type { Completion } from '../../../../shared/typing.ts';
import type { TerminalMenu } from '../menu.ts';
import { accent, cut, head, inline, marked, paint } from './text.ts';

/** The part of `options` around the chosen one that fits `height`. */
function around(options: string[][], chosen: number, height: number): string[] {
  if (options.flat().length <= height) return options.flat();
  const room = Math.max(1, height - 1);
  const top = Math.max(0, Math.min(chosen - Math.floor(room / 2), options.length - room));
  const lines = options.slice(top, top + room).map(([first = '']) => first);
  return options.length > room ? [...lines, paint.dim(`  ↑↓ ${options.length - room} more`)] : lines;
}

export function drawMenu({ spec, chosen, offered }: TerminalMenu, width: number, height: number): string[] {
  const { title, choices } = spec;
  const digits = String(choices.length).length;
  const options = offered.map((index) => {
    const label = choices[index]?.label.slice(0, 4 * width) ?? '';
    const number = `${String(index + 1).padStart(digits)}. `;
    if (index === chosen) return marked(accent.bold(`❯ ${number}`), accent.bold(inline(label)), width);
    return marked(paint.dim(`  ${number}`), inline(label), width);
  });
  const heading = head(title(width), Math.max(1, height - Math.min(choices.length, 4) - 1));
  return [...heading, ...around(options, Math.max(0, offered.indexOf(chosen ?? 0)), height - heading.length)];
}

export function drawCompletions(completions: Completion[], selected: number, width: number, height: number): string[] {
  const column = Math.min(Math.max(...completions.map(({ label }) => label.length)), Math.floor(width / 2));
  const options = completions.map(({ label, detail = '' }, index) => {
    const name = inline(label).padEnd(column);
    return [cut(`${index === selected ? accent.bold(`❯ ${name}`) : `  ${name}`}  ${paint.dim(inline(detail))}`, width)];
  });
  return around(options, selected, height);
}
