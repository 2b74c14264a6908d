import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { FileChange } from '../../checkout/changes/change.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { decode, isBinary } from '../../checkout/files/encoding.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { isRecord } from '../../config/jsonc.ts';
import { expandTilde } from '../../config/paths.ts';
import { pathsOf } from '../../host/paths.ts';
import { analyse } from '../../policy/command/analyse.ts';
import { restricts } from '../../policy/command/patterns.ts';
import { pathMatcher } from '../../policy/requirements.ts';
import { aliases } from '../../tools/aliases.ts';
import type { Outcome, Prepared } from '../../tools/tool.ts';
import { type Hook, matches } from './definitions.ts';

type Fields = Record<string, unknown>;

/** A call as a hook sees it: the name of one of our tools, and its arguments under our names and Claude Code's. */
export interface ToolUse {
  tool: string;
  input: Fields;
  /** The file that it is about, in the project. */
  path?: string;
  deletes?: boolean;
}

const filePath = { path: 'file_path' };

/** Claude Code's names for our tools, and for the arguments that it names otherwise. */
const counterparts = new Map(
  Object.entries<{ names: string[]; fields?: Record<string, string> }>({
    run_command: { names: ['Bash'], fields: { background: 'run_in_background', timeout_seconds: 'timeout' } },
    read_file: { names: ['Read'], fields: filePath },
    edit_file: { names: ['Edit', 'MultiEdit'], fields: filePath },
    write_file: { names: ['Write'], fields: filePath },
    list_files: { names: ['LS'] },
    glob: { names: ['Glob'] },
    grep: { names: ['Grep'] },
    web_fetch: { names: ['WebFetch'] },
    web_search: { names: ['WebSearch'] },
    todo_write: { names: ['TodoWrite'] },
    task: { names: ['Agent', 'Task'] },
    hand_off: { names: ['Agent', 'Task'], fields: { bot: 'subagent_type' } },
    skill: { names: ['Skill'], fields: { name: 'skill' } },
  }),
);

export const hasCounterpart = (tool: string) => counterparts.has(tool);

const fieldsOf = (tool: string) => Object.entries(counterparts.get(tool)?.fields ?? {});

/** `file_path` is absolute and real, so no other spelling of a path gets past a hook. */
export async function toolUseOf(tool: string, args: unknown, checkout: Checkout): Promise<ToolUse> {
  const input = { ...(isRecord(args) && args) };
  for (const [ours, theirs] of fieldsOf(tool)) if (input[ours] !== undefined) input[theirs] = input[ours];
  if (tool === 'run_command' && input.timeout) input.timeout = Number(input.timeout) * 1000;
  if (!hasCounterpart(tool) || typeof input.file_path !== 'string') return { tool, input };
  const { host, root } = checkout;
  const given = expandTilde(input.file_path, () => host.machine.home);
  const { path, absolute } = await filesOf(checkout)
    .resolve(given)
    .catch(() => ({ path: given, absolute: pathsOf(host.machine.platform).resolve(root, given) }));
  return { tool, path, input: { ...input, file_path: absolute } };
}

/** The arguments for a hook's `updatedInput`. Where it holds both names of one, that which the hook changed counts. */
export function argumentsFrom(updated: Fields, { tool, input }: ToolUse): Fields {
  const args = { ...updated };
  for (const [ours, theirs] of fieldsOf(tool).filter(([, theirs]) => theirs in updated)) {
    const value = theirs === 'timeout' ? Number(updated[theirs]) / 1000 : updated[theirs];
    if (updated[theirs] !== input[theirs] || !(ours in updated)) args[ours] = value;
    delete args[theirs];
  }
  return args;
}

function asEdit({ path, before, after }: FileChange, { host, root }: Checkout): ToolUse {
  const textOf = (bytes: Buffer | null) => (bytes && !isBinary(bytes) ? decode(bytes) : '');
  const file = { path, file_path: pathsOf(host.machine.platform).join(root, path) };
  if (!before) return { tool: 'write_file', path, input: { ...file, content: textOf(after) } };
  const [old, next] = [splitLines(textOf(before)), splitLines(textOf(after))];
  const edits = lineEdits(old, next);
  const strings = {
    old_string: old.slice(edits[0]?.from ?? 0, edits.at(-1)?.to ?? 0).join(''),
    new_string: next.slice(edits[0]?.start ?? 0, edits.at(-1)?.end ?? 0).join(''),
  };
  return { tool: 'edit_file', path, input: { ...file, ...strings }, deletes: !after };
}

/** What a patch, a rename, a test run or a git tool would do, as the edits or the command that hooks are written for. */
export function equivalentsOf(prepared: Prepared, checkout: Checkout): ToolUse[] {
  if ('changes' in prepared) return prepared.changes.map((change) => asEdit(change, checkout));
  const { proposal } = prepared;
  return proposal.kind === 'command' ? [{ tool: 'run_command', input: { command: proposal.line } }] : [];
}

/** The `tool_name` for a hook: Claude Code's, unless the matcher has only ours. Undefined if it does not match. */
export function matchedName(hook: Pick<Hook, 'matcher'>, tool: string): string | undefined {
  const theirs = counterparts.get(tool)?.names ?? [];
  if (theirs.some((name) => matches(hook, name))) return theirs[0];
  const ours = [tool, ...[...aliases].flatMap(([alias, name]) => (name === tool ? alias : []))];
  return ours.some((name) => matches(hook, name)) ? tool : undefined;
}

/** A hook's `if`, such as `Bash(git *)` or `Edit(*.ts)`. In doubt the hook runs. */
export async function meetsCondition(hook: Hook, { tool, input, path }: ToolUse): Promise<boolean> {
  const [, name, pattern] = /^\s*([\w-]+)\s*(?:\((.*)\))?\s*$/s.exec(hook.if ?? '') ?? [];
  if (!name) return true;
  if (!matchedName({ matcher: name === 'Edit' ? 'Edit|Write' : name }, tool)) return false;
  if (!pattern) return true;
  if (tool !== 'run_command') return !path || /^(\/|~)\//.test(pattern) || Boolean(pathMatcher(path)(pattern, 'deny'));
  const { parts, understood } = await analyse(String(input.command));
  return !understood || parts.some((part) => restricts(pattern, part));
}

export function responseOf({ input }: ToolUse, { text, view }: Outcome): Fields {
  if (view?.kind === 'command') return { text, stdout: view.output, stderr: '', interrupted: false };
  return { text, success: true, filePath: input.file_path };
}

/** A hook's `updatedToolOutput` as the text of a result. */
export function textOfOutput(output: unknown): string {
  if (typeof output === 'string') return output;
  if (!isRecord(output)) return JSON.stringify(output);
  if (typeof output.stdout === 'string') return [output.stdout, output.stderr].filter(Boolean).join('\n');
  return typeof output.text === 'string' ? output.text : JSON.stringify(output);
}
