import type { Proposal } from '../../../../shared/proposal.ts';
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
import { drawCode } from './code.ts';
import { drawDiff } from './diff.ts';
import { accent, barred, dotted, inline, marked, paint, shown, spaced, toned, wrap } from './text.ts';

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

export function botName(bot?: string): string | undefined {
  return bot && paint.magenta(`@${inline(bot)}`);
}

export function drawProposal(proposal: Proposal, width: number): string[] {
  if (proposal.kind !== 'changes') {
    const source = sourceOf(proposal);
    return source ? drawCode(source.code, source.language, width) : [];
  }
  const files = drawnFiles(proposal.files);
  const heading = (title: Title) => (files.length > 1 ? wrap(drawTitle(title), width) : []);
  return spaced(files.map((file) => [...heading(fileTitle(file)), ...drawDiff(file, width)]));
}

/** All of what waits for approval. It goes to the scrollback, where it can be read however long it is. */
export function drawCard(card: PendingApproval, width: number): string[] {
  const { proposal, bot, thread } = card;
  const asker = botName(bot) ?? (thread && paint.dim('Nested call'));
  const title = dotted(drawTitle(titleOf(proposal, true)), asker, ...cautionsOf(proposal).map(toned));
  const reason = specialReason(card);
  return [
    ...marked(accent('◆ '), title, width),
    ...barred((inner) => drawProposal(proposal, inner), width, accent),
    ...(reason ? barred(paint.yellow(shown(reason)), width, accent) : []),
  ];
}
