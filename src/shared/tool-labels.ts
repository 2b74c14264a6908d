import type { ToolGroupName } from './modes.ts';
import type { ResultView } from './views.ts';

export const groupLabels: Record<ToolGroupName, string> = {
  files: 'Reading files',
  edit: 'Changing files',
  search: 'Searching',
  shell: 'Commands',
  lsp: 'Language servers',
  checks: 'Checks',
  git: 'Git',
  web: 'The web',
  browser: 'The browser',
  clarify: 'Questions',
  agent: 'Planning and bots',
  eval: 'Scripts',
  mcp: 'MCP servers',
  plugins: 'Plugins',
  skills: 'Skills',
};

/** Every built-in tool, by name. */
export const toolLabels = {
  read_file: 'Read a file',
  list_files: 'List files',
  edit_file: 'Edit a file',
  write_file: 'Write a file',
  apply_patch: 'Apply a patch',
  delete_file: 'Delete a file',
  grep: 'Search for text',
  glob: 'Find files by name',
  ast_grep_search: 'Search by syntax',
  code_search: 'Search by topic',
  code_ask: 'Answer a question about the code',
  run_command: 'Run a command',
  job_output: 'Read a job’s output',
  job_kill: 'Stop a job',
  lsp_symbols: 'List symbols',
  lsp_definition: 'Find a definition',
  lsp_references: 'Find references',
  lsp_hover: 'Look up a type',
  lsp_calls: 'Find callers',
  lsp_rename: 'Rename a symbol',
  lsp_diagnostics: 'List errors',
  test_run: 'Run the tests',
  lint_run: 'Run the linter',
  sast_run: 'Run a security scan',
  verify: 'Verify a file',
  git_status: 'Show the git status',
  git_diff: 'Show a git diff',
  git_log: 'Show the git log',
  git_init: 'Create a repository',
  git_branch: 'Work with branches',
  git_stage: 'Stage changes',
  git_commit: 'Commit',
  git_merge: 'Merge',
  git_rebase: 'Rebase',
  web_search: 'Search the web',
  web_fetch: 'Fetch a web page',
  page_open: 'Open a page in the browser',
  page_act: 'Click or type on the page',
  page_screenshot: 'Take a screenshot of the page',
  clarify: 'Ask you a question',
  todo_write: 'Update the to-dos',
  task: 'Start a sub-agent',
  hand_off: 'Hand work to a bot',
  time_now: 'Check the time',
  tools_list: 'List its tools',
  tools_describe: 'Look up a tool',
  tools_load: 'Load more tools',
  eval: 'Run a script',
  skill: 'Load a skill',
};

/** The keys of `permissions.json` that are neither a tool nor a group. */
export const reachLabels = {
  read: 'Read or search files',
  hosts: 'Connect to a host',
  network: 'Use the whole network in a command',
  unsandboxed: 'Run a command outside the sandbox',
  protected: 'Touch protected files',
  outside: 'Read outside the project',
};

const labels = new Map(Object.entries({ ...toolLabels, ...groupLabels, ...reachLabels }));

/** A tool, a group or another key of a rule, in the user's words. A plugin's tool keeps the name that it was given. */
export function toolLabel(name: string): string {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  if (server) return tool === '*' ? `Any tool of ${server}` : `Call ${tool} on ${server}`;
  return labels.get(name) ?? name;
}

/** The names of the built-in tools and groups, and the other keys of rules. */
export const builtInKeys = [...labels.keys()];

/** The built-in key that someone means by a name or a label, in any letter case. */
export function builtInKey(typed: string): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const find = (text: (key: string) => string) => builtInKeys.find((key) => plain(text(key)) === plain(typed));
  return labels.has(typed) ? typed : (find((key) => key) ?? find(toolLabel));
}

const toolNames = new RegExp(
  `(?<![\\w/.-])["\`]?(${Object.keys(toolLabels)
    .filter((name) => name.includes('_'))
    .join('|')})["\`]?(?![\\w/-]|\\.\\w)`,
  'g',
);

const withLabels = (text: string) => text.replace(toolNames, (_, name) => `“${toolLabel(name)}”`);

/**
 * One of the engine's messages, for the window. They name tools for the model's sake, and give the command line's
 * flags in brackets.
 */
export function inUserWords(message: string): string {
  return withLabels(message.replace(/ \(--[a-z][^()]*\)/g, ''));
}

/** Tenon adds whole sentences to a result. Lines of code and of output seldom look like one. */
const sentence = /^(?:Error|Loaded): |^(?:\[|[A-Z]).* .*[.:]\]?$/;

/** A result or a note, for the window. Only what Tenon itself says there is reworded, never what it quotes. */
export function resultInUserWords({ text, view }: { text: string; view?: ResultView }): string {
  const output = view?.kind === 'command' ? view.output : '';
  return text.replace(/^.*_.*$/gm, (line) =>
    line.length < 1000 && sentence.test(line) && !output.includes(line) ? withLabels(line) : line,
  );
}
