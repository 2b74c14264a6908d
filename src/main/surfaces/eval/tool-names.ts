import { UsageError } from '../../../shared/errors.ts';
import { toolGroups } from '../../../shared/modes.ts';
import { aliases } from '../../tools/aliases.ts';
import { builtInGroups, builtInNames } from '../../tools/catalog.ts';
import type { EvalCase } from './suite.ts';

const realNames = new Map([...aliases].map(([alias, name]) => [alias.toLowerCase(), name]));
const isGroup = (name: string) => toolGroups.some((group) => group === name);

/** The name under which a suite's word is counted. `search` is an alias too, but in a suite it means the group. */
export function countedName(word: string): string {
  const name = word.toLowerCase();
  return isGroup(name) ? name : (realNames.get(name) ?? name);
}

async function groupOf(tool: string): Promise<string> {
  for (const { name, tools } of builtInGroups) if ((await tools()).some((each) => each.name === tool)) return name;
  if (tool.startsWith('mcp__')) return 'mcp';
  return tool === 'skill' ? 'skills' : 'plugins';
}

/** The called tools that a name of a suite stands for: that tool, or those of that group. */
export async function callsOf(name: string, called: string[]): Promise<string[]> {
  const tools = [...new Set(called.map((tool) => realNames.get(tool.toLowerCase()) ?? tool.toLowerCase()))];
  const groups = await Promise.all(tools.map(groupOf));
  return tools.filter((tool, index) => tool === name || groups[index] === name);
}

/** A misspelled forbidden tool would always pass. `toolsOf` gives all the tools of a row, with its extensions' too. */
export async function refuseUnknownTools(cases: EvalCase[], toolsOf: (row: EvalCase) => Promise<string[]>) {
  const builtIn = await builtInNames();
  const byFixture = new Map<string | undefined, string[]>();
  for (const row of cases) {
    for (const name of [...row.expected, ...row.forbidden]) {
      if (builtIn.includes(name) || isGroup(name)) continue;
      if (!byFixture.has(row.fixture)) byFixture.set(row.fixture, await toolsOf(row));
      if (byFixture.get(row.fixture)?.some((tool) => tool.toLowerCase() === name)) continue;
      throw new UsageError(
        `The row ${row.id} names ${name}, which is no group and no tool of Tenon, a plugin or a connected MCP server.`,
      );
    }
  }
}
