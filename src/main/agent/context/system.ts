import { readFileSync } from 'node:fs';
import { packagePath } from '../../config/paths.ts';
import type { Agent } from '../agent.ts';
import { environmentIn } from './conversation.ts';

type PromptName =
  'assistant' | 'research' | 'summary' | 'fix' | 'explain-fix' | 'init' | 'plan' | 'assess' | 'commit' | 'review';

const texts = new Map<PromptName, string>();

export function prompt(name: PromptName): string {
  const text = texts.get(name) ?? readFileSync(packagePath('resources', 'prompts', `${name}.md`), 'utf8').trim();
  texts.set(name, text);
  return text;
}

/** It holds nothing that changes by itself, so each request can extend the last. */
export function systemPromptOf({ run, bot, depth, toolbox }: Agent, instructions: string[]): () => string {
  const environment = environmentIn(run, 'system');
  return () => {
    const { mode } = run.settings;
    const groups = toolbox.loadableGroups().map(({ name, summary }) => `${name} (${summary})`);
    return [
      prompt(depth > 0 && !bot ? 'research' : 'assistant'),
      // How the turn should end is the business of the main conversation. Those below it have their own jobs.
      mode !== 'build' && (depth > 0 ? `Nothing can be changed in ${mode} mode.` : prompt(mode)),
      groups.length > 0 && `More tools come with tools_load: ${groups.join('; ')}.`,
      toolbox.hasSkills() && run.extensions.prompt(),
      bot && `You are @${bot.name}, a bot on this project's team.\n${bot.instructions}`,
      ...instructions,
      environment,
    ]
      .filter(Boolean)
      .join('\n\n');
  };
}
