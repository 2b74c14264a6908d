import type { TurnEnd } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { runCalls } from '../pipeline/pipeline.ts';
import { usageOf } from '../session/tally.ts';
import type { Agent } from './agent.ts';
import { nestedInstructions } from './context/instructions.ts';
import { systemPromptOf } from './context/system.ts';
import { remindToAct } from './guide/progress.ts';
import { RepetitionGuard } from './repetition.ts';
import { nextReply } from './step.ts';

export type Ending = Pick<TurnEnd, 'status' | 'message' | 'offer'> & { text?: string };

export interface LoopHooks {
  beforeStep?(): Promise<void>;
  /** Called when the model has no more to do. True sends it back to work. */
  goOn?(): Promise<boolean>;
}

function limitReached(steps: number, { run: { settings, events }, audience }: Agent): Ending | undefined {
  const attended = audience.approvals && !audience.program;
  const { maxSteps = defaultMaxSteps[attended ? 'attended' : 'unattended'], maxCost } = settings;
  if (maxCost !== undefined && (usageOf(events).cost ?? 0) >= maxCost) {
    return {
      status: 'limit',
      message: `This session has reached its spending cap of $${maxCost}. Raise maxCost to go on.`,
    };
  }
  return steps < maxSteps
    ? undefined
    : { status: 'limit', message: `Paused after ${count(steps, 'step')}.`, offer: 'continue' };
}

export async function runLoop(agent: Agent, hooks: LoopHooks = {}): Promise<Ending> {
  const { run } = agent;
  const system = await systemPromptOf(agent);
  const enterFolders = nestedInstructions(run);
  const repetition = new RepetitionGuard(run);

  for (let steps = 0; ; steps++) {
    run.signal.throwIfAborted();
    const limit = limitReached(steps, agent);
    if (limit) return limit;
    await hooks.beforeStep?.();
    await enterFolders();

    const { text, calls, finish } = await nextReply(agent, system());
    if (calls.length === 0) {
      if (remindToAct({ text, finish }, run)) continue;
      if (finish === 'length')
        run.record({ type: 'notice', level: 'warning', text: "The reply was cut off at the model's output limit." });
      else if (!text.trim()) run.record({ type: 'notice', level: 'warning', text: 'The model gave an empty reply.' });
      if (await hooks.goOn?.()) continue;
      return { status: 'done', text };
    }

    const results = await runCalls(calls, agent, finish === 'length');
    run.signal.throwIfAborted();
    const stuck = repetition.check(calls, results);
    if (stuck) return stuck;
  }
}
