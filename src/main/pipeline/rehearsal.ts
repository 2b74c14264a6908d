import type { FileDiff } from '../../shared/changes.ts';
import { checkpointOf, fewOf } from '../../shared/history.ts';
import type { CommandProposal } from '../../shared/proposal.ts';
import { modeNote, type Rehearsal, rehearsalLines } from '../../shared/rehearsal.ts';
import { drawnFiles, fileAction } from '../../shared/wording.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import { describeChange, formatDiff } from '../checkout/changes/diff.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import type { Outcome, PreparedAction, PreparedChanges, Rehearsable } from '../tools/tool.ts';
import { sourceOf } from './apply.ts';
import { authorize, Denied, judge } from './authorize.ts';
import { maskerFor } from './masking.ts';
import type { Approve, Call, Run } from './run.ts';
import { diagnose } from './verify.ts';

type Command = PreparedAction & { proposal: CommandProposal; rehearsable: Rehearsable };
type RunAction = (action: PreparedAction, call: Call) => Promise<Outcome>;

/** Past these numbers of files, a card carries no more diffs, and no language server is asked. Review has every diff. */
const most = { diffs: 100, diagnosed: 50 };

function describe(changes: FileChange[], run: Run): FileDiff[] {
  const { blobs } = run.checkout;
  const masker = maskerFor(run);
  const moves = changes.filter(({ movedFrom, after }) => movedFrom || !after);
  const files = blobs.together(() => changes.map((change) => describeChange(change, moves, blobs)));
  return files.map((file, index) =>
    index < most.diffs
      ? { ...file, hunks: masker.data(file.hunks) }
      : { ...file, hunks: [], cut: file.hunks.length > 0 },
  );
}

function masked(rehearsal: Rehearsal, run: Run): Rehearsal {
  const { output, git } = rehearsal;
  return { ...rehearsal, ...maskerFor(run).data({ output, git }) };
}

function headline(file: FileDiff): string {
  const { verb, subject } = fileAction(file);
  const note = modeNote(file) ?? (file.binary && 'binary');
  return `${verb} ${subject}${note ? ` (${note})` : ''}`;
}

const summary = (files: FileDiff[], rehearsal: Rehearsal) =>
  [...fewOf(drawnFiles(files).map(headline), 50), ...fewOf(rehearsalLines(rehearsal), 50)].join('\n');

const check = (changes: FileChange[], stage: 'proposed' | 'written', run: Run) =>
  diagnose(changes, stage, run, run.settings.diagnostics && changes.length > 0 && changes.length <= most.diagnosed);

/** Judges what a rehearsed command changed as an edit, and writes those very bytes. No formatter runs on them. */
export async function applyRehearsed(
  { changes, report, revisions: reviewed }: PreparedChanges,
  rehearsal: Rehearsal,
  call: Call,
): Promise<Outcome> {
  const { run, id } = call;
  const { checkout, settings, signal, turn } = run;
  await secretsOf(checkout).ready(signal);
  const files = describe(changes, run);
  const shown = masked(rehearsal, run);
  const preview = async () => (await check(changes, 'proposed', run)).diagnosis;
  const given = await authorize({ kind: 'changes', files, rehearsal: shown }, call, preview).catch((error) => {
    if (!(error instanceof Denied)) throw error;
    const held = `The command was only rehearsed, and none of this was applied:\n${summary(files, rehearsal)}`;
    throw new Denied(`${error.message}\n${held}\nIts output in the rehearsal:\n${report}`, error.verdict);
  });
  signal.throwIfAborted();

  const revisions = given ?? reviewed;
  const { applyRehearsal } = await import('../checkout/rehearsal/apply.ts');
  const title = `Run ${rehearsal.command.line}`.slice(0, 300);
  const { entry, revised, notes, ...written } = await applyRehearsal(
    { checkout, settings, signal },
    { kind: 'command', title, source: sourceOf(run, id) },
    { stored: rehearsal.stored, changes, revisions },
  );
  if (entry) {
    // Undo has the generated files too, but they are not the session's work to check or to list.
    const generated = new Set(rehearsal.folded.flatMap(({ written, deleted }) => [...written, ...deleted]));
    const own = entry.changes.filter(({ path, ignored }) => !ignored || !generated.has(path));
    run.record({ type: 'changed', call: id, turn, ...checkpointOf({ ...entry, changes: own }) });
  }
  await secretsOf(checkout).update();
  const { text, diagnosis } = await check(written.changes, 'written', run);
  const { output, exitCode } = rehearsal;
  const folded = rehearsal.folded.filter(({ path }) => revisions?.[path] !== null);
  const kept = revised && { files: describe(written.changes, run), rehearsal: { ...shown, folded, git: [] } };
  return {
    text: [report, !revised && `Applied:\n${summary(files, rehearsal)}`, ...notes, text].filter(Boolean).join('\n'),
    view: {
      kind: 'command',
      output,
      exitCode,
      diagnosis,
      rehearsed: kept ? 'revised' : 'applied',
      ...(kept && { written: { kind: 'changes', ...kept } }),
    },
  };
}

