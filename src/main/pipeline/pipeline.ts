import { messageOf } from '../../shared/errors.ts';
import type { CallResult, CallStatus } from '../../shared/events.ts';
import type { ToolCall } from '../../shared/messages.ts';
import type { Agent } from '../agent/agent.ts';
import { storeImages, withFittedImages } from '../agent/images.ts';
import { toolContext } from '../agent/tool-context.ts';
import { extensionsOf } from '../extensions/index.ts';
import { beforeChange } from '../gate/gate.ts';
import { interruptedText } from '../session/tally.ts';
import type { Outcome, PreparedAction, PreparedChanges } from '../tools/tool.ts';
import { applyChanges, describeChanges, trackEffects } from './apply.ts';
import { type CallIdentity, Denied, permit } from './authorize.ts';
import { diagnose } from './diagnostics.ts';
import { resultText } from './record.ts';
import { parseArguments } from './validate.ts';
import { afterEdit } from './verify.ts';

async function change(prepared: PreparedChanges, call: CallIdentity, agent: Agent): Promise<Outcome> {
  const { run } = agent;
  const preview = async () => (await diagnose(prepared.changes, 'proposed', run)).diagnosis;
  const revisions = await permit(await describeChanges(prepared.changes, run), call, agent, preview);
  await beforeChange(run);
  run.signal.throwIfAborted();
  const { outcome, changes, revised } = await applyChanges(prepared, revisions, call.id, run);
  const { text, diagnosis, uncovered } = await diagnose(changes, 'written', run);
  const after = await afterEdit(changes, uncovered, call.id, run);
  return {
    ...outcome,
    text: [outcome.text, text, after.text].filter(Boolean).join('\n'),
    view: { kind: 'edit', diagnosis, ...(revised && { revised }) },
    ...agent.known().after(after.changes),
  };
}

async function act({ proposal, apply }: PreparedAction, call: CallIdentity, agent: Agent): Promise<Outcome> {
  await permit(proposal, call, agent);
  if (proposal.kind === 'read') return apply();
  await beforeChange(agent.run);
  agent.run.signal.throwIfAborted();
  return trackEffects(proposal, call.id, agent.run, apply);
}

function record(
  call: string,
  tool: string,
  status: CallStatus,
  { note, ...outcome }: Outcome & { note?: string },
  duration: number,
  agent: Agent,
): CallResult {
  const { run, session } = agent;
  const images = storeImages(outcome.images, session.log.store, session.id);
  const text = [resultText({ ...outcome, failed: status !== 'done' }, run.checkout), note].filter(Boolean).join('\n');
  const { view, seen, seenLines, pinned } = outcome;
  const result = { call, tool, status, text, view, images, seen, seenLines, pinned, duration };
  run.record({ type: 'result', ...result });
  return result;
}

/**
 * The one way that any tool runs: validate, prepare, judge, ask, checkpoint, apply, verify, cap, record.
 * Whatever happens, the call gets exactly one result.
 */
export async function runCall(
  { id, name, arguments: json }: ToolCall,
  agent: Agent,
  cutOff = false,
): Promise<CallResult> {
  const { run } = agent;
  if (run.signal.aborted) return record(id, name, 'interrupted', { text: interruptedText.waiting }, 0, agent);

  const started = performance.now();
  let argumentsNote: string | undefined;
  const finish = (status: CallStatus, outcome: Outcome) =>
    record(id, name, status, { ...outcome, note: argumentsNote }, Math.round(performance.now() - started), agent);
  let outcome: Outcome;
  try {
    const { tool, group } = await agent.toolbox.find(name);
    name = tool.name;
    const call = { id, tool: name, group };
    const { args, note } = parseArguments(tool, json, cutOff);
    argumentsNote = note;
    const hooked = { tool: name, args, session: run.session, signal: run.signal };
    const extensions = extensionsOf(run.checkout);
    await extensions.beforeCall(hooked);
    const prepared = await tool.prepare(args, toolContext(agent, call));
    outcome = await ('changes' in prepared ? change(prepared, call, agent) : act(prepared, call, agent));
    outcome = await withFittedImages(await extensions.afterCall(hooked, outcome), run.signal);
  } catch (error) {
    if (error instanceof Denied) return finish('denied', { text: error.message });
    return run.signal.aborted
      ? finish('interrupted', { text: interruptedText.started })
      : finish('failed', { text: messageOf(error) });
  }
  if (run.signal.aborted && outcome.view?.kind === 'command' && outcome.view.exitCode === null) {
    return finish('interrupted', { ...outcome, text: `${interruptedText.started}\n${outcome.text}` });
  }
  return finish(outcome.failed ? 'failed' : 'done', outcome);
}

/** Neighbours that change nothing run side by side; everything else runs alone, in the order given. */
export async function runCalls(calls: ToolCall[], agent: Agent, cutOff: boolean): Promise<CallResult[]> {
  const results: Promise<CallResult>[] = [];
  for (const call of calls) {
    const placed = calls.length > 1 ? await agent.toolbox.find(call.name).catch(() => undefined) : undefined;
    if (!placed?.tool.parallel) await Promise.allSettled(results);
    const result = runCall(call, agent, cutOff && call === calls.at(-1));
    result.catch(() => {});
    results.push(result);
    if (!placed?.tool.parallel) await Promise.allSettled(results);
  }
  await Promise.allSettled(results);
  return Promise.all(results);
}
