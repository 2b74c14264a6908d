import { changedParts } from '../../../../shared/changed-parts.ts';
import type { FileDiff, Hunk } from '../../../../shared/changes.ts';
import type { Proposal } from '../../../../shared/proposal.ts';
import { rehearsalLines } from '../../../../shared/rehearsal.ts';
import type { PendingApproval } from '../../../../shared/session.ts';
import {
  cautionsOf,
  drawnFiles,
  fileTitle,
  sourceOf,
  specialReason,
  type Title,
  titleOf,
} from '../../../../shared/wording.ts';
import { drawCode } from './markdown.ts';
import { accent, barred, dotted, fold, inline, marked, paint, shown, spaced, toned, wrap } from './text.ts';

const colours = { '+': paint.green, '-': paint.red, ' ': paint.dim };

export function drawHunks(hunks: Hunk[], width: number): string[] {
  const last = hunks.at(-1);
  const digits = String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length : 0).length;
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    const parts = changedParts(lines);
    let [old, next] = [oldStart, newStart];
    const drawn = lines.flatMap((line, at) => {
      const sign = line.charAt(0) as keyof typeof colours;
      const number = String(sign === '-' ? old : next).padStart(digits);
      if (sign !== '+') old++;
      if (sign !== '-') next++;
      const text = line.slice(1);
      const [from, to] = parts[at] ?? [0, 0];
      const stressed = shown(text.slice(0, from)) + paint.inverse(shown(text.slice(from, to))) + shown(text.slice(to));
      const body = (inner: number) => fold(colours[sign](stressed), inner);
      const signed = ` ${colours[sign](sign)} `;
      return marked(paint.dim(number) + signed, body, width, ' '.repeat(digits) + signed);
    });
    return index > 0 ? [paint.dim('⋮'.padStart(digits)), ...drawn] : drawn;
  });
}

export function drawDiff({ hunks, binary, cut }: FileDiff, width: number): string[] {
  if (binary) return [paint.dim('A binary file')];
  return [...drawHunks(hunks, width), ...(cut ? [paint.yellow('… cut short')] : [])];
}

export function drawTitle({ verb, subject, stat }: Title): string {
  return [
    subject || stat ? paint.bold(inline(verb)) : inline(verb),
    subject && inline(subject),
    stat?.added && paint.green(`+${stat.added}`),
    stat?.removed && paint.red(`−${stat.removed}`),
  ]
    .filter(Boolean)
    .join(' ');
}

export function botLabel(bot?: string): string | undefined {
  return bot && paint.magenta(`@${inline(bot)}`);
}

export function drawProposal(proposal: Proposal, width: number): string[] {
  if (proposal.kind !== 'changes') {
    const source = sourceOf(proposal);
    return source ? drawCode(source.code, source.language, width) : [];
  }
  const files = drawnFiles(proposal.files);
  const { rehearsal } = proposal;
  const heading = (title: Title) => (files.length > 1 || rehearsal ? wrap(drawTitle(title), width) : []);
  const diffs = files.map((file) => [...heading(fileTitle(file)), ...drawDiff(file, width)]);
  if (!rehearsal) return spaced(diffs);
  const lastLines = rehearsal.output.trimEnd().slice(-2000).split('\n').slice(-12).filter(Boolean);
  return spaced([
    [...drawProposal(rehearsal.command, width), ...lastLines.flatMap((line) => fold(paint.dim(shown(line)), width))],
    rehearsalLines(rehearsal).flatMap((line) => wrap(inline(line), width)),
    ...diffs,
  ]);
}

/** All of what waits for approval. It goes to the scrollback, where it can be read however long it is. */
export function drawCard(card: PendingApproval, width: number): string[] {
  const { proposal, bot, thread } = card;
  const asker = botLabel(bot) ?? (thread && paint.dim('Nested call'));
  const title = dotted(drawTitle(titleOf(proposal, true)), asker, ...cautionsOf(proposal).map(toned));
  const reason = specialReason(card);
  return [
    ...marked(accent('◆ '), title, width),
    ...barred((inner) => drawProposal(proposal, inner), width, accent),
    ...(reason ? barred(paint.yellow(shown(reason)), width, accent) : []),
  ];
}
