import type { WorkMode } from '../../shared/modes.ts';
import type { Verdict } from '../../shared/proposal.ts';
import type { Bot } from '../../shared/protocol/bots.ts';
import type { Policy } from '../../shared/protocol/permissions.ts';

interface Use {
  tool: string;
  group: string;
}

/** A bot has only the tools that it lists. A tool's own entry beats its MCP server's, and that its group's. */
export function botPolicy(bot: Bot | undefined, { tool, group }: Use, mode: WorkMode): Policy {
  if (!bot) return 'allow';
  const entry = (key: string) => (Object.hasOwn(bot.tools, key) ? bot.tools[key]?.[mode] : undefined);
  return entry(tool) ?? entry(tool.replace(/^(mcp__.+?__).*/, '$1*')) ?? entry(group) ?? 'deny';
}

/** A bot's rules can tighten the session's verdict and never loosen it. */
export function withBotRules(verdict: Verdict, bot: Bot | undefined, use: Use, mode: WorkMode): Verdict {
  const policy = botPolicy(bot, use, mode);
  if (!bot || policy === 'allow' || verdict.policy === 'deny') return verdict;
  if (policy === 'deny') return { policy, reason: `@${bot.name} does not have ${use.tool} in ${mode} mode.` };
  return {
    policy,
    reason: `@${bot.name} must ask before it uses ${use.tool}.`,
    remedy: `set it to allow in the file of @${bot.name}`,
  };
}
