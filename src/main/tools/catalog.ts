import { aliases } from './aliases.ts';
import type { Tool, ToolGroup } from './tool.ts';

const from = (load: () => Promise<{ tools: Tool[] }>) => async () => (await load()).tools;

/** The everyday groups come first. A `summary` names what `tools_load` adds, and is empty if that is nothing. */
export const builtInGroups: ToolGroup[] = [
  { name: 'files', everyday: true, summary: '', tools: from(() => import('./files/index.ts')) },
  { name: 'edit', everyday: true, summary: '', tools: from(() => import('./edit/index.ts')) },
  {
    name: 'search',
    everyday: true,
    summary: 'ranked and structural code search',
    tools: from(() => import('./search/index.ts')),
  },
  { name: 'shell', everyday: true, summary: 'background jobs', tools: from(() => import('./shell/index.ts')) },
  { name: 'clarify', everyday: true, summary: '', tools: from(() => import('./clarify.ts')) },
  {
    name: 'agent',
    everyday: true,
    summary: 'bots, the time, tool lists',
    tools: from(() => import('./agents/index.ts')),
  },
  { name: 'lsp', summary: 'definitions, references, rename, diagnostics', tools: from(() => import('./lsp/index.ts')) },
  { name: 'checks', summary: 'run tests, linters, security scans', tools: from(() => import('./checks/index.ts')) },
  { name: 'git', summary: 'status, diff, commit, branches', tools: from(() => import('./git/index.ts')) },
  { name: 'web', summary: 'search and fetch', tools: from(() => import('./web/index.ts')) },
  { name: 'browser', summary: 'open, click and see a page', tools: from(() => import('./browser/index.ts')) },
  { name: 'eval', summary: 'run JavaScript that calls tools', tools: from(() => import('./eval/index.ts')) },
];

export async function builtInNames(): Promise<string[]> {
  const tools = await Promise.all(builtInGroups.map((group) => group.tools()));
  return tools.flat().map(({ name }) => name);
}

export async function refuseBuiltInNames(names: string[]): Promise<void> {
  if (names.length === 0) return;
  const builtIn = await builtInNames();
  const taken = names.find((name) => aliases.has(name) || builtIn.includes(name));
  if (taken) throw new Error(`The name ${taken} belongs to a built-in tool.`);
}
