import type { FileDiff, Revisions } from '../../../shared/changes.ts';
import { draftKeys, type FileReviewDraft, isRevised } from '../../../shared/drafts.ts';
import { draftOf, draftText, retype } from '../../../shared/hunks.ts';
import type { PendingApproval } from '../../../shared/session.ts';
import { diffTexts } from '../../checkout/changes/diff.ts';
import type { TerminalChat } from './chat.ts';
import { paint } from './draw/text.ts';

type Review = Record<string, FileReviewDraft>;

/** The review is the one that the window shows too. It outlasts a restart, and any approval writes it. */
async function storedReview(chat: TerminalChat, { id }: PendingApproval): Promise<Review> {
  const drafts = await chat.client.request('drafts/list', { owner: await chat.ensureSession() });
  return (drafts.find(({ key }) => key === draftKeys.review(id))?.value ?? {}) as Review;
}

const sidesOf = ({ client }: TerminalChat, { before, after }: FileDiff) =>
  client.request('changes/texts', { before, after });

export function editableFiles({ proposal }: PendingApproval): FileDiff[] {
  return proposal.kind === 'changes' ? proposal.files.filter(({ after, binary }) => after !== null && !binary) : [];
}

/** The card as the user has revised it, so that it shows what an approval would write. */
export async function revisedCard(
  chat: TerminalChat,
  card: PendingApproval,
): Promise<{ card: PendingApproval; revisions?: Revisions }> {
  const { proposal } = card;
  if (proposal.kind !== 'changes') return { card };
  const revised = Object.entries(await storedReview(chat, card)).filter(([, file]) => isRevised(file));
  if (revised.length === 0) return { card };
  const texts = new Map(
    revised.map(([path, { dropped, draft }]) => [path, dropped || !draft ? null : draftText(draft)]),
  );
  const files: FileDiff[] = [];
  for (const file of proposal.files) {
    const text = texts.get(file.path);
    if (text === null) continue;
    const sides = text === undefined ? undefined : await sidesOf(chat, file);
    const diff = sides && sides.reason === undefined && diffTexts(sides.original, text ?? '');
    files.push(diff ? { ...file, cut: undefined, ...diff } : file);
  }
  return { card: { ...card, proposal: { ...proposal, files } }, revisions: Object.fromEntries(texts) };
}

/** Opens a proposed file in the user's editor, and stores what they save. The project is not touched. */
export async function editProposal(chat: TerminalChat, card: PendingApproval, signal: AbortSignal): Promise<void> {
  const files = editableFiles(card);
  const choices = files.map((value) => ({ label: value.path, value }));
  const file = files[1] ? await chat.ask({ title: () => [paint.bold('Edit which file?')], choices }, signal) : files[0];
  if (!file || !chat.editText) return;
  const sides = await sidesOf(chat, file);
  if (sides.reason !== undefined) throw new Error(sides.reason);
  const earlier = (await storedReview(chat, card))[file.path]?.draft ?? draftOf(sides.original, sides.modified);
  const text = await chat.editText(file.path, draftText(earlier));
  if (signal.aborted)
    return chat.say(`The call no longer waits. Your version of ${file.path} was:\n${text}`, 'warning');
  const edit = { draft: retype(earlier, text), edited: text !== sides.modified };
  const value = { ...(await storedReview(chat, card)), [file.path]: edit };
  await chat.client.request('drafts/set', { owner: await chat.ensureSession(), key: draftKeys.review(card.id), value });
}
