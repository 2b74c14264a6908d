import { posix } from 'node:path';
import { count } from '../../../../shared/format.ts';
import { lineEdits, splitLines } from '../../../../shared/line-diff.ts';
import type { Diagnosis, Finding } from '../../../../shared/views.ts';
import type { FileChange } from '../../../checkout/changes/change.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isLinkMode } from '../../../host/files.ts';
import { isSource } from '../../checks/detect.ts';
import { outline } from '../../search/syntax/syntax.ts';
import { notSourceReason, sourceText, withoutRoot } from '../client/convert.ts';
import type { LanguageServer } from '../client/server.ts';
import { filesWith, globOf, wordPattern } from '../names.ts';
import { type ServerGroup, serversOf } from '../servers.ts';
import { languageOf } from '../setup/table.ts';
import { checkFiles, secondsAllowed, serverInTime } from './files.ts';
import {
  type DiagnosticsReport,
  fileList,
  findingLine,
  mergeReports,
  missedNote,
  type TextChange,
  unchecked,
  uncheckedLine,
} from './report.ts';

const listedErrors = 20;
const keptErrors = 200;

export interface Diagnosed {
  /** For the model. Empty when there is nothing to say. */
  text: string;
  /** Absent when no server covers any of the files. */
  diagnosis?: Diagnosis;
  /** The paths that no server checked. */
  uncovered: string[];
}

export async function diagnoseChanges(
  checkout: Checkout,
  changes: FileChange[],
  stage: ChangeStage,
  signal: AbortSignal,
): Promise<Diagnosed> {
  const table = await serversOf(checkout).table();
  const textChanges: TextChange[] = [];
  const gaps: DiagnosticsReport[] = [];
  for (const { path, movedFrom, afterMode, ...sides } of changes) {
    if (languageOf(table, path)?.disabled !== false || isLinkMode(afterMode)) continue;
    const [before, after] = [sides.before, sides.after].map((bytes) => (bytes ? sourceText(bytes) : undefined));
    if (sides.after && after === undefined) gaps.push(unchecked([path], notSourceReason));
    else textChanges.push({ path, before, after, movedFrom });
  }
  const report = mergeReports([await introducedErrors(checkout, textChanges, stage, signal), ...gaps]);
  for (const gap of report.unchecked) gap.reason = withoutRoot(checkout, gap.reason);
  const paths = changes.map(({ path }) => path);
  const uncovered = paths.filter((path) => !report.checked.includes(path));
  if (report.checked.length === 0 && report.unchecked.every(({ noServer }) => noServer)) {
    // Otherwise a passed syntax check would read as the whole check.
    const isCode = report.unchecked.some((gap) => gap.paths.some(isSource));
    return { text: isCode ? 'Types and names were not checked: no language server is available.' : '', uncovered };
  }
  return { text: textOf(report, paths), diagnosis: diagnosisOf(report), uncovered };
}

function diagnosisOf(report: DiagnosticsReport): Diagnosis {
  const { findings, unchecked } = report;
  if (findings.length > 0 || unchecked.length === 0)
    return { state: 'checked', errors: findings.slice(0, keptErrors), missed: missedNote(report) };
  return {
    state: 'unchecked',
    reason: unchecked.map(({ paths, reason }) => `${fileList(paths)}: ${reason}`).join('; '),
  };
}

function textOf(report: DiagnosticsReport, changed: string[]): string {
  const { findings, checked, unchecked } = report;
  const missed = missedNote(report);
  const lines = findings.slice(0, listedErrors).map(findingLine);
  if (findings.length > listedErrors) lines.push(`[${findings.length - listedErrors} more. Use lsp_diagnostics.]`);
  const ordered = checked.toSorted((a, b) => Number(changed.includes(b)) - Number(changed.includes(a)));
  if (findings.length > 0) lines.unshift(`${count(findings.length, 'new error')}:`);
  else if (checked.length > 0)
    lines.push(`${missed ? 'The language server found no' : 'No'} new errors in ${fileList(ordered)}.`);
  if (missed && checked.length > 0) lines.push(missed);
  return [...lines, ...unchecked.map(uncheckedLine)].join('\n');
}

const mostFiles = 40;

/** `proposed` changes are checked in the server's memory. `written` ones are taken as they are on disk now. */
export type ChangeStage = 'proposed' | 'written';

/** The errors that a change causes in its own files and in those that use them. */
async function introducedErrors(
  checkout: Checkout,
  textChanges: TextChange[],
  stage: ChangeStage,
  signal: AbortSignal,
) {
  const groups = await serversOf(checkout).group(textChanges.map(({ path }) => path));
  const reports = groups.map(async (group) => {
    const own = textChanges.filter(({ path }) => group.paths.includes(path));
    try {
      const dependants = dependantsOf(checkout, group, own, signal).catch(() => []);
      if (own.every(({ after }) => after === undefined) && (await dependants).length === 0) return mergeReports([]);
      const [server, others] = await Promise.all([serverInTime(checkout, group, signal), dependants]);
      return await server.use(signal, () => checkBothSides(server, group, own, others, stage, signal));
    } catch (error) {
      return unchecked(group.paths, error);
    }
  });
  return mergeReports(await Promise.all(reports));
}

