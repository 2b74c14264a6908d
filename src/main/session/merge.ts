import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Revisions } from '../../shared/changes.ts';
import { draftKeys, isRevised } from '../../shared/drafts.ts';
import { UsageError } from '../../shared/errors.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import { draftOf, retype } from '../../shared/hunks.ts';
import type { Audience } from '../../shared/session.ts';
import {
  type MergeFile,
  type MergeProposal,
  type MergeResult,
  mergeReview,
  sparedTitle,
} from '../../shared/worktrees.ts';
import { textsOf } from '../checkout/changes/diff.ts';
import { mergeTexts } from '../checkout/changes/merge.ts';
import { changedIgnoredFiles } from '../checkout/worktree/files.ts';
import { describeMerge, type MergePlan, writeConflicts, writeMerge } from '../checkout/worktree/merge.ts';
import { verdictFor } from '../pipeline/authorize.ts';
import type { Worktree } from '../project/worktree.ts';
import type { Blobs } from '../store/blobs.ts';
import { shortHash } from '../store/hash.ts';
import type { Session } from './session.ts';
import { reviewSchema } from './stored-cards.ts';
import { sendMessage } from './turn.ts';
import { requireIdle } from './worktrees.ts';

export function worktreeOf({ worktree, id }: Session): Worktree {
  if (!worktree)
    throw new UsageError(`Session ${id} works in the project's own folder, so it has no worktree to merge.`);
  return worktree;
}

type FileReviewDraft = z.output<typeof reviewSchema>[string];

const reviewKey = draftKeys.review(mergeReview);

/** The two sides of each file as they were when the review was last shown. */
const shownKey = 'merge.shown';
const shownSchema = z.record(z.string(), z.tuple([z.string().nullable(), z.string().nullable()])).catch({});

/** What the user typed or dropped, moved onto a proposal that has changed since. A conflict is to be resolved again. */
function carriedOver({ dropped, draft, edited }: FileReviewDraft, shown: string | null, file: MergeFile, blobs: Blobs) {
  const [earlier, before, after] = [shown, file.before, file.after].map((hash) => (hash && blobs.get(hash)) || null);
  if (!draft || !edited || !after) return { dropped };
  const [original, proposed] = textsOf(before ?? null, after);
  const { result } = mergeTexts(earlier ? textsOf(null, earlier)[1] : proposed, draft.lines.join(''), proposed);
  return { dropped, draft: { ...retype(draftOf(original, proposed), result) }, edited: result !== proposed };
}

/** The stored review, brought up to date with `files`. */
function reviewOf({ id, log, project }: Session, files: MergeFile[]): Map<string, FileReviewDraft> {
  const { drafts } = log.store;
  const stored = new Map(Object.entries(reviewSchema.parse(drafts.get(id, reviewKey) ?? {})));
  const shown = shownSchema.parse(drafts.get(id, shownKey));
  const review = new Map<string, FileReviewDraft>();
  let isStale = false;
  for (const file of files) {
    const known = stored.get(file.path);
    if (!known) continue;
    const [before, after = null] = shown[file.path] ?? [];
    const isSame = before === file.before && after === file.after;
    isStale ||= !isSame;
    review.set(file.path, isSame ? known : carriedOver(known, after, file, project.main.blobs));
  }
  if (isStale || review.size < stored.size)
    drafts.set(id, reviewKey, review.size > 0 ? Object.fromEntries(review) : null);
  const sides = Object.fromEntries(files.map(({ path, before, after }) => [path, [before, after]]));
  if (JSON.stringify(sides) !== JSON.stringify(shown)) drafts.set(id, shownKey, sides);
  return review;
}

async function propose(session: Session, plan: MergePlan) {
  const [files, ignored] = await Promise.all([
    describeMerge(plan),
    changedIgnoredFiles(session.project.main, plan.checkouts.worktree, plan.row),
  ]);
  const leftOut = [...plan.leftOut, ...ignored.map((path) => ({ path, reason: 'ignored by git' }))];
  const proposal: MergeProposal = {
    version: shortHash(
      JSON.stringify(files.map(({ path, before, after, afterMode }) => [path, before, after, afterMode])),
      16,
    ),
    files,
    leftOut: leftOut.map(({ path, reason }) => `${path} (${reason})`),
    spared: plan.spared,
    lastMerge: plan.row.merges.findLast((merge) => merge.entry && plan.merged.has(merge))?.entry,
  };
  return { proposal, review: reviewOf(session, files) };
}

export async function mergeProposal(session: Session): Promise<MergeProposal> {
  return (await propose(session, await worktreeOf(session).plan())).proposal;
}

