import { messageOf } from '../../shared/errors.ts';
import type { CallResult, CallStatus } from '../../shared/events.ts';
import type { ToolCall } from '../../shared/messages.ts';
import type { ToolGroupName } from '../../shared/modes.ts';
import { interruptedText } from '../../shared/turns.ts';
import { describeChanges } from '../checkout/changes/diff.ts';
import { mergeLaterSaves, revise } from '../checkout/changes/revise.ts';
import type { KnownFiles } from '../checkout/files/edit/known-files.ts';
import { filesOf } from '../checkout/files/files.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import { shellOf } from '../checkout/shell/shell.ts';
import { pace } from '../concurrency/timing.ts';
import { type ActionKind, actionOf } from '../policy/table.ts';
import type { Outcome, Prepared, PreparedAction, PreparedChanges, Tool, ToolContext } from '../tools/tool.ts';
import { applyAction, applyChanges } from './apply.ts';
import { authorize, Denied } from './authorize.ts';
import { CallHooks } from './hooks/call-hooks.ts';
import { approvedSecretFiles, maskerFor, refuseMask, withCurrentSecrets } from './masking.ts';
import { recordResult, withFittedImages } from './record.ts';
import { applyRehearsed, runRehearsable } from './rehearsal.ts';
import type { Call } from './run.ts';
import { parseArguments } from './validate.ts';
import { diagnose, verifyChanges } from './verify.ts';
import { waitForWorktree } from './worktree.ts';

/** What the pipeline needs from the agent that makes a call. */
export interface CallingAgent extends Pick<Call, 'run' | 'bot' | 'approve'> {
  findTool(name: string): Promise<{ tool: Tool; group: ToolGroupName }>;
  toolContext(call: Call): ToolContext;
  known(): KnownFiles;
}

/**
 * The one way that a tool runs: validate, hooks, prepare, authorize, apply, verify, record. Whatever happens, the call gets
 * exactly one result. `cutOff` says that the model's output limit ended the reply inside this call.
 */
export async function runCall(
  { id, name, arguments: json }: ToolCall,
  agent: CallingAgent,
  cutOff = false,
): Promise<CallResult> {
  const { run, bot, approve } = agent;
  const started = performance.now();
  const yieldIfDue = pace();
  let note: string | undefined;
  let hooks: CallHooks | undefined;
  let approved: string[] = [];
  const finish = async (status: CallStatus, outcome: Outcome) => {
    await secretsOf(run.checkout).readyFor(outcome.text, run.signal);
    const duration = Math.round(performance.now() - started);
    const masker = maskerFor(run, approved);
    const notes = masker.text([note, ...(hooks?.notes ?? [])].filter(Boolean).join('\n'));
    return recordResult({ call: id, tool: name, status, duration }, { ...outcome, note: notes }, run, masker);
  };
  void secretsOf(run.checkout).ready(run.signal);
  if (run.signal.aborted) return finish('interrupted', { text: interruptedText.waiting });

  let outcome: Outcome;
  try {
    const { tool, group } = await agent.findTool(name);
    name = tool.name;
    if (run.checkout.worktree) await waitForWorktree(run, { group, json });
    const call: Call = { run, id, tool: name, group, origin: 'conversation', bot, approve };
    const parsed = parseArguments(tool, json, cutOff);
    note = parsed.note;
    const hooked = { tool: name, args: parsed.args, session: run.session, root: run.checkout.root, signal: run.signal };
    hooks = new CallHooks(call, tool);
    const prepared = await hooks.before(parsed.args, async (args) => {
      refuseMask(args, group);
      hooked.args = args;
      await run.extensions.beforeCall(hooked);
      return tool.prepare(args, agent.toolContext(call));
    });
    await yieldIfDue();
    const judged = { ...call, askBecause: hooks.askBecause };
    outcome = await runPrepared(prepared, judged, agent);
    if ('proposal' in prepared) approved = await approvedSecretFiles(prepared, call);
    outcome = await withFittedImages(await run.extensions.afterCall(hooked, await hooks.after(outcome)), run.signal);
  } catch (error) {
    if (error instanceof Denied) return finish('denied', { text: error.message });
    if (run.signal.aborted) return finish('interrupted', { text: interruptedText.started });
    const failure = { text: messageOf(error), failed: true };
    return finish('failed', (await hooks?.after(failure)) ?? failure);
  }
  if (run.signal.aborted && outcome.view?.kind === 'command' && outcome.view.exitCode === null) {
    return finish('interrupted', { ...outcome, text: `${interruptedText.started}\n${outcome.text}` });
  }
  return finish(outcome.failed ? 'failed' : 'done', outcome);
}

