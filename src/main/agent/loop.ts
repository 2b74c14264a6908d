import { count } from '../../shared/format.ts';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { usageOf } from '../../shared/turns.ts';
import { haltOf } from '../pipeline/hooks/run-hooks.ts';
import { runCalls } from '../pipeline/pipeline.ts';
import type { Agent, Ending } from './agent.ts';
import { instructionsFor } from './context/instructions.ts';
import { systemPromptOf } from './context/system.ts';
import { progressOf, remindToAct } from './guide/progress.ts';
import { RepetitionGuard } from './repetition.ts';
import { modelOf, nextReply } from './step.ts';

export interface LoopHooks {
  beforeStep?(): Promise<void>;
  /** Called when the model has no more to do. True sends it back to work. */
  shouldContinue?(): Promise<boolean>;
}

function maxStepsOf({ run, audience }: Agent): number {
  return run.settings.maxSteps ?? defaultMaxSteps[audience.approvals && !audience.program ? 'attended' : 'unattended'];
}

function limitReached(steps: number, agent: Agent): Ending | undefined {
  const { settings, events } = agent.run;
  const { maxCost } = settings;
  if (maxCost !== undefined && (usageOf(events).cost ?? 0) >= maxCost) {
    return {
      status: 'limit',
      message: `This session has reached its spending cap of $${maxCost}. Raise maxCost to go on.`,
    };
  }
  return steps < maxStepsOf(agent)
    ? undefined
    : { status: 'limit', message: `Paused after ${count(steps, 'step')}.`, offer: 'continue' };
}

/** If the new message reports a bug and the model is small, Tenon leads the fix. */
async function leadSmallModel(agent: Agent): Promise<Ending | undefined> {
  const { run, bot } = agent;
  const progress = progressOf(run);
  if (bot || progress.intent !== 'fix' || progress.mayStop || progress.answered) return undefined;
  const { small } = await (await modelOf(agent)).profile();
  return small ? (await import('./guide/guided-fix.ts')).guidedFix(agent, progress, maxStepsOf(agent)) : undefined;
}

export async function runLoop(agent: Agent, hooks: LoopHooks = {}): Promise<Ending> {
  const { run } = agent;
  const instructions = await instructionsFor(run);
  const system = systemPromptOf(agent, instructions.sections);
  const repetition = new RepetitionGuard(run);

  const led = await leadSmallModel(agent);
  if (led && !(led.status === 'done' && (await hooks.shouldContinue?.()))) return led;

  for (let steps = 0; ; steps++) {
    run.signal.throwIfAborted();
    const halt = haltOf(run);
    if (halt) return { status: 'stopped', message: halt };
    const limit = limitReached(steps, agent);
    if (limit) return limit;
    await hooks.beforeStep?.();
    await instructions.followWork();

    const { text, calls, finish } = await nextReply(agent, system());
    if (calls.length === 0) {
      if (remindToAct({ text, finish }, run)) continue;
      if (finish === 'length')
        run.record({ type: 'notice', level: 'warning', text: "The reply was cut off at the model's output limit." });
      else if (!text.trim()) run.record({ type: 'notice', level: 'warning', text: 'The model gave an empty reply.' });
      if (await hooks.shouldContinue?.()) continue;
      return { status: 'done', text };
    }

    const results = await runCalls(calls, agent, finish === 'length');
    run.signal.throwIfAborted();
    const stuck = repetition.check(calls, results);
    if (stuck) return stuck;
  }
}
