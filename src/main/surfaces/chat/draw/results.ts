import type { CheckResult, StoredRound } from '../../../../shared/checks.ts';
import type { CallResult } from '../../../../shared/events.ts';
import { evidenceLines, hasChangesToAccept } from '../../../../shared/evidence.ts';
import type { Diagnosis, Finding, Todo } from '../../../../shared/views.ts';
import { drawMarkdown } from './markdown.ts';
import { accent, cut, dotted, head, inline, marked, paint, shown, tail } from './text.ts';

/** How many lines of a result are shown, unless the details are on. */
export const fewLines = 6;

// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character is what is looked for
const colourCodes = /\u001b\[[\d;]*[mK]/g;

/** A program's colours are dropped, and of a line that it drew again and again only the last state is kept. */
export function drawOutput(text: string, width: number, most: number, end = head): string[] {
  if (!text.trim()) return [];
  const lines = text.replace(colourCodes, '').trimEnd().split(/\r*\n/);
  return end(
    lines.map((line) => shown(line.slice(line.lastIndexOf('\r') + 1))),
    most,
  ).map((line) => cut(paint.dim(line), width));
}

function drawFindings(findings: Finding[], width: number, most: number): string[] {
  const lines = findings.map(({ file, line, rule, message }) =>
    cut(`${paint.cyan(inline(line ? `${file}:${line}` : file))} ${dotted(inline(rule), inline(message))}`, width),
  );
  return head(lines, most);
}

export function drawNewErrors(diagnosis: Diagnosis | undefined, width: number, most = fewLines): string[] {
  return diagnosis?.state === 'checked' ? drawFindings(diagnosis.errors, width, most) : [];
}

export function drawTodos(todos: Todo[], width: number): string[] {
  return todos.map(({ content, status }) => {
    const text = inline(content);
    const looks = { completed: `${paint.green('✓')} ${paint.dim(text)}`, in_progress: `${accent('▸')} ${text}` };
    return cut(status === 'pending' ? paint.dim(`○ ${text}`) : looks[status], width);
  });
}

export function checkMark({ state, blocking }: CheckResult): string {
  const failed = (blocking ? paint.red : paint.yellow)('✗');
  if (state === 'review' || state === 'unknown' || state === 'not_run') return paint.yellow('!');
  return { passed: paint.green('✓'), failed, skipped: paint.dim('–') }[state];
}

export function drawChecks({ results, evidence }: StoredRound, width: number, most: number): string[] {
  const notes = [
    ...evidenceLines(evidence, most).map(inline),
    ...(evidence && hasChangesToAccept(evidence) ? [paint.dim('If that is right, /accept it or commit it.')] : []),
  ];
  const checkers = results.flatMap((result) => {
    const { checker, summary, findings, state, tail: output = '' } = result;
    const details = (inner: number) =>
      findings.length > 0 ? drawFindings(findings, inner, most) : drawOutput(output, inner, most, tail);
    return [
      ...marked(`${checkMark(result)} `, dotted(paint.bold(checker), shown(summary)), width),
      ...(state === 'passed' ? [] : marked('  ', details, width)),
    ];
  });
  return [...checkers, ...notes.flatMap((line) => marked('  ', line, width))];
}

export function drawResult({ view, text, status }: CallResult, width: number, most: number): string[] {
  switch (view?.kind) {
    case 'command':
      return drawOutput(status === 'done' ? view.output : text, width, most, tail);
    case 'edit':
      return drawNewErrors(view.diagnosis, width, most);
    case 'findings':
      return drawFindings(view.findings, width, most);
    case 'todos':
      return drawTodos(view.todos, width);
    case 'answer':
      return drawMarkdown(view.markdown, width);
    case 'citations':
      return head(
        view.citations.map(({ title, url }) => cut(dotted(paint.underline(inline(url)), inline(title)), width)),
        most,
      );
    default:
      return drawOutput(text, width, most);
  }
}