/** Asking for the merge is its approval, but a rule that denies an edit holds for it too. */
async function requireAllowed({ project, permissions, settings }: Session, files: MergeFile[]): Promise<void> {
  const situation = { checkout: project.main, permissions, settings: { ...settings, mode: 'build' as const } };
  const verdict = await verdictFor({ kind: 'changes', files }, { tool: 'apply_patch', group: 'edit' }, situation);
  if (verdict.policy === 'deny') throw new Error(`Nothing was merged. ${verdict.reason}`);
}

const listed = (title: string, lines: string[]) =>
  lines[0] ? [title, ...fewOf(lines, 50).map((line) => `  ${revealed(line)}`)] : [];

export function merge(session: Session, version?: string): Promise<MergeResult> {
  const worktree = worktreeOf(session);
  const { store } = session.log;
  requireIdle(session.others, worktree.id);
  return session.exclusive((run) =>
    worktree.locked(async () => {
      const plan = await worktree.plan();
      const { proposal, review } = await propose(session, plan);
      if (version !== undefined && version !== proposal.version)
        throw new Error('The files have changed since this was shown, so nothing was merged. Look at it again.');
      const { leftOut } = proposal;
      const files = proposal.files.filter(({ path }) => !review.get(path)?.dropped);
      const open = files.filter(({ path, conflict }) => conflict && !review.get(path)?.resolved);
      if (open.length > 0) {
        const reasons = open.map(({ path, conflict }) => `${path}: ${conflict?.reason}`);
        const text = listed(`Nothing was merged, because of ${count(open.length, 'conflict')}:`, reasons).join('\n');
        return { done: false, files: [], conflicts: open.map(({ path }) => path), leftOut, text };
      }
      if (files.length > 0) await requireAllowed(session, files);

      const revised = [...review].filter(([, file]) => isRevised(file));
      const revisions: Revisions = Object.fromEntries(
        revised.map(([path, { dropped, draft }]) => [path, dropped || !draft ? null : draft.lines.join('')]),
      );
      const title = `Merged "${store.sessions.get(session.id).title || plan.row.branch}"`;
      const { entry, paths, merges } = await writeMerge(plan, title, revisions);
      worktree.update({ merges });
      for (const key of [reviewKey, shownKey]) store.drafts.set(session.id, key, null);
      await worktree.refresh();

      const outcome = `Merged ${count(paths.length, 'file')} into the project${revised[0] ? ', as you reviewed them' : ''}`;
      if (entry) run.record({ type: 'notice', level: 'info', text: `${outcome}.` });
      const dropped = revised.flatMap(([path, file]) => (file.dropped ? `${path} (dropped in review)` : []));
      const text = [
        ...(entry ? listed(`${outcome}, uncommitted:`, paths) : ['There is nothing to merge.']),
        ...listed('Left in the worktree:', [...dropped, ...leftOut]),
        ...listed(sparedTitle, plan.spared),
      ].join('\n');
      return { done: true, entry, files: paths, conflicts: [], leftOut, text };
    }),
  );
}

/** Hands the conflicts to the model. The project's files stay as they are. */
export async function resolveConflicts(session: Session, audience: Audience): Promise<void> {
  const worktree = worktreeOf(session);
  requireIdle(session.others, worktree.id);
  const paths = await session.exclusive(() =>
    worktree.locked(async () => {
      const { paths, merges } = await writeConflicts(await worktree.plan());
      worktree.update({ merges });
      return paths;
    }),
  );
  if (paths.length === 0) throw new UsageError('There is no conflict in a text file for the model to resolve.');
  const context = [
    'The user changed the same lines in the project while you worked. These files now have both versions between',
    'conflict markers: theirs under "<<<<<<< project", and yours above ">>>>>>> worktree". Read each file, keep what',
    `both sides meant, and remove the markers.\n${paths.join('\n')}`,
  ].join(' ');
  const text = `Resolve the merge conflicts in ${fewOf(paths, 5).join(', ')}`;
  await sendMessage(session, { id: randomUUID(), text, context }, audience);
}

/** `/merge` where there is no pane to review in. Returns Markdown. */
export async function mergeSlashCommand(session: Session, argument: string, audience: Audience) {
  const word = argument.trim().toLowerCase();
  if (word === 'resolve') return void (await resolveConflicts(session, audience));
  if (word) throw new UsageError(`/merge takes "resolve" or nothing, not "${word}".`);
  const { done, entry, text } = await merge(session);
  const next = done ? entry && '`tenon undo` takes it back.' : '`/merge resolve` hands the conflicts to the model.';
  return [text.replace(/^/gm, '    '), next].filter(Boolean).join('\n\n');
}
