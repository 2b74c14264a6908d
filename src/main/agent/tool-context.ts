import { randomUUID } from 'node:crypto';
import { type CallIdentity, permit } from '../pipeline/authorize.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Agent } from './agent.ts';

export function toolContext(agent: Agent, call: CallIdentity): ToolContext {
  const { run, session, audience } = agent;
  return {
    checkout: run.checkout,
    settings: run.settings,
    session: run.session,
    signal: run.signal,
    known: agent.known,
    tools: agent.toolbox,
    output: (text) => session.log.publisher.print(call.id, text),
    propose: async (proposal) => void (await permit(proposal, call, agent)),
    async ask(question, choices) {
      if (!run.settings.clarify || audience.questions === 'none') return 'nobody';
      if (audience.questions === 'defer') return 'deferred';
      const answer = await session.cards.ask({ ...run.speaker, call: call.id, question, choices }, run.signal);
      return answer?.trim() ? { answer } : 'skipped';
    },
    askModel: (system, prompt) => run.askModel(system, prompt),
    callTool: (name, args) =>
      agent.nestedCall(call.id, { id: randomUUID(), name, arguments: JSON.stringify(args ?? {}) }),
    runAgent: (prompt, bot) => agent.delegate(call.id, prompt, bot),
  };
}
