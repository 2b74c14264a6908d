import type { z } from 'zod';
import { count } from '../../shared/format.ts';
import { isRecord } from './jsonc.ts';

export type Issue = z.core.$ZodIssue;

const kinds: Record<string, string> = {
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  record: 'an object in braces',
  object: 'an object in braces',
};

const quoted = (value: unknown) => (JSON.stringify(value) ?? String(value)).replace(/(?<=^.{40}).+/s, '…');

/** The end of a sentence that starts with the value's name. A schema's own message is a whole sentence, and is kept. */
function plainMessage(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing';
      return `must be ${kinds[issue.expected] ?? `a ${issue.expected}`}, not ${quoted(issue.input)}`;
    case 'invalid_value':
      return `cannot be ${quoted(issue.input)}; choose from ${issue.values.join(', ')}`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'cannot be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big': {
      const unit = { string: 'character', array: 'item' }[String(issue.origin)];
      return unit ? `can hold at most ${count(Number(issue.maximum), unit)}` : `must be at most ${issue.maximum}`;
    }
    case 'unrecognized_keys':
      return `has no ${issue.keys.map(quoted).join(', ')}`;
    case 'invalid_format':
      return issue.format === 'url' ? 'must start with http:// or https://' : `cannot be ${quoted(issue.input)}`;
    case 'invalid_key':
      return `is not a valid name. ${issue.issues[0]?.message}`;
    default:
      return `cannot be ${quoted(issue.input)}`;
  }
}

/** `safeParse`, with issues that `describeIssue` can put in plain words. */
export function check<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  return schema.safeParse(value, { error: plainMessage, reportInput: true });
}

const keysOf = ({ path }: Issue) => path.filter((part) => typeof part === 'string');

/** For the author of a file or a program, who knows the value by its key. */
export function describeIssue(issue: Issue): string {
  const key = keysOf(issue).join('.');
  if (issue.code === 'invalid_value')
    return `${quoted(issue.input)} is not a value of ${key}; choose from ${issue.values.join(', ')}`;
  if (/^[a-z]/.test(issue.message)) return `${key || 'It'} ${issue.message}`;
  return key ? `${key}: ${issue.message}` : issue.message;
}

const fieldLabels: Record<string, string> = {
  contextWindow: 'Context size',
  maxOutputTokens: 'Longest reply',
  maxSteps: 'Steps in a turn',
  maxCost: 'Spending cap',
  baseUrl: 'Server address',
  url: 'Address',
};

/** For someone who typed the value into a form. */
export function describeForForm(issue: Issue): string {
  if (!/^[a-z]/.test(issue.message)) return issue.message;
  const key = keysOf(issue).at(-1) ?? 'the value';
  const words = key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return `${fieldLabels[key] ?? words.charAt(0).toUpperCase() + words.slice(1)} ${issue.message}.`;
}

/** What a value of the wrong type can only have meant, such as 12 for "12". */
function intended(issue: Issue): unknown {
  if (issue.code !== 'invalid_type' || typeof issue.input === 'object' || issue.input === undefined) return undefined;
  const text = String(issue.input).trim();
  if (issue.expected === 'number') return /^-?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : undefined;
  if (issue.expected === 'string') return text;
  // A program's arguments are not separated by commas.
  if (issue.expected === 'array' && issue.path.at(-1) !== 'args')
    return /^[\w-]+(\s*,\s*[\w-]+)*$/.test(text) ? text.split(/\s*,\s*/) : undefined;
  if (issue.expected !== 'boolean') return undefined;
  return /^(true|yes|on|1)$/i.test(text) || (/^(false|no|off|0)$/i.test(text) ? false : undefined);
}

function replaced(value: unknown, [first, ...rest]: PropertyKey[], next: unknown): unknown {
  if (first === undefined) return next;
  if (Array.isArray(value)) return value.with(Number(first), replaced(value[Number(first)], rest, next));
  return isRecord(value) ? { ...value, [first]: replaced(value[String(first)], rest, next) } : value;
}

/** Checks settings as people type them. `value` has each mistyped value as it was meant, and `issues` are the rest. */
export function checkLeniently<Value>(schema: z.ZodType, typed: Value): { value: Value; issues: Issue[] } {
  const issues = check(schema, typed).error?.issues ?? [];
  const repairable = issues.filter((issue) => issue.path.length > 0 && intended(issue) !== undefined);
  if (repairable.length === 0) return { value: typed, issues };
  const value = repairable.reduce((old, issue) => replaced(old, issue.path, intended(issue)) as Value, typed);
  return { value, issues: check(schema, value).error?.issues ?? [] };
}
