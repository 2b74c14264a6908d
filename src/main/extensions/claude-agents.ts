import { workModes } from '../../shared/modes.ts';
import { type Bot, botName } from '../../shared/protocol/bots.ts';
import type { Policy } from '../../shared/protocol/permissions.ts';
import { keyOf } from '../policy/rule-syntax.ts';
import { aliases } from '../tools/aliases.ts';
import { type AgentsFolder, markdownIn } from './agents-folder.ts';
import { listField, type MarkdownFile, readMarkdown, textField } from './markdown.ts';

/** What stands for Claude Code's whole set of tools, which an agent has unless it lists its own. */
const usualTools = ['files', 'edit', 'search', 'shell', 'web', 'skills', 'mcp', 'plugins', 'todo_write'];

/** A tool of Claude Code that does the work of several of ours, or of one that a rule would name otherwise. */
const severalTools = new Map(
  Object.entries({
    Read: ['files'],
    Edit: ['edit_file', 'apply_patch'],
    MultiEdit: ['edit_file', 'apply_patch'],
    NotebookEdit: [],
    Write: ['write_file', 'delete_file'],
    Bash: ['shell'],
  }),
);

function toolsOf(document: MarkdownFile): Bot['tools'] {
  const tools: Bot['tools'] = {};
  function set(key: string, otherwise: Policy) {
    for (const entry of listField(document, key, /[\s,]/)) {
      const [name = '', pattern] = entry.split('(');
      // A bot has no patterns, so `Bash(git *)` leaves each command to the user.
      const policy = pattern ? 'ask' : otherwise;
      for (const tool of name === '*' ? usualTools : (severalTools.get(name) ?? [keyOf(name, aliases)])) {
        if (key === 'tools' || !pattern || tools[tool]) give(tool, policy);
      }
    }
  }
  function give(tool: string, policy: Policy) {
    tools[tool] = Object.fromEntries(workModes.map((mode) => [mode, policy]));
  }
  if (listField(document, 'tools').length === 0) for (const tool of usualTools) give(tool, 'allow');
  set('tools', 'allow');
  set('disallowedTools', 'deny');
  // Its own hooks do not run here, so the user judges the calls that they were meant to guard.
  if (JSON.stringify(document.fields).includes('PreToolUse')) {
    for (const [tool, { build }] of Object.entries(tools)) if (build === 'allow') give(tool, 'ask');
  }
  if (textField(document, 'permissionMode') === 'plan') {
    for (const tool of ['edit', 'edit_file', 'apply_patch', 'write_file', 'delete_file', 'shell']) give(tool, 'deny');
  }
  return tools;
}

/** The files in `.claude/agents` as bots. They use the session's model, since theirs names one of a single vendor. */
export async function readClaudeAgents(
  agentsFolder: AgentsFolder,
  problems: string[],
): Promise<(Bot & { file: string })[]> {
  const bots: (Bot & { file: string })[] = [];
  for (const names of agentsFolder.claude ? await markdownIn(agentsFolder, 'agents') : []) {
    const document = await readMarkdown(agentsFolder, ['agents', ...names].join('/'), problems);
    // One with no front matter to speak of is documentation.
    if (!document || !(document.fields.name || document.fields.description)) continue;
    const given = textField(document, 'name') || (names.at(-1) ?? '').slice(0, -3);
    const { data: name, error } = botName.safeParse(given.replaceAll(' ', '-'));
    if (name === undefined) problems.push(`${document.file}: ${error?.issues[0]?.message}`);
    else {
      bots.push({
        name,
        file: document.file,
        description: textField(document, 'description'),
        instructions: document.body,
        tools: toolsOf(document),
        source: agentsFolder.personal ? 'user' : 'project',
      });
    }
  }
  return bots;
}

const descriptionCharacters = 400;

export function agentsPrompt(bots: Bot[]): string {
  if (bots.length === 0) return '';
  const lines = bots.map(({ name, description }) => `- ${name}: ${description.slice(0, descriptionCharacters)}`);
  return ['Pass a task that matches one of these bots to it with hand_off, from the group agent.', ...lines].join('\n');
}
