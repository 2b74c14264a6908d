import { z } from 'zod';
import type { FileDiff, Revisions } from '../../shared/changes.ts';
import { type Attachment, draftKeys, isRevised } from '../../shared/drafts.ts';
import type { Pending } from '../../shared/session.ts';
import { findCall } from '../../shared/transcript.ts';
import { diffTexts, formatDiff } from '../checkout/changes/diff.ts';
import { TextFile } from '../checkout/files/text-file.ts';
import type { Blobs } from '../store/blobs.ts';
import type { SessionLog } from './log.ts';

export const reviewSchema = z.record(
  z.string(),
  z.object({
    dropped: z.boolean().optional(),
    edited: z.boolean().optional(),
    resolved: z.boolean().optional(),
    draft: z.looseObject({ lines: z.array(z.string()) }).optional(),
  }),
);

/** A session's waiting cards as they are stored, with what the user has typed or chosen on them. */
export class StoredCards {
  /** The ids of those that something in this Tenon still waits for. */
  private readonly live = new Set<string>();

  constructor(
    private readonly log: SessionLog,
    private readonly blobs: Blobs,
  ) {}

  private get all(): Pending[] {
    return this.log.store.waiting.get(this.log.id, 'cards');
  }

  private get leftOver(): Pending[] {
    return this.all.filter(({ id }) => !this.live.has(id));
  }

  /** While nothing runs: the cards that waited when Tenon last ended, and that can still be answered. */
  get restored(): Pending[] {
    return this.leftOver.filter((card) => this.canResume(card));
  }

  add(card: Pending): void {
    this.log.store.waiting.set(this.log.id, 'cards', [...this.all, card]);
    this.live.add(card.id);
  }

  /** The JSON arguments of the card's call. Empty if no model made it. */
  argumentsOf({ call }: Pending): string {
    return findCall(this.log.transcript.items, call)?.arguments ?? '';
  }

  /** The half-typed denial note or answer. */
  text(id: string): string {
    const text = this.draft(draftKeys.cardText(id));
    return typeof text === 'string' ? text.trim() : '';
  }

  /** What the review in progress has dropped and retyped. A review that cannot be read is an error, never "none". */
  revisions(id: string): Revisions | undefined {
    const files = Object.entries(reviewSchema.parse(this.draft(draftKeys.review(id)) ?? {}));
    const revised = files.filter(([, file]) => isRevised(file));
    if (revised.length === 0) return undefined;
    return Object.fromEntries(
      revised.map(([path, { dropped, draft }]) => [path, dropped || !draft ? null : draft.lines.join('')]),
    );
  }

  /** Takes a card away. What was typed on it goes to the message box, apart from what its answer has `used`. */
  remove(card: Pending, used: { text?: boolean; review?: boolean } = {}): void {
    const { store, id: session } = this.log;
    store.together(() => {
      if (!used.text) this.giveBackText(card);
      if (!used.review) this.giveBackReview(card);
      for (const key of [draftKeys.cardText(card.id), draftKeys.review(card.id)]) store.drafts.set(session, key, null);
      const others = this.all.filter(({ id }) => id !== card.id);
      store.waiting.set(session, 'cards', others);
    });
    this.live.delete(card.id);
  }

  /** The conversation goes on without an answer to the restored cards. */
  removeLeftOver(): void {
    for (const card of this.leftOver) this.remove(card);
  }

  /** While nothing runs: removes the cards that a crash left behind and that can no longer be answered. */
  removeUnanswerable(): void {
    for (const card of this.leftOver) if (!this.canResume(card)) this.remove(card);
  }

  /** Whether the card asks about its call as a whole. Otherwise a running command, a snippet or a server raised it. */
  precedesCall(card: Pending): boolean {
    if (card.kind === 'approval' && card.proposal.kind === 'changes') return true;
    const proposals = this.log.events.filter((event) => event.type === 'proposed' && event.call === card.call);
    // A command that could not be rehearsed was proposed as a rehearsal first.
    const first = proposals.find(
      (event) => event.type === 'proposed' && !('rehearsed' in event.proposal && !event.proposal.dryRun),
    );
    if (first?.type !== 'proposed' || !this.argumentsOf(card)) return false;
    return card.kind === 'question'
      ? first.tool === 'clarify'
      : JSON.stringify(first.proposal) === JSON.stringify(card.proposal);
  }

  /** The card of a background job ends with that job, and the gate asks again when it next runs. */
  private canResume(card: Pending): boolean {
    const call = findCall(this.log.transcript.items, card.call);
    const wasCutOff = call && call.result?.status !== 'done' && (call.arguments !== '' || card.thread !== undefined);
    return wasCutOff || this.precedesCall(card);
  }

  private draft(key: string): unknown {
    return this.log.store.drafts.get(this.log.id, key);
  }

  private giveBackText({ id }: Pending) {
    const text = this.text(id);
    const written = this.draft(draftKeys.messageText);
    if (text) this.log.store.drafts.set(this.log.id, draftKeys.messageText, written ? `${written}\n${text}` : text);
  }

  private giveBackReview(card: Pending) {
    if (card.kind !== 'approval' || card.proposal.kind !== 'changes') return;
    const revisions = new Map(Object.entries(this.revisions(card.id) ?? {}));
    const attachments = card.proposal.files.flatMap((file): Attachment[] => {
      const revision = revisions.get(file.path);
      return revision === undefined ? [] : [{ label: `Review of ${file.path}`, text: this.describe(file, revision) }];
    });
    if (attachments.length === 0) return;
    const attached = this.draft(draftKeys.messageAttachments);
    const all = [...(Array.isArray(attached) ? attached : []), ...attachments];
    this.log.store.drafts.set(this.log.id, draftKeys.messageAttachments, all);
  }

  private describe({ after }: FileDiff, revision: string | null): string {
    if (revision === null) return 'I dropped your change to this file. Leave it as it is.';
    const proposed = after ? this.blobs.get(after) : undefined;
    const diff = proposed && diffTexts(new TextFile(proposed).text, revision);
    return diff && !diff.cut
      ? `Your change was not written. I had revised it; from your version to mine:\n${formatDiff(diff)}`
      : `Your change was not written. I had revised it; this is my version of the file:\n${revision}`;
  }
}
