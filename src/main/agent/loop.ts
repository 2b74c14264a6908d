import { count } from '../../shared/format.ts';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { cutOffTitle, lastAnswer } from '../../shared/turns.ts';
import { haltOf } from '../pipeline/hooks/run-hooks.ts';
import { runCalls } from '../pipeline/pipeline.ts';
import type { Agent, Ending } from './agent.ts';
import { threadEvents } from './context/conversation.ts';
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

/** How often in a row the model is asked to complete a reply. */
const mostCompletions = 2;

/** Replies that are no answer yet: what the model is told, and what the user is if that does not help. */
const incomplete = {
  cut: {
    title: cutOffTitle,
    text: 'Your reply was cut off at the output limit. Go on from the very next character. Repeat nothing.',
    failure: "The reply is still cut off at the model's output limit. Ask for less, or raise maxOutputTokens.",
  },
  empty: {
    title: 'The model gave an empty reply',
    text: 'Your reply was empty. Make the next call, or give your answer.',
    failure: 'The model keeps giving an empty reply.',
  },
};

function maxStepsOf({ run, audience }: Agent): number {
  return run.settings.maxSteps ?? defaultMaxSteps[audience.approvals && !audience.program ? 'attended' : 'unattended'];
}

function limitReached(steps: number, agent: Agent): Ending | undefined {
  const { maxCost } = agent.run.settings;
  if (maxCost !== undefined && agent.run.spent() >= maxCost) {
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
  if (bot || !(await (await modelOf(agent)).profile()).small) return undefined;
  const progress = progressOf(run);
  if (progress.intent !== 'fix' || progress.mayStop || progress.answered) return undefined;
  return (await import('./guide/guided-fix.ts')).guidedFix(agent, progress, maxStepsOf(agent));
}

export async function runLoop(agent: Agent, hooks: LoopHooks = {}): Promise<Ending> {
  const { run } = agent;
  const instructions = await instructionsFor(run);
  const system = systemPromptOf(agent, instructions.sections);
  const repetition = new RepetitionGuard(run);

  const led = await leadSmallModel(agent);
  if (led && !(led.status === 'done' && (await hooks.shouldContinue?.()))) return led;

  let completions = 0;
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
      if (finish === 'length' || !text.trim()) {
        const { failure, ...note } = incomplete[finish === 'length' ? 'cut' : 'empty'];
        if (++completions > mostCompletions) return { status: 'failed', message: failure, offer: 'continue' };
        run.record({ type: 'note', ...note });
        continue;
      }
      completions = 0;
      if (await hooks.shouldContinue?.()) continue;
      return { status: 'done', text: lastAnswer(threadEvents(run.events, run.speaker.thread)) };
    }

    completions = 0;
    const results = await runCalls(calls, agent, finish === 'length');
    run.signal.throwIfAborted();
    const stuck = repetition.check(calls, results);
    if (stuck) return stuck;
  }
}
