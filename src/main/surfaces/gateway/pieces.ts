import type { FileDiff } from '../../../shared/changes.ts';
import { revealed } from '../../../shared/escape.ts';
import type { CallResult, TurnEnd } from '../../../shared/events.ts';
import type { ChangesProposal, Proposal } from '../../../shared/proposal.ts';
import { rehearsalLines } from '../../../shared/rehearsal.ts';
import type { PendingApproval } from '../../../shared/session.ts';
import {
  cautionsOf,
  changeRemarks,
  drawnFiles,
  fileTitle,
  grantSubject,
  resultRemark,
  sourceOf,
  specialReason,
  type Title,
  titleOf,
  troubleOf,
} from '../../../shared/wording.ts';
import { oneLine } from '../cli/print.ts';
import type { Piece } from './messenger.ts';

/** The most characters of diffs on one card. A command is never cut. */
const diffCharacters = 10_000;

const dotted = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' · ');

export const plain = (text: string | false | undefined): Piece[] => (text ? [{ kind: 'text', text }] : []);

function titleText({ verb, subject, stat }: Title): string {
  const words = [verb, subject, stat?.added && `+${stat.added}`, stat?.removed && `−${stat.removed}`];
  return revealed(words.filter(Boolean).join(' ')).replaceAll('\n', '↵');
}

function diffPieces(files: FileDiff[], named: boolean): Piece[] {
  let room = diffCharacters;
  return files.flatMap((file) => {
    const whole = revealed(file.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join('\n'));
    const text = whole.slice(0, room);
    room -= text.length;
    return [
      ...plain(named && titleText(fileTitle(file))),
      ...(text ? [{ kind: 'code', language: 'diff', text } as const] : []),
      ...plain(file.binary ? 'A binary file.' : (file.cut || text !== whole) && 'The rest is too long to show here.'),
    ];
  });
}

function changePieces({ files, rehearsal }: ChangesProposal): Piece[] {
  const drawn = drawnFiles(files);
  if (!rehearsal) return diffPieces(drawn, drawn.length > 1);
  const output = revealed(rehearsal.output.trimEnd().slice(-1000));
  return [
    ...(output ? [{ kind: 'code', text: output } as const] : []),
    ...plain(revealed(rehearsalLines(rehearsal).join('\n'))),
    ...diffPieces(drawn, true),
  ];
}

export function cardPieces(card: PendingApproval): Piece[] {
  const { proposal, bot, grant } = card;
  const source = sourceOf(proposal);
  const cautions = cautionsOf(proposal).map(({ text }) => text);
  return [
    { kind: 'title', text: dotted(titleText(titleOf(proposal, true)), bot && `asked by ${bot}`, ...cautions) },
    ...(source ? [{ kind: 'code', language: source.language, text: revealed(source.code) } as const] : []),
    ...(proposal.kind === 'changes' ? changePieces(proposal) : []),
    ...plain(specialReason(card)),
    ...plain(grant && `"Always" would allow: ${revealed(grantSubject(grant))}`),
  ];
}

export function outcomeLine(proposal: Proposal, result: CallResult): string {
  const remark = resultRemark(result, proposal);
  const mark = remark && remark.tone !== 'success' && remark.tone !== 'neutral' ? '✗' : '✓';
  return `${mark} ${dotted(oneLine(titleText(titleOf(proposal)), 120), remark?.text)}`;
}

export function endPieces(end: TurnEnd): Piece[] {
  return [...plain(troubleOf(end)?.text), ...plain(dotted(...changeRemarks(end).map(({ text }) => text)))];
}