/** The old text is only checked if the new one has errors, so a clean change costs one round. */
async function checkBothSides(
  server: LanguageServer,
  { supervisor }: ServerGroup,
  textChanges: TextChange[],
  others: string[],
  stage: ChangeStage,
  signal: AbortSignal,
): Promise<DiagnosticsReport> {
  // The protocol cannot hide a file that is on disk, so a deleted file is sent as an empty one.
  const side = (name: 'before' | 'after') => new Map(textChanges.map((change) => [change.path, change[name] ?? '']));
  const existing = textChanges.filter(({ after }) => after !== undefined).map(({ path }) => path);
  const overlay = stage === 'proposed' ? side('after') : undefined;
  const now = await checkFiles(server, existing.slice(0, mostFiles), {
    others,
    overlay,
    seconds: secondsAllowed(supervisor),
    signal,
  });
  const tooMany =
    existing.length > mostFiles
      ? [unchecked(existing.slice(mostFiles), `one change has at most ${mostFiles} files checked`)]
      : [];

  const errors = now.findings.filter(({ severity }) => severity === 'error');
  const failing = [...new Set(errors.map(({ file }) => file))].map((path) => {
    const change = textChanges.find((each) => each.path === path);
    const oldPath = change?.movedFrom ?? (change && change.before === undefined ? undefined : path);
    return { path, oldPath, text: server.documents.textOf(path) ?? '' };
  });
  const oldPaths = failing.flatMap(({ oldPath }) => oldPath ?? []);
  const earlier = await checkFiles(server, oldPaths, {
    overlay: side('before'),
    seconds: secondsAllowed(supervisor),
    signal,
  });
  // A server may report an open file as missing if it is gone from the disk. That is not an old error.
  const gone = textChanges
    .filter(({ after }) => stage === 'written' && after === undefined)
    .map(({ path }) => stemOf(path));
  const namesGone = new RegExp(wordPattern(gone));
  const oldErrors = earlier.findings.filter(
    ({ severity, message }) => severity === 'error' && !(gone.length > 0 && namesGone.test(message)),
  );

  const compared = failing.map(({ path, oldPath, text }): DiagnosticsReport => {
    if (oldPath && !earlier.checked.includes(oldPath)) return unchecked([path], earlier.unchecked[0]?.reason);
    const old = oldErrors.filter(({ file }) => file === oldPath);
    const before = { text: (oldPath && server.documents.textOf(oldPath)) ?? '', errors: old };
    const findings = addedErrors(before, { text, errors: errors.filter(({ file }) => file === path) });
    return { findings, checked: [path], unchecked: [] };
  });
  const clean = now.checked.filter((file) => !failing.some(({ path }) => path === file));
  return mergeReports([{ ...now, findings: [], checked: clean }, ...compared, ...tooMany]);
}

interface CheckedText {
  text: string;
  errors: Finding[];
}

/** Maps an unchanged line of `after` to its line in `before`. Lines count from 1. */
function oldLineNumbers(before: string, after: string): (line: number) => number | undefined {
  const edits = lineEdits(splitLines(before), splitLines(after));
  return (line) => {
    const edit = edits.findLast(({ start }) => start < line);
    if (!edit) return line;
    return line > edit.end ? line - edit.end + edit.to : undefined;
  };
}

/** Messages quote line numbers, which an edit above them shifts. */
const signature = ({ rule, message }: Finding) => `${rule} ${message.replace(/\b\d+\b/g, '')}`;

/** The errors of `after` that `before` did not have. An old error matches one new error, preferably on its line. */
function addedErrors(before: CheckedText, after: CheckedText): Finding[] {
  const oldLine = oldLineNumbers(before.text, after.text);
  const old = new Map(before.errors.map((error) => [error, signature(error)]));
  const takeOld = (fits: (error: Finding, itsSignature: string) => boolean) => {
    for (const [error, itsSignature] of old) if (fits(error, itsSignature)) return old.delete(error);
    return false;
  };
  return after.errors
    .filter((error) => {
      const [line, wanted] = [oldLine(error.line), signature(error)];
      return !takeOld((each, itsSignature) => each.line === line && itsSignature === wanted);
    })
    .filter(({ rule, message }) => !takeOld((each) => each.rule === rule && each.message === message));
}

const mostDependants = 8;
const mostNames = 50;

const stemOf = (path: string) => posix.parse(path).name;

/** The symbols that the change touches. For other lines, such as exports, the name that the file is imported by. */
async function touchedNames({ path, before, after }: TextChange): Promise<string[]> {
  if (!before) return [];
  const symbols = await outline(path, before).catch(() => undefined);
  if (!symbols || after === undefined) return [stemOf(path), ...(symbols ?? []).map(({ name }) => name)];
  return lineEdits(splitLines(before), splitLines(after)).flatMap(({ from, to }) => {
    const touched = symbols.filter(({ line, endLine }) => line <= to && endLine > from);
    return touched.length > 0 || from === to ? touched.map(({ name }) => name) : [stemOf(path)];
  });
}

function sharedFolders(one: string, other: string): number {
  const folders = other.split('/');
  return one.split('/').findIndex((name, index) => name !== folders[index]);
}

/** The nearest other files that may use what was changed. They are guessed from names, and then checked. */
async function dependantsOf(checkout: Checkout, group: ServerGroup, textChanges: TextChange[], signal: AbortSignal) {
  const names = [...new Set((await Promise.all(textChanges.map(touchedNames))).flat())].slice(0, mostNames);
  if (names.length === 0) return [];
  const scope = { path: group.supervisor.root, glob: globOf(group.language), limit: 200, signal };
  const [near = ''] = group.paths;
  return (await filesWith(checkout, wordPattern(names), scope))
    .filter((path) => !group.paths.includes(path))
    .sort((a, b) => sharedFolders(b, near) - sharedFolders(a, near))
    .slice(0, mostDependants);
}
