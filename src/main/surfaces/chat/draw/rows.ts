import { count, dollars, tokens } from '../../../../shared/format.ts';
import { describeCalls, type QuietRun, type Row, rowsOf } from '../../../../shared/rows.ts';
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
import { botName, drawProposal, drawTitle } from './proposal.ts';
import { drawChecks, drawOutput, drawResult, fewLines } from './results.ts';
import { accent, barred, cut, dotted, fold, head, inline, marked, paint, shown, tail, toned, wrap } from './text.ts';

/** What a row's look depends on besides itself. */
export interface Look {
  width: number;
  /** Nothing is folded or cut short. */
  details: boolean;
  /** The calls whose proposal was shown on a card. */
  carded: ReadonlySet<string>;
  /** The latest output of running commands, by call. */
  output: ReadonlyMap<string, string>;
}

const diffLines = 24;

const room = ({ details }: Look, lines = fewLines) => (details ? Infinity : lines);

function drawThread({ children, result }: CallItem, look: Look): string[] {
  const rows = rowsOf(children, []).filter(({ kind }) => kind !== 'turn_end' && (look.details || kind !== 'user'));
  const lines = rows.slice(look.details ? 0 : result ? -1 : -2).flatMap((row) => drawRow(row, look));
  return (result ? head : tail)(lines, room(look, result ? fewLines : 3));
}

function callBody(call: CallItem, look: Look): string[] {
  const { id, proposal, result, children } = call;
  const { width, details } = look;
  const foldable = proposal?.kind === 'changes' && !look.carded.has(id) && result?.status === 'done';
  const proposed = proposal && (details || foldable) ? head(drawProposal(proposal, width), room(look, diffLines)) : [];
  const delegated = proposal?.kind === 'read' && children.length > 0 && result?.status === 'done';
  const answered = look.carded.has(id) && result?.status === 'denied';
  const outcome = () => {
    if (!result) return drawOutput(look.output.get(id) ?? '', width, fewLines, tail);
    if (delegated || answered) return [];
    return result.status === 'done' || result.view || details
      ? drawResult(result, width, room(look))
      : head(wrap(paint.dim(shown(result.text.slice(0, 2000).replace(/^Error: /, ''))), width), fewLines);
  };
  return [...proposed, ...drawThread(call, look), ...outcome()];
}

function drawCall(call: CallItem, look: Look): string[] {
  const { proposal, result, tool, bot, children } = call;
  const view = result?.view;
  if (view?.kind === 'question') {
    const answer = view.answer === undefined ? paint.dim('Skipped') : shown(view.answer);
    return [...marked(accent('? '), shown(view.question), look.width), ...marked('  › ', answer, look.width)];
  }
  const remark =
    result && (resultRemark(result) ?? (view?.kind === 'edit' && view.diagnosis && diagnosisRemark(view.diagnosis)));
  const calls = children.filter(({ kind }) => kind === 'call').length;
  const notes = dotted(
    botName(bot),
    calls > 0 && paint.dim(count(calls, 'call')),
    ...(proposal ? cautionsOf(proposal) : []).map(toned),
    remark && toned(remark),
  );
  const mark = result ? toned({ text: '● ', tone: remark ? remark.tone : 'success' }) : accent('○ ');
  const title = cut(proposal ? drawTitle(titleOf(proposal)) : inline(tool), 3 * look.width);
  return [
    ...marked(mark, dotted(title, notes), look.width),
    ...barred((width) => callBody(call, { ...look, width }), look.width),
  ];
}

function drawThought(reasoning: string, { width, details }: Look): string[] {
  return details && reasoning.trim() ? barred(paint.dim.italic(shown(reasoning.trim())), width) : [];
}

function drawQuiet({ items, bot }: QuietRun, look: Look): string[] {
  if (look.details) return items.flatMap((item) => drawRow(item, look));
  const calls = items.filter((item) => item.kind === 'call');
  if (calls.length === 0) return [];
  const failed = calls.filter(({ result }) => result && result.status !== 'done').length;
  const summary = paint.dim(inline(describeCalls(calls)));
  return marked(
    paint.dim('· '),
    dotted(summary, botName(bot), failed > 0 && paint.yellow(`${failed} did not work`)),
    look.width,
  );
}

const offers = {
  continue: '/continue goes on.',
  switch_model: '/model picks another model.',
  set_up_model: '/model picks another model, and "tenon doctor" checks this one.',
};

function drawTurnEnd(end: TurnEndItem, width: number): string[] {
  const { usage, offer, status, mode } = end;
  const trouble = troubleOf(end);
  const next = offer ? offers[offer] : status === 'done' && mode === 'plan' && '/build carries out the plan.';
  const facts = dotted(
    ...changeRemarks(end).map(toned),
    end.undone && paint.dim('Undone'),
    usage.input + usage.output > 0 && paint.dim(`${tokens(usage.input + usage.output)} tokens`),
    usage.cost ? paint.dim(dollars(usage.cost)) : undefined,
  );
  return [
    ...(trouble ? marked(toned({ ...trouble, text: '■ ' }), toned(trouble), width) : []),
    ...[next, facts].flatMap((line) => (line ? wrap(line, width) : [])),
  ];
}

export function drawRow(row: Row, look: Look): string[] {
  const { width } = look;
  const folded = (title: string, text: string) => [
    ...marked(paint.dim('· '), paint.dim(inline(title)), width),
    ...(look.details ? barred((inner) => drawOutput(text, inner, Infinity), width) : []),
  ];
  switch (row.kind) {
    case 'user': {
      const images = row.images.length > 0 ? paint.dim(` (${count(row.images.length, 'image')})`) : '';
      const lines = shown(row.text).split('\n');
      const draw = (line: string, inner: number) =>
        (/^\s/.test(line) ? fold : wrap)(paint.bold(cut(line, room(look, 5000))), inner);
      const body = (inner: number) => head(lines, room(look, 20)).flatMap((line) => draw(line, inner));
      return [...marked(accent.bold('› '), body, width), ...(images ? [` ${images}`] : [])];
    }
    case 'assistant':
      return [
        ...drawThought(row.reasoning, look),
        ...[botName(row.bot) ?? []].flat(),
        ...drawMarkdown(row.text, width),
      ];
    case 'quiet':
      return drawQuiet(row, look);
    case 'call':
      return drawCall(row, look);
    case 'note':
      return folded(row.title, row.text);
    case 'summary':
      return folded('The conversation so far was replaced with a summary', row.text);
    case 'notice':
      return wrap(toned({ text: row.text, tone: levelTones[row.level] }), width);
    case 'checks':
      return drawChecks(row.results, width, room(look));
    case 'turn_end':
      return drawTurnEnd(row, width);
    case 'waiting':
      return [];
  }
}
