import { count, dollars, tokens } from '../../../../shared/format.ts';
import { describeCalls, type QuietRun, type Row, rowsOf } from '../../../../shared/rows.ts';
import { toolLabel } from '../../../../shared/tool-labels.ts';
import type { CallItem, TurnEndItem } from '../../../../shared/transcript.ts';
import {
  cautionsOf,
  changeRemarks,
  diagnosisRemark,
  levelTones,
  resultRemark,
  titleOf,
  troubleOf,
} from '../../../../shared/wording.ts';
import { drawMarkdown } from './markdown.ts';
import { botLabel, drawProposal, drawTitle } from './proposal.ts';
import { drawChecks, drawOutput, drawResult, fewLines } from './results.ts';
import { accent, barred, cut, dotted, fold, head, inline, marked, paint, shown, tail, toned, wrap } from './text.ts';

/** What drawing a row depends on, besides the row. */
export interface DrawOptions {
  width: number;
  /** Nothing is folded or cut short. */
  details: boolean;
  /** The calls whose proposal was shown on a card. */
  shownOnCard: ReadonlySet<string>;
  /** The commands that the user has typed, whose output is what they asked for. */
  typedCalls: ReadonlySet<string>;
  /** The latest output of running commands, by call. */
  output: ReadonlyMap<string, string>;
}

const diffLines = 24;

const room = ({ details }: DrawOptions, lines = fewLines) => (details ? Infinity : lines);

function drawThread({ children, result }: CallItem, options: DrawOptions): string[] {
  const rows = rowsOf(children, []).filter(({ kind }) => kind !== 'turn_end' && (options.details || kind !== 'user'));
  const lines = rows.slice(options.details ? 0 : result ? -1 : -2).flatMap((row) => drawRow(row, options));
  return (result ? head : tail)(lines, room(options, result ? fewLines : 3));
}

function callBody(call: CallItem, options: DrawOptions): string[] {
  const { id, proposal, result, children } = call;
  const { width, details } = options;
  const foldable = proposal?.kind === 'changes' && !options.shownOnCard.has(id) && result?.status === 'done';
  const proposed =
    proposal && (details || foldable) ? head(drawProposal(proposal, width), room(options, diffLines)) : [];
  const delegated = proposal?.kind === 'read' && children.length > 0 && result?.status === 'done';
  const answered = options.shownOnCard.has(id) && result?.status === 'denied';
  const outcome = () => {
    if (!result) return drawOutput(options.output.get(id) ?? '', width, fewLines, tail);
    if (delegated || answered) return [];
    return result.status === 'done' || result.view || details
      ? drawResult(result, width, room(options, options.typedCalls.has(id) ? Infinity : fewLines))
      : head(wrap(paint.dim(shown(result.text.slice(0, 2000).replace(/^Error: /, ''))), width), fewLines);
  };
  return [...proposed, ...drawThread(call, options), ...outcome()];
}

function drawCall(call: CallItem, options: DrawOptions): string[] {
  const { proposal, result, tool, bot, children } = call;
  const view = result?.view;
  if (view?.kind === 'question') {
    const answer = view.answer === undefined ? paint.dim('Skipped') : shown(view.answer);
    return [...marked(accent('? '), shown(view.question), options.width), ...marked('  › ', answer, options.width)];
  }
  const remark =
    result &&
    (resultRemark(result, proposal) ?? (view?.kind === 'edit' && view.diagnosis && diagnosisRemark(view.diagnosis)));
  const calls = children.filter(({ kind }) => kind === 'call').length;
  const notes = dotted(
    botLabel(bot),
    calls > 0 && paint.dim(count(calls, 'call')),
    ...(proposal ? cautionsOf(proposal) : []).map(toned),
    remark && toned(remark),
  );
  const mark = result ? toned({ text: '● ', tone: remark ? remark.tone : 'success' }) : accent('○ ');
  const title = cut(proposal ? drawTitle(titleOf(proposal)) : inline(toolLabel(tool)), 3 * options.width);
  return [
    ...marked(mark, dotted(title, notes), options.width),
    ...barred((width) => callBody(call, { ...options, width }), options.width),
  ];
}

function drawThought(reasoning: string, { width, details }: DrawOptions): string[] {
  return details && reasoning.trim() ? barred(paint.dim.italic(shown(reasoning.trim())), width) : [];
}

function drawQuiet({ items, bot }: QuietRun, options: DrawOptions): string[] {
  if (options.details) return items.flatMap((item) => drawRow(item, options));
  const calls = items.filter((item) => item.kind === 'call');
  if (calls.length === 0) return [];
  const failed = calls.filter(({ result }) => result && result.status !== 'done').length;
  const summary = paint.dim(inline(describeCalls(calls)));
  return marked(
    paint.dim('· '),
    dotted(summary, botLabel(bot), failed > 0 && paint.yellow(`${failed} did not work`)),
    options.width,
  );
}

const offers = {
  continue: '/continue resumes the turn.',
  switch_model: '/model picks another model.',
  set_up_model: '/model picks another model, and "tenon doctor" checks this one.',
};

function drawTurnEnd(end: TurnEndItem, width: number): string[] {
  const { usage, offer, status, mode } = end;
  const trouble = troubleOf(end);
  const next = offer ? offers[offer] : status === 'done' && mode === 'plan' && '/build carries out the plan.';
  const facts = dotted(
    ...changeRemarks(end).map(toned),
    usage.input + usage.output > 0 && paint.dim(`${tokens(usage.input + usage.output)} tokens`),
    usage.cost ? paint.dim(dollars(usage.cost)) : undefined,
  );
  return [
    ...(trouble ? marked(toned({ ...trouble, text: '■ ' }), toned(trouble), width) : []),
    ...[next, facts].flatMap((line) => (line ? wrap(line, width) : [])),
  ];
}

export function drawRow(row: Row, options: DrawOptions): string[] {
  const { width } = options;
  const folded = (title: string, text: string) => [
    ...marked(paint.dim('· '), paint.dim(inline(title)), width),
    ...(options.details ? barred((inner) => drawOutput(text, inner, Infinity), width) : []),
  ];
  switch (row.kind) {
    case 'user': {
      const images = row.images.length > 0 ? paint.dim(` (${count(row.images.length, 'image')})`) : '';
      const lines = shown(row.text).split('\n');
      const draw = (line: string, inner: number) =>
        (/^\s/.test(line) ? fold : wrap)(paint.bold(cut(line, room(options, 5000))), inner);
      const body = (inner: number) => head(lines, room(options, 20)).flatMap((line) => draw(line, inner));
      return [...marked(accent.bold('› '), body, width), ...(images ? [` ${images}`] : [])];
    }
    case 'assistant':
      return [
        ...drawThought(row.reasoning, options),
        ...[botLabel(row.bot) ?? []].flat(),
        ...drawMarkdown(row.text, width),
      ];
    case 'quiet':
      return drawQuiet(row, options);
    case 'call':
      return drawCall(row, options);
    case 'note':
      return folded(row.title, row.text);
    case 'summary':
      return folded('The conversation so far was replaced with a summary', row.text);
    case 'notice':
      return wrap(toned({ text: row.text, tone: levelTones[row.level] }), width);
    case 'checks':
      return drawChecks(row, width, room(options));
    case 'turn_end':
      return drawTurnEnd(row, width);
    case 'waiting':
      return [];
  }
}
