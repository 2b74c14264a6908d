import stringWidth from 'string-width';
import { dollars, elapsed, tokens } from '../../../../shared/format.ts';
import type { TerminalChat } from '../chat.ts';
import { checkMark, drawTodos } from './results.ts';
import { accent, cut, dotted, inline, paint } from './text.ts';

export const spinner = { frames: '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏', interval: 100 };
const nearlyFull = 0.8;
const fewTodos = 5;

const spin = () => accent(spinner.frames[Math.floor(Date.now() / spinner.interval) % spinner.frames.length]);

function activity({ live, checks, scrollback }: TerminalChat): string | string[] | undefined {
  const { status, activity, startedAt } = live;
  if (status === 'elsewhere') return paint.yellow('Another Tenon is running this session. You can follow it here.');
  if (status === 'stopping') return `${spin()} Stopping…`;
  if (status !== 'running') return undefined;
  if (activity?.silentSince) {
    const silence = paint.yellow(`${inline(activity.text)} for ${elapsed(Date.now() - activity.silentSince)}`);
    return [`${spin()} ${silence}`, paint.dim(`  ${dotted('/retry asks again', '/model switches', 'Esc stops')}`)];
  }
  const last = scrollback.open.at(-1);
  const doing = last?.kind === 'assistant' && !last.text.trim() ? 'Thinking…' : 'Working…';
  return dotted(
    `${spin()} ${inline(activity?.text ?? doing)}`,
    activity?.until ? `${Math.max(0, Math.ceil((activity.until - Date.now()) / 1000))}s` : undefined,
    startedAt && !activity?.until ? paint.dim(elapsed(Date.now() - startedAt)) : undefined,
    ...(checks?.results ?? []).map((result) => `${checkMark(result)} ${result.checker}`),
    ...(checks?.running ?? []).map((checker) => paint.dim(`${checker}…`)),
    paint.dim('Esc stops'),
  );
}

function todos({ transcript: { todos } }: TerminalChat, width: number): string[] {
  const next = todos.findIndex(({ status }) => status !== 'completed');
  if (next < 0) return [];
  const top = Math.max(0, Math.min(next - 1, todos.length - fewTodos));
  const done = todos.filter(({ status }) => status === 'completed').length;
  return [paint.dim(`To do: ${done} of ${todos.length} done`), ...drawTodos(todos.slice(top, top + fewTodos), width)];
}

/** To-dos, progress and queued messages, between the conversation and the message being typed. */
export function drawActivity(chat: TerminalChat, width: number): string[] {
  const progress = [...chat.progress.values()].map(
    ({ label, fraction }) =>
      `${spin()} ${inline(label)} ${fraction === undefined ? '' : `${Math.floor(fraction * 100)}%`}`,
  );
  const queued = chat.live.queue.map(({ text, held }) =>
    paint.dim(
      `${held || chat.live.status === 'idle' ? 'Not sent (↑ edits it)' : 'Queued'}: ${inline(text.slice(0, width))}`,
    ),
  );
  const names = inline(chat.pictures.map(({ name }) => name).join(', '));
  const attached = names ? `${accent('Attached:')} ${names} ${paint.dim('(Backspace at the start removes it)')}` : [];
  return [...todos(chat, width), ...progress, activity(chat) ?? [], ...queued, attached]
    .flat()
    .map((line) => cut(line, width));
}

function meter({ transcript: { context, usage } }: TerminalChat): string {
  const fraction = context.window ? Math.min(context.tokens / context.window, 1) : undefined;
  const fullness =
    fraction === undefined && context.tokens > 0 ? tokens(context.tokens) : `${Math.round((fraction ?? 0) * 100)}%`;
  const colour = (fraction ?? 0) > nearlyFull ? paint.yellow : paint.dim;
  return dotted(colour(`${fullness} context`), usage.cost ? paint.dim(dollars(usage.cost)) : undefined);
}

function shell({ settings, sandboxStarts }: TerminalChat): string | undefined {
  if (settings.shell === 'off') return paint.dim('no shell');
  if (settings.shell === 'unsafe' || sandboxStarts === false) return paint.yellow('no sandbox');
  return sandboxStarts ? paint.dim('sandboxed') : undefined;
}

/** The rule above the prompt, with the modes and the meter in it. Where it is too short, they come above it. */
export function drawStatus(chat: TerminalChat, width: number, colour: (text: string) => string): string[] {
  const { mode, approval, model = '' } = chat.settings;
  const rule = (length: number) => colour('─'.repeat(length));
  const modes = dotted(
    (mode === 'build' ? paint.dim : paint.cyan)(mode),
    { manual: paint.dim, scoped: paint.cyan, auto: paint.yellow }[approval](approval),
    chat.settings.rehearse && paint.cyan('rehearse'),
    shell(chat),
    chat.inWorktree && paint.cyan('worktree'),
  );
  const [left, right] = [dotted(modes, paint.dim(inline(model))), meter(chat)];
  const gap = width - stringWidth(left + right) - 6;
  if (gap >= 1) return [[rule(1), left, rule(gap), right, rule(1)].join(' ')];
  return [...[modes, dotted(right, paint.dim(inline(model)))].map((line) => cut(line, width)), rule(width)];
}
