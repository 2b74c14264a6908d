import {
  applyEdits,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { UsageError } from '../../shared/errors.ts';

export type Patch = Record<string, unknown>;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const deepest = 64;

/** Parsing and merging both recurse. */
function refuseDeep(text: string, file: string): void {
  const enter = (_offset: number, _length: number, line: number, _column: number, path: () => unknown[]) => {
    if (path().length >= deepest) throw new UsageError(`${file}, line ${line + 1}: nested more than ${deepest} deep`);
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter });
}

const unreadMark = '\0unread:';

/** Stands for the text of a file that is there but was not read. It does not parse, so the file counts as broken. */
export const unreadText = (cause: string) => unreadMark + cause;
export const isUnread = (text: string) => text.startsWith(unreadMark);

/** Parses a settings file, which may have comments and trailing commas. An error names the line. */
export function parseJsonc(text: string, file: string): Record<string, unknown> {
  if (isUnread(text)) throw new UsageError(`${file} ${text.slice(unreadMark.length)}`);
  const errors: ParseError[] = [];
  refuseDeep(text, file);
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    const cause = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UsageError(`${file}, line ${line}: ${cause}`);
  }
  if (!isRecord(value)) throw new UsageError(`${file}, line 1: expected an object in braces`);
  return value;
}

export interface JsonEntry {
  key: string;
  value: unknown;
  /** Present if the value is an object. */
  entries?: JsonEntry[];
}

/** The entries of a settings file in their order. Unlike an object, they keep both of a key that is written twice. */
export function entriesOf(text: string, file: string): JsonEntry[] {
  parseJsonc(text, file);
  const entries = (object: Node | undefined): JsonEntry[] | undefined =>
    object?.type === 'object'
      ? object.children?.map(({ children: [key, value] = [] }) => ({
          key: key?.value,
          value: value && getNodeValue(value),
          entries: entries(value),
        }))
      : undefined;
  return entries(parseTree(text, [], { allowTrailingComma: true })) ?? [];
}

/** The first key that is written twice in one object. */
export function repeatedKey(entries: JsonEntry[] = []): string | undefined {
  const seen = new Set<string>();
  for (const { key, entries: inner } of entries) {
    const repeated = seen.has(key) ? key : repeatedKey(inner);
    if (repeated !== undefined) return repeated;
    seen.add(key);
  }
  return undefined;
}

/** Each value of a nested object with the keys that lead to it. An array is one value. */
export function leaves(patch: Patch, above: string[] = []): [string[], unknown][] {
  return Object.entries(patch).flatMap(([key, value]): [string[], unknown][] =>
    isRecord(value) && Object.keys(value).length > 0 ? leaves(value, [...above, key]) : [[[...above, key], value]],
  );
}

/** Objects merge, other values replace, and `null` removes a key. */
export function merge(base: Patch, patch: Patch): Patch {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    const old = merged.get(key);
    if (value === null) merged.delete(key);
    else if (isRecord(value)) merged.set(key, merge(isRecord(old) ? old : {}, value));
    else if (value !== undefined) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

/** `merge` on the text of a file, leaving its comments and layout alone. */
export function patchJsonc(text: string, patch: Patch, file: string): string {
  const repeated = repeatedKey(entriesOf(text, file));
  if (repeated !== undefined)
    throw new UsageError(`${file} has "${repeated}" twice. Join the two there, then try again.`);
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  let patched = text.trim() ? text : '{}\n';
  const apply = (current: Patch, changes: Patch, above: string[]) => {
    for (const [key, value] of Object.entries(changes)) {
      const old = current[key];
      if (isRecord(value) && isRecord(old)) apply(old, value, [...above, key]);
      else if (value !== undefined && (value !== null || old !== undefined)) {
        const next = isRecord(value) ? merge({}, value) : (value ?? undefined);
        patched = applyEdits(patched, modify(patched, [...above, key], next, { formattingOptions }));
      }
    }
  };
  apply(parseJsonc(text, file), patch, []);
  return patched;
}
