import type { Policy, Rule } from '../../shared/protocol/permissions.ts';
import { builtInKey } from '../../shared/tool-labels.ts';

/** What a rule covers. */
export type Target = Pick<Rule, 'key' | 'pattern'>;

/** Claude Code's tools whose names are not ours in another letter case. `null` is one that Tenon has nothing like. */
const claudeTools = new Map(
  Object.entries({
    bash: 'run_command',
    powershell: 'run_command',
    write: 'write_file',
    multiedit: 'edit',
    notebookedit: 'edit',
    notebookread: 'read',
    ls: 'list_files',
    askuserquestion: 'clarify',
    bashoutput: 'job_output',
    taskoutput: 'job_output',
    killshell: 'job_kill',
    taskstop: 'job_kill',
    slashcommand: null,
    enterplanmode: null,
    exitplanmode: null,
  }),
);

/** The key that a name stands for. One that nothing here knows stays as it is, since a plugin may have such a tool. */
export function keyOf(spelling: string, aliases?: ReadonlyMap<string, string>): string {
  const name = spelling.trim();
  // `mcp__SERVER` is all of that server's tools.
  if (name.startsWith('mcp__')) return /^mcp__(?!.*(?:__|\*))./.test(name) ? `${name}__*` : name;
  // Claude Code's Agent starts a sub-agent. Ours, in lower case, is a group.
  if (name === 'Agent') return 'task';
  return aliases?.get(name) ?? claudeTools.get(name.toLowerCase()) ?? builtInKey(name) ?? name;
}

/** Calls of these have no command, path or host for a pattern to match. */
const withoutPatterns = /^(?:clarify|agent|eval|task|hand_off|todo_write|time_now|tools_\w+|job_\w+|skills?)$/;
const commandKeys = ['run_command', 'shell', 'network', 'unsandboxed'];
const webKeys = ['web', 'web_fetch'];

/** A pattern in the form that is matched, or undefined for one that nothing could ever match. */
export function patternOf(key: string, written: string, policy: Policy): string | undefined {
  const text = written.trim();
  if (text === '*') return written;
  if (!text || withoutPatterns.test(key)) return undefined;
  if (webKeys.includes(key)) {
    const host = text.replace(/^domain:\s*/, '');
    // Only the host is judged, so an address stands for its whole site, which is safe only for a restriction.
    return policy === 'allow' ? host : host.replace(/^[a-z*]+:\/\//i, '').replace(/(:\d+)?(\/.*)?$/, '') || undefined;
  }
  if (!commandKeys.includes(key)) return written;
  // Each command of a line is judged alone, and a pattern is not a regular expression.
  if (/^\^|&&|\|/.test(text.replace(/'[^']*'|"[^"]*"/g, ''))) return undefined;
  // With more words, as in `npm run test:*`, the colon may be part of a name. `restricts` tries both readings.
  return policy === 'allow' && /^\S+:\*$/.test(text) ? `${text.slice(0, -2)} *` : written;
}

function commandTargets(specifier: string, policy: Policy): Target[] | undefined {
  const [, parameter, value = ''] =
    /^(command|description|timeout|run_in_background|dangerouslyDisableSandbox)\s*:\s*(.*)$/s.exec(specifier) ?? [];
  // `timeout:*` and `command:*` are the programs of those names.
  if (parameter && !(value === '*' && /^(command|timeout)$/.test(parameter))) {
    if (policy === 'allow') return undefined;
    if (parameter === 'dangerouslyDisableSandbox') return [{ key: 'unsandboxed' }];
    return parameter === 'command' ? commandTargets(value, policy) : undefined;
  }
  const pattern = patternOf('run_command', policy === 'allow' ? specifier.replace(/:\*$/, ' *') : specifier, policy);
  return pattern === undefined ? undefined : [{ key: 'run_command', pattern }];
}

/** Claude Code's paths follow gitignore: `//` is the top of the file system, and `/` the project. */
function pathTargets(key: 'read' | 'edit', path: string, policy: Policy): Target[] | undefined {
  // An exception to a restriction. Without it the restriction only covers more.
  if (path.startsWith('!')) return [];
  const anyDepth = policy !== 'allow' && /^[^/.~][^/]*\/(\*\*)?$/.test(path);
  const inside = { key, pattern: anyDepth ? `**/${path}` : path };
  const outside = key === 'read' && /^(\/|~)\//.test(path);
  return outside ? [inside, { key: 'outside', pattern: path.replace(/^\/\//, '/') }] : [inside];
}

const pathTools = new Map<string, 'read' | 'edit'>([
  ...['read', 'grep', 'glob', 'list_files'].map((key) => [key, 'read'] as const),
  ...['edit', 'write_file'].map((key) => [key, 'edit'] as const),
]);

/**
 * Reads `Tool` or `Tool(specifier)`, as Claude Code writes a rule, with its tools' names or ours. Undefined if Tenon
 * cannot tell what it covers.
 */
export function targetsOf(entry: string, policy: Policy, aliases?: ReadonlyMap<string, string>): Target[] | undefined {
  const [, name, inBrackets = ''] = /^\s*([\w*-]+)\s*(?:\((.*)\))?\s*$/s.exec(entry) ?? [];
  if (!name) return undefined;
  if (claudeTools.get(name.toLowerCase()) === null) return [];
  const key = keyOf(name, aliases);
  // An allow names one server at most.
  if (policy === 'allow' && key.includes('*') && !/^mcp__[^*]+__/.test(key)) return undefined;
  const specifier = inBrackets.trim().replace(/\\([()])/g, '$1');
  if (!specifier || specifier === '*') return [name === 'NotebookEdit' ? { key, pattern: '*.ipynb' } : { key }];
  if (key === 'run_command') return commandTargets(specifier, policy);
  const pathKey = pathTools.get(key);
  if (pathKey) return pathTargets(pathKey, specifier, policy);
  const byParameter = key.startsWith('mcp__') || (key === 'web_fetch' && /^(?!domain|https?)\w+:/.test(specifier));
  const pattern = byParameter ? undefined : patternOf(key, specifier, policy);
  return pattern === undefined ? undefined : [{ key, pattern }];
}
