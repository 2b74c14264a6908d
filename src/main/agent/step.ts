import { noUsage, type Reply, type ToolCall } from '../../shared/messages.ts';
import { isLocal } from '../../shared/presets.ts';
import { type Model, ModelError, type ModelRequest, type StreamListener } from '../models/model.ts';
import { openModel } from '../models/open.ts';
import { newCallId } from '../models/wire/names.ts';
import type { Run } from '../pipeline/run.ts';
import type { Agent } from './agent.ts';
import { fittedConversation } from './context/fit.ts';
import { jsonTokens, textTokens, tokensOf } from './context/size.ts';
import { requiredCalls } from './guide/progress.ts';
import { sendAroundRefusals } from './refusals.ts';
import { warmUpDuring } from './warm-up.ts';

const batchInterval = 40;
const overflowRetries = 5;

/** Some servers number their calls afresh in each reply, and the log needs one call to an id. */
function withUniqueIds(calls: ToolCall[], run: Run): ToolCall[] {
  const taken = (id: string, index: number) =>
    calls.findIndex((call) => call.id === id) < index ||
    run.events.some((event) => event.type === 'reply' && event.calls.some((call) => call.id === id));
  return calls.map((call, index) => (call.id && !taken(call.id, index) ? call : { ...call, id: newCallId() }));
}

/** Streams one reply into the log, in batches. What was shown before a Stop is kept as the reply. */
async function stream(model: Model, request: ModelRequest, watcher: StreamListener, run: Run): Promise<Reply> {
  let whole = { text: '', reasoning: '' };
  let batch = { ...whole };
  let timer: NodeJS.Timeout | undefined;
  const dropBatch = () => {
    clearTimeout(timer);
    timer = undefined;
    batch = { text: '', reasoning: '' };
  };
  const flush = () => {
    try {
      run.record({ type: 'streamed', ...batch });
    } catch {
      // If the log cannot be written, recording the reply fails too, and that is reported.
    }
    dropBatch();
  };
  const gather = (part: keyof typeof whole) => (more: string) => {
    watcher.heard?.();
    whole[part] += more;
    batch[part] += more;
    if (!timer) timer = setTimeout(flush, batchInterval);
  };
  const discard = () => {
    dropBatch();
    if (whole.text || whole.reasoning) run.record({ type: 'discarded' });
    whole = { text: '', reasoning: '' };
  };

  try {
    return await model.complete(
      { ...request, session: run.session },
      {
        ...watcher,
        text: gather('text'),
        reasoning: gather('reasoning'),
        discard,
        spent: (usage) => run.record({ type: 'spent', usage }),
        notice: (notice) => run.record({ type: 'notice', ...notice }),
      },
    );
  } catch (error) {
    if (!run.signal.aborted || !whole.text.trim()) discard();
    else
      run.record({
        type: 'reply',
        ...whole,
        calls: [],
        finish: 'stop',
        usage: noUsage,
        model: run.settings.model ?? '',
      });
    throw error;
  } finally {
    dropBatch();
  }
}

/** A spending cap counts only replies with a cost. The built-in model has none to count. */
function warnIfUnpriced({ usage, model }: Reply, run: Run): void {
  const { maxCost } = run.settings;
  if (maxCost === undefined || usage.cost !== undefined || isLocal(model)) return;
  const cause =
    usage.input > 0
      ? `the price of ${model} is not known. Add it to the setting "prices"`
      : `the server of ${model} does not count tokens`;
  const text = `The spending cap of $${maxCost} cannot be enforced, because ${cause}.`;
  if (!run.events.some((event) => event.type === 'notice' && event.seq > run.turn && event.text === text))
    run.record({ type: 'notice', level: 'warning', text });
}

/** A bot that names a model has that one. Any other agent has the session's. */
export async function modelOf({ run, session, bot }: Agent): Promise<Model> {
  if (!bot?.model) session.checkDestination();
  return openModel(run.settings, run.checkout.config);
}

/** Asks the model for its next reply and records it. A refusal as too long teaches us the real window. */
export async function nextReply(agent: Agent, system: string): Promise<Reply> {
  const { run, session, toolbox } = agent;
  const [model, tools] = await Promise.all([modelOf(agent), toolbox.advertised()]);
  const { local, small } = await model.profile();
  const mustCall = local ? requiredCalls(run, tools, small) : undefined;
  const fixed = tools.reduce((total, tool) => total + jsonTokens(tool), textTokens(system));
  const windowNow = () => Math.min(model.contextWindow, session.learnedWindows.get(run.settings.model) ?? Infinity);

  for (let refusals = 0; ; refusals++) {
    const entries = await fittedConversation(run, { window: windowNow(), fixed, refused: refusals > 0 });
    try {
      const whole = { system, tools, mustCall, messages: entries.map(({ message }) => message) };
      const asking = session.requests.watch(run, (signal, watcher) =>
        sendAroundRefusals(whole, run, (request) => stream(model, { ...request, signal }, watcher, run)),
      );
      const reply = await warmUpDuring(asking, run, tools);
      if (!reply) return nextReply(agent, system);
      const recorded = { ...reply, calls: withUniqueIds(reply.calls, run) };
      run.record({ type: 'reply', ...recorded, window: windowNow() });
      warnIfUnpriced(reply, run);
      return recorded;
    } catch (error) {
      if (!(error instanceof ModelError && error.kind === 'overflow')) throw error;
      if (refusals === overflowRetries) {
        session.learnedWindows.delete(run.settings.model);
        throw new ModelError(
          'overflow',
          `The conversation does not fit in the model's context, even when compacted. Shorten your message or choose a model with a larger context. The server said: ${error.message}`,
        );
      }
      session.learnedWindows.set(
        run.settings.model,
        Math.floor(Math.min(windowNow(), fixed + tokensOf(entries)) * 0.75),
      );
    }
  }
}
