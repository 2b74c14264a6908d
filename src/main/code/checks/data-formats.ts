import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { isRecord } from '../../config/jsonc.ts';
import type { DataFormat } from './parsers.ts';

export interface SyntaxProblem {
  line: number;
  /** 0 when it is not known. */
  column: number;
  message: string;
}

function at(text: string, offset: number, message: string): SyntaxProblem {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, message };
}

function json(text: string, relaxed: boolean): SyntaxProblem | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: !relaxed, allowTrailingComma: relaxed, allowEmptyContent: relaxed });
  const [first] = errors;
  if (!first) return undefined;
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  return at(text, first.offset, cause.toLowerCase().replace('invalid comment token', 'JSON allows no comments'));
}

function jsonLines(text: string): SyntaxProblem | undefined {
  for (const [index, line] of text.split('\n').entries()) {
    const problem = line.trim() && json(line, false);
    if (problem) return { ...problem, line: index + 1 };
  }
}

function notebook(text: string): SyntaxProblem | undefined {
  const problem = json(text, false);
  const value: unknown = problem ?? JSON.parse(text);
  if (problem || (isRecord(value) && Array.isArray(value.cells ?? value.worksheets))) return problem;
  return at(text, 0, 'a notebook needs a list of "cells"');
}

async function yaml(text: string): Promise<SyntaxProblem | undefined> {
  const { parseAllDocuments } = await import('yaml');
  const documents = parseAllDocuments(text, {
    prettyErrors: false,
    // The merge key `<<` may come more than once.
    uniqueKeys: (one, other) => 'value' in one && 'value' in other && one.value === other.value && one.value !== '<<',
  });
  // A tag such as CloudFormation's `!Ref` means something to the program that reads the file.
  const error = documents.flatMap(({ errors }) => errors).find(({ code }) => code !== 'TAG_RESOLVE_FAILED');
  return error && at(text, error.pos[0], error.message);
}

async function toml(text: string): Promise<SyntaxProblem | undefined> {
  const { parse, TomlError } = await import('smol-toml');
  try {
    parse(text, { integersAsBigInt: true });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const message = error.message.replace(/^Invalid TOML document: |\n.*/gs, '');
    return { line: error.line, column: error.column, message };
  }
}

async function xml(text: string): Promise<SyntaxProblem | undefined> {
  const { parseXml, XmlError } = await import('@rgrove/parse-xml');
  try {
    // A DTD, which is not read, may define more entities.
    parseXml(text, { ignoreUndefinedEntities: text.includes('<!DOCTYPE') });
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    return { line: error.line, column: error.column, message: error.message.replace(/ \(line \d+.*/s, '') };
  }
}

const checks = {
  json: (text: string) => json(text, false),
  jsonc: (text: string) => json(text, true),
  jsonLines,
  notebook,
  yaml,
  toml,
  xml,
} satisfies Record<DataFormat, unknown>;

/** Helm, Jinja, Cookiecutter and ERB. GitHub's `${{ }}` is ordinary YAML. */
const templateTag = /(?<!\$)\{\{[^\n]{0,300}?\}\}|\{%[^\n]{0,300}?%\}|<%[^\n]{0,300}?%>/g;
const quoted = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/g;

/** Many programs read comments in a .json file, and some keep one value a line in it. */
function dialectOf(format: DataFormat, before: string): DataFormat {
  if (format !== 'json' || !before.trim() || !json(before, false)) return format;
  return !json(before, true) ? 'jsonc' : !jsonLines(before) ? 'jsonLines' : format;
}

/** The first syntax error of a data file. `before` is its text before the edit, which shows the dialect. */
export async function firstProblem(format: DataFormat, text: string, before = '') {
  const check = checks[dialectOf(format, before)];
  const problem = text.trim() || before.trim() ? await check(text) : undefined;
  if (!problem) return undefined;
  const oldProblem = before.trim() ? await check(before) : undefined;
  if (text.replace(quoted, '').search(templateTag) >= 0) {
    // A tag inside a line stands for a value, so it can be replaced. A tag on its own line may produce anything.
    const filled = text.replace(templateTag, 'tag');
    const isSure = before.trim() && !oldProblem && !/^\s*tag\s*$/m.test(filled) && (await check(filled));
    if (!isSure) return 'template';
  }
  const lineOf = (whole: string, { line }: SyntaxProblem) => whole.split('\n')[line - 1];
  const isOld = oldProblem?.message === problem.message && lineOf(before, oldProblem) === lineOf(text, problem);
  return isOld ? { ...problem, message: `${problem.message} (it was there before this edit)` } : problem;
}
