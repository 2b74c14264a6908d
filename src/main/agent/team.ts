import { UsageError } from '../../shared/errors.ts';
import { type Speaker, withoutRewound } from '../../shared/events.ts';
import { limits } from '../../shared/limits.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Audience } from '../../shared/session.ts';
import { KnownFiles } from '../checkout/files/edit/known-files.ts';
import { runCall } from '../pipeline/pipeline.ts';
import type { Run } from '../pipeline/run.ts';
import type { Session } from '../session/session.ts';
import type { Agent } from './agent.ts';
import { threadEvents } from './context/conversation.ts';
import { recordEnvironment } from './context/environment.ts';
import { runLoop } from './loop.ts';
import { Toolbox } from './toolbox.ts';

async function findBot(name: string, { checkout }: Session) {
  const { loadBots } = await import('../extensions/bots.ts');
  const { bots, withheld } = await loadBots(checkout.config);
  const why = withheld.get(name.toLowerCase());
  // The assistant has more rights than the bot that was meant, so it must not answer instead.
  if (why) throw new UsageError(`@${name} cannot be used. ${why}`);
  return { bots, bot: bots.find((each) => each.name === name.toLowerCase()) };
}

/** The bot whose `@name` a message begins with. */
export async function addressee(message: string, session: Session): Promise<Bot | undefined> {
  const name = /^\s*@([\w-]+)(?=$|[\s,:])/.exec(message)?.[1];
  return name ? (await findBot(name, session)).bot : undefined;
}

/** Makes the agents of one turn, and keeps their number and depth within bounds. */
export class Crew {
  private delegations = 0;

  constructor(
    private readonly session: Session,
    private readonly turn: Run,
    private readonly audience: Audience,
  ) {}

  /** The agent of the main conversation: the bot that was addressed, or else the assistant. */
  lead(bot?: Bot): Agent {
    return this.agent({ bot: bot?.name }, 0, bot);
  }

  private agent(speaker: Speaker, depth: number, bot?: Bot): Agent {
    const { session, audience, turn } = this;
    const runAs = (who: Speaker) => session.run(turn.turn, turn.signal, who, bot?.model);
    const run = runAs(speaker);
    // What a snippet reads through nested calls counts as read by the agent that wrote it.
    const threads = new Set([speaker.thread]);
    const agent: Agent = {
      run,
      session,
      audience,
      bot,
      depth,
      toolbox: new Toolbox(run, session.addedTools, audience, bot),
      known: () => new KnownFiles(withoutRewound(run.events).filter(({ thread }) => threads.has(thread))),
      nestedCall(thread, call) {
        threads.add(thread);
        return runCall(call, { ...agent, run: runAs({ ...speaker, thread }) });
      },
      delegate: (thread, prompt, name) => this.delegate(agent, thread, prompt, name),
    };
    return agent;
  }

  private async named(name: string): Promise<Bot> {
    const { bot, bots } = await findBot(name.trim().replace(/^@/, ''), this.session);
    if (bot) return bot;
    throw new Error(
      `There is no bot "${name}". The team is: ${bots.map((each) => `${each.name} (${each.description})`).join('; ')}.`,
    );
  }

  /** A sub-agent of a bot keeps that bot's tools, so `task` is no way around them. */
  private async delegate(parent: Agent, thread: string, prompt: string, name?: string): Promise<string> {
    if (parent.depth >= limits.agentDepth)
      throw new Error(`Work can be passed on only ${limits.agentDepth} levels deep. Do this yourself.`);
    if (++this.delegations > limits.agentsPerTurn)
      throw new Error(`This turn has used its ${limits.agentsPerTurn} sub-agents. Do this yourself.`);
    const bot = name === undefined ? parent.bot : await this.named(name);
    const agent = this.agent({ thread, bot: bot?.name }, parent.depth + 1, bot);
    await recordEnvironment(agent.run);
    agent.run.record({ type: 'user', text: prompt });
    const { status, text, message } = await runLoop(agent);
    if (status === 'done') return text || 'It finished without a reply.';
    const last = threadEvents(agent.run.events, thread).findLast(
      (event) => event.type === 'reply' && event.text.trim(),
    );
    throw new Error(`It did not finish. ${message}${last?.type === 'reply' ? `\nIts last words: ${last.text}` : ''}`);
  }
}