function runPrepared(prepared: Prepared, call: Call, agent: CallingAgent): Promise<Outcome> {
  if ('changes' in prepared)
    return prepared.rehearsal ? applyRehearsed(prepared, prepared.rehearsal, call) : runChanges(prepared, call, agent);
  const { proposal, rehearsable } = prepared;
  if (proposal.kind !== 'command' || !rehearsable) return runAction(prepared, call);
  return runRehearsable({ ...prepared, proposal, rehearsable }, call, runAction);
}

/** The card is drawn from the very changes that are then written. */
async function runChanges(
  { changes, report, revisions: reviewed }: PreparedChanges,
  call: Call,
  agent: Pick<CallingAgent, 'known'>,
): Promise<Outcome> {
  const { run } = call;
  const { blobs } = run.checkout;
  const preview = async () => (await diagnose(changes, 'proposed', run)).diagnosis;
  const secrets = secretsOf(run.checkout);
  await Promise.all([secrets.ready(run.signal), filesOf(run.checkout).refuseUnsaved(changes)]);
  const files = (await describeChanges(changes, blobs)).map((file) => ({
    ...file,
    hunks: maskerFor(run).data(file.hunks),
  }));
  const revisions = await authorize({ kind: 'changes', files }, call, preview);
  run.signal.throwIfAborted();
  const revised = await mergeLaterSaves(revise(changes, revisions ?? reviewed), filesOf(run.checkout));
  await applyChanges(revised.changes, run, call.id);
  // In review the user may have typed a real key over the model's example.
  if (revised.changes.some(({ path }) => isSecretFile(path))) await secrets.update();
  const verified = await verifyChanges(revised.changes, call);
  return {
    text: [revised.report ?? report, ...verified.lines].filter(Boolean).join('\n'),
    view: {
      kind: 'edit',
      diagnosis: verified.diagnosis,
      ...(revised.report !== undefined && { revised: true, written: await describeChanges(revised.changes, blobs) }),
    },
    ...agent.known().after(verified.changes),
  };
}

/** What a page makes a job change is recorded as that job's. */
const needNoCheckpoint: ActionKind[] = ['read', 'web', 'browse', 'interact'];

/** A read, a command or an outside call. A mention and the gate prepare their own, and start here. */
export async function runAction(action: PreparedAction, call: Call): Promise<Outcome> {
  await authorize(action.proposal, call);
  // Even a command that only reads streams its output.
  if (action.proposal.kind === 'command') await secretsOf(call.run.checkout).ready(call.run.signal);
  if (needNoCheckpoint.includes(actionOf(action.proposal))) return action.apply();
  call.run.signal.throwIfAborted();
  if (action.proposal.kind === 'command') shellOf(call.run.checkout).sandbox.lookups.send();
  const masked = withCurrentSecrets(action, call.run);
  return action.changesNothing ? masked.apply() : applyAction(masked, call);
}

/** The calls of one reply. Neighbours that change nothing run side by side; all others run alone, in the order given. */
export async function runCalls(calls: ToolCall[], agent: CallingAgent, cutOff: boolean): Promise<CallResult[]> {
  const results: Promise<CallResult>[] = [];
  for (const call of calls) {
    const found = calls.length > 1 ? await agent.findTool(call.name).catch(() => undefined) : undefined;
    if (!found?.tool.parallel) await Promise.allSettled(results);
    const result = runCall(call, agent, cutOff && call === calls.at(-1));
    result.catch(() => {});
    results.push(result);
    if (!found?.tool.parallel) await Promise.allSettled(results);
  }
  await Promise.allSettled(results);
  return Promise.all(results);
}
