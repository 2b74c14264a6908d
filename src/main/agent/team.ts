import { randomUUID } from 'node:crypto';
import { UsageError } from '../../shared/errors.ts';
import { type Speaker, withoutRewound } from '../../shared/events.ts';
import { limits } from '../../shared/limits.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Audience } from '../../shared/session.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { KnownFiles } from '../checkout/files/edit/known-files.ts';
import { filesOf } from '../checkout/files/files.ts';
import type { Config } from '../config/config.ts';
import { authorize } from '../pipeline/authorize.ts';
import { stopHooks } from '../pipeline/hooks/turn-hooks.ts';
import { hostAuthorizer } from '../pipeline/hosts.ts';
import { readyMasker } from '../pipeline/masking.ts';
import { runCall } from '../pipeline/pipeline.ts';
import type { Call, Run } from '../pipeline/run.ts';
import { decide } from '../policy/decide.ts';
import { outsideReadRequirement } from '../policy/outside.ts';
import { readDenialsOf } from '../policy/read-denials.ts';
import type { RuleSet } from '../policy/rules.ts';
import { contentKeys, isSearchable, restrictsAny } from '../policy/verdict.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Agent, AgentSession } from './agent.ts';
import { threadEvents } from './context/conversation.ts';
import { recordEnvironment } from './context/environment.ts';
import { runLoop } from './loop.ts';
import { Toolbox } from './toolbox.ts';

async function findBot(name: string, config: Config) {
  const { loadBots } = await import('../extensions/bots.ts');
  const { bots, withheld } = await loadBots(config);
  const why = withheld.get(name.toLowerCase());
  // The assistant has more rights than the bot that was meant, so it must not answer instead.
  if (why) throw new UsageError(`@${name} cannot be used. ${why}`);
  return { bots, bot: bots.find((each) => each.name === name.toLowerCase()) };
}

/** The bot whose `@name` a message begins with. A name that is neither a bot nor a file is refused. */
export async function addressee(message: string, checkout: Checkout): Promise<Bot | undefined> {
  const name = /^\s*@([\w-]+)(?=[.!?;]*(?:$|\s)|[,:])/.exec(message)?.[1];
  if (!name) return undefined;
  const { bot, bots } = await findBot(name, checkout.config);
  if (
    bot ||
    (
      await filesOf(checkout)
        .resolve(name)
        .catch(() => undefined)
    )?.stat
  )
    return bot;
  const team = bots.map((each) => `@${each.name}`).join(', ');
  throw new UsageError(
    `There is no bot or file @${name}. The bots are ${team}. To send it as text, put a word before it.`,
  );
}

/** Makes the agents of one turn, and keeps their number and depth within bounds. */
export class Team {
  private delegations = 0;

  constructor(
    private readonly session: AgentSession,
    private readonly turn: Run,
    private readonly audience: Audience,
  ) {}

  /** The agent of the main conversation: the bot that was addressed, or else the assistant. */
  lead(bot?: Bot): Agent {
    return this.agent({ bot: bot?.name }, 0, bot);
  }

  private agent(speaker: Speaker, depth: number, bot?: Bot): Agent {
    const { session, audience, turn } = this;
    const run = session.run(turn.turn, turn.signal, speaker, bot?.model);
    const toolbox = new Toolbox(run, session.addedTools, audience, bot);
    // What a snippet reads through nested calls counts as read by the agent that wrote it.
    const threads = new Set([speaker.thread]);
    const agent: Agent = {
      ...{ run, session, audience, bot, depth, toolbox },
      approve: audience.approvals ? session.cards.approve : undefined,
      findTool: (name) => toolbox.find(name),
      known: () => new KnownFiles(withoutRewound(run.events).filter(({ thread }) => threads.has(thread))),
      toolContext: (call) => this.toolContext(agent, call, threads),
    };
    return agent;
  }

  private toolContext(agent: Agent, call: Call, threads: Set<string | undefined>): ToolContext {
    const { session, audience } = this;
    const { run, id } = call;
    let rules: RuleSet | undefined;
    return {
      checkout: run.checkout,
      settings: run.settings,
      session: run.session,
      signal: run.signal,
      events: run.events,
      known: agent.known,
      searchable: (path) => {
        rules ??= run.permissions.rules();
        return isSearchable(path, call, rules, run.settings.mode);
      },
      limitsReading: () => restrictsAny(contentKeys, run.permissions.rules(), run.settings.mode),
      readDenials: () => readDenialsOf(run.permissions.rules(), run.settings.mode, run.checkout),
      masker: () => readyMasker(run),
      tools: agent.toolbox,
      output: (text) => session.print(id, text),
      propose: async (proposal) => void (await authorize(proposal, call)),
      authorizeHost: hostAuthorizer(call),
      deniesOutside: (path) =>
        decide(outsideReadRequirement(path), run.permissions.rules(), run.settings.mode).policy === 'deny',
      async ask(question, choices) {
        if (!run.settings.clarify || audience.questions === 'none') return 'nobody';
        if (audience.questions === 'defer') return 'deferred';
        const answer = await session.cards.ask({ ...run.speaker, call: id, question, choices }, run.signal);
        return answer?.trim() ? { answer } : 'skipped';
      },
      askModel: (system, prompt) => run.askModel(system, prompt),
      spent: (usage) => void run.record({ type: 'spent', usage }),
      callTool(name, args) {
        threads.add(id);
        const nested = session.run(run.turn, run.signal, { ...run.speaker, thread: id }, agent.bot?.model);
        return runCall({ id: randomUUID(), name, arguments: JSON.stringify(args ?? {}) }, { ...agent, run: nested });
      },
      runAgent: (prompt, bot) => this.delegate(agent, id, prompt, bot),
    };
  }

  private async named(name: string): Promise<Bot> {
    const { bot, bots } = await findBot(name.trim().replace(/^@/, ''), this.turn.checkout.config);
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
    const { status, text, message } = await runLoop(agent, { shouldContinue: stopHooks(agent) });
    if (status === 'done') return text || 'It finished without a reply.';
    const last = threadEvents(agent.run.events, thread).findLast(
      (event) => event.type === 'reply' && event.text.trim(),
    );
    throw new Error(`It did not finish. ${message}${last?.type === 'reply' ? `\nIts last words: ${last.text}` : ''}`);
  }
}
