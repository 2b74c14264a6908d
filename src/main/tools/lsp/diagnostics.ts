import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { type DiagnosticsReport, findingLine, missedNote, uncheckedLine } from '../../code/lsp/diagnose/report.ts';
import { defineTool, type Outcome } from '../tool.ts';

const mostFiles = 40;
const listed = 100;

export const lspDiagnostics = defineTool({
  name: 'lsp_diagnostics',
  description: 'List the errors and warnings in a file, or in the most recently changed files of a folder.',
  schema: z.object({ path: z.string().optional() }),
  parallel: true,
  async prepare(args, { checkout, signal }) {
    const { path, stat } = await filesOf(checkout).resolve(args.path || '.');
    if (!stat) throw new Error(`${path} does not exist.`);
    const isFolder = stat.kind === 'folder';
    const summary = `Asked for the errors in ${path === '.' ? 'the project' : path}`;
    return {
      proposal: { kind: 'read', activity: 'other', summary, paths: isFolder ? [] : [path] },
      async apply() {
        const { currentFindings, sourcesUnder } = await import('../../code/lsp/diagnose/files.ts');
        const paths = isFolder ? await sourcesUnder(checkout, path, signal) : [path];
        const report = await currentFindings(checkout, paths.slice(0, mostFiles), signal);
        signal.throwIfAborted();
        if (report.checked.length + report.unchecked.length > 0)
          return outcomeOf(report, paths.length - mostFiles, checkout);
        return { text: `Not checked: no language server is known for ${path}.\nlsp_used: false` };
      },
    };
  },
});

function outcomeOf(report: DiagnosticsReport, leftOut: number, checkout: Checkout): Outcome {
  const { checked, unchecked } = report;
  if (checked.length === 0) return { text: [...unchecked.map(uncheckedLine), 'lsp_used: false'].join('\n') };
  const errors = report.findings.filter(({ severity }) => severity === 'error');
  const warnings = report.findings.filter(({ severity }) => severity !== 'error');
  const findings = [...errors, ...warnings].slice(0, listed);
  const tally = `${count(errors.length, 'error')}, ${count(warnings.length, 'warning')}`;
  const missed = missedNote(report);
  const none = `${missed ? 'The language server found no' : 'No'} errors or warnings`;
  const summary = `${findings.length > 0 ? tally : none} in ${count(checked.length, 'file')}${missed ? `. ${missed}` : ''}`;
  const lines = [summary, ...findings.map(findingLine), ...unchecked.map(uncheckedLine)];
  if (report.findings.length > listed) {
    const where = savedOutputsOf(checkout).save([...errors, ...warnings].map(findingLine).join('\n'), listed + 1);
    lines.push(`[Showing the first ${listed}. ${where}]`);
  }
  if (leftOut > 0) lines.push(`[${count(leftOut, 'older file')} not checked. Give a narrower path.]`);
  // With files unchecked and no error elsewhere, it has neither passed nor failed.
  const decided = errors.length > 0 || unchecked.length === 0;
  return {
    text: [...lines, 'lsp_used: true'].join('\n'),
    view: decided ? { kind: 'findings', summary, passed: errors.length === 0, findings } : undefined,
  };
}
