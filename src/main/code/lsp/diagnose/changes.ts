import { count } from '../../../../shared/format.ts';
import type { Diagnosis } from '../../../../shared/views.ts';
import type { FileChange } from '../../../checkout/changes/change.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { isLinkMode } from '../../../host/files.ts';
import { isSource } from '../../checks/detect.ts';
import { sourceText, unfit } from '../client/texts.ts';
import { withoutRoot } from '../client/uris.ts';
import { serversOf } from '../servers.ts';
import { languageOf } from '../setup/table.ts';
import { introducedErrors, type Stage } from './introduced.ts';
import { fileList, findingLine, joined, type Report, type Revision, unchecked, uncheckedLine } from './report.ts';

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
  stage: Stage,
  signal: AbortSignal,
): Promise<Diagnosed> {
  const table = await serversOf(checkout).table();
  const revisions: Revision[] = [];
  const gaps: Report[] = [];
  for (const { path, movedFrom, afterMode, ...sides } of changes) {
    if (languageOf(table, path)?.disabled !== false || isLinkMode(afterMode)) continue;
    const [before, after] = [sides.before, sides.after].map((bytes) => (bytes ? sourceText(bytes) : undefined));
    if (sides.after && after === undefined) gaps.push(unchecked([path], unfit));
    else revisions.push({ path, before, after, movedFrom });
  }
  const report = joined([await introducedErrors(checkout, revisions, stage, signal), ...gaps]);
  for (const gap of report.unchecked) gap.reason = withoutRoot(checkout, gap.reason);
  const paths = changes.map(({ path }) => path);
  const uncovered = paths.filter((path) => !report.checked.includes(path));
  if (report.checked.length === 0 && report.unchecked.every(({ absent }) => absent)) {
    // Otherwise a passed syntax check would read as the whole check.
    const isCode = report.unchecked.some((gap) => gap.paths.some(isSource));
    return { text: isCode ? 'Types and names were not checked: no language server is available.' : '', uncovered };
  }
  return { text: textOf(report, paths), diagnosis: diagnosisOf(report), uncovered };
}

function diagnosisOf({ findings, unchecked }: Report): Diagnosis {
  if (findings.length > 0 || unchecked.length === 0) return { state: 'checked', errors: findings.slice(0, keptErrors) };
  return {
    state: 'unchecked',
    reason: unchecked.map(({ paths, reason }) => `${fileList(paths)}: ${reason}`).join('; '),
  };
}

function textOf({ findings, checked, unchecked }: Report, changed: string[]): string {
  const lines = findings.slice(0, listedErrors).map(findingLine);
  if (findings.length > listedErrors) lines.push(`[${findings.length - listedErrors} more. Use lsp_diagnostics.]`);
  const ordered = checked.toSorted((a, b) => Number(changed.includes(b)) - Number(changed.includes(a)));
  if (findings.length > 0) lines.unshift(`${count(findings.length, 'new error')}:`);
  else if (checked.length > 0) lines.push(`No new errors in ${fileList(ordered)}.`);
  return [...lines, ...unchecked.map(uncheckedLine)].join('\n');
}
