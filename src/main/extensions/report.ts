import { type ExtensionsStatus, type McpServerStatus, mcpStateNames } from '../../shared/extensions.ts';
import { count } from '../../shared/format.ts';

/** Keeps a name or a message from being read as Markdown. */
export const plain = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>~]/g, '\\$&');

export function serverState({ state, problem, tools }: McpServerStatus): string {
  const detail = state === 'connected' ? count(tools.length, 'tool') : problem;
  return detail ? `${mcpStateNames[state]}: ${detail}` : mcpStateNames[state];
}

export function serverLines(servers: McpServerStatus[]): string[] {
  return servers.map((server) => `- MCP server **${plain(server.name)}**. ${plain(serverState(server))}`);
}

/** What `/reload` answers. */
export function reloadReport({ servers, plugins, skills, commands, problems }: ExtensionsStatus): string {
  const loaded = plugins.filter(({ state }) => state === 'loaded');
  const totals = `${count(loaded.length, 'plugin')}, ${count(skills.length, 'skill')} and ${count(commands.length, 'command')}`;
  const lines = [
    ...plugins.map(({ name, state, adds, problem = 'The project is not trusted.' }) => {
      const detail = state === 'loaded' ? `adds ${adds || 'nothing'}.` : `is skipped. ${plain(problem)}`;
      return `- Plugin **${plain(name)}** ${detail}`;
    }),
    ...serverLines(servers),
    ...problems.map((problem) => `- ${plain(problem)}`),
  ];
  return `Loaded ${totals}.\n\n${lines.join('\n')}`.trim();
}