async function dryRun({ proposal, rehearsable }: Command, call: Call): Promise<Outcome> {
  const { run, id, tool } = call;
  const command = { ...proposal, rehearsed: run.settings.rehearse };
  await authorize(command, call);
  const rehearsed = await withSecretsKnown(run, () => rehearsable.rehearse(command));
  if ('whyNot' in rehearsed) throw new Error(`This cannot be rehearsed: ${rehearsed.whyNot}. Nothing was changed.`);
  const { outcome, held } = rehearsed;
  if (outcome.view?.kind !== 'command' || outcome.view.exitCode === null) return outcome;
  const view = { ...outcome.view, rehearsed: 'discarded' } as const;
  if (!held) return { text: `${outcome.text}\nDry run: it would change nothing.`, view };

  const files = describe(held.changes, run);
  const rehearsal = masked(held.rehearsal, run);
  run.record({ type: 'proposed', call: id, tool, proposal: { kind: 'changes', files, rehearsal } });
  const diffs = drawnFiles(files).flatMap((file) => [headline(file), formatDiff(file)].filter(Boolean));
  const lines = [
    outcome.text,
    'Dry run: nothing was changed. It would do this:',
    ...rehearsalLines(rehearsal),
    ...diffs,
  ];
  return { text: lines.join('\n'), view };
}

/** The protected files are hidden from it, but other files may hold their values. */
async function withSecretsKnown<Result>(run: Run, work: () => Promise<Result>): Promise<Result> {
  await secretsOf(run.checkout).update({ everywhere: true });
  run.signal.throwIfAborted();
  return work();
}

class SwitchedOn extends Error {}

/** Takes a waiting card away when the user switches rehearsal on, as the card offers. */
function untilSwitchedOn(approve: Approve, run: Run): Approve {
  return (card, signal, ...rest) => {
    const switched = new AbortController();
    const stop = run.onSettingsChange(() => run.settings.rehearse && switched.abort(new SwitchedOn()));
    return approve(card, AbortSignal.any([signal, switched.signal]), ...rest).finally(stop);
  };
}

/** A command that is rehearsed where the settings and the rules allow that, and otherwise goes to `runAction`. */
export async function runRehearsable(action: Command, call: Call, runAction: RunAction): Promise<Outcome> {
  const { run, id, tool, approve } = call;
  const { proposal, rehearsable } = action;
  if (proposal.dryRun) return dryRun(action, call);
  if (!run.settings.rehearse) {
    return runAction(action, { ...call, approve: approve && untilSwitchedOn(approve, run) }).catch((error) => {
      if (error instanceof SwitchedOn) return runRehearsable(action, call, runAction);
      throw error;
    });
  }

  const ordinary = (notRehearsed?: string) => runAction({ ...action, proposal: { ...proposal, notRehearsed } }, call);
  if (rehearsable.whyNot) return ordinary(rehearsable.whyNot);
  const command = { ...proposal, rehearsed: true };
  const { policy } = await judge(command, call);
  if (policy !== 'allow') return ordinary('your rules do not let it run, or read the project, unasked');
  run.record({ type: 'proposed', call: id, tool, proposal: command });
  const rehearsed = await withSecretsKnown(run, () => rehearsable.rehearse(command));
  if ('whyNot' in rehearsed) return ordinary(maskerFor(run).text(rehearsed.whyNot));
  const { outcome, held } = rehearsed;
  return held ? applyRehearsed({ changes: held.changes, report: outcome.text }, held.rehearsal, call) : outcome;
}
