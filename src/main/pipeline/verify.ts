import { messageOf } from '../../shared/errors.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import { decode } from '../checkout/files/encoding.ts';
import { dataFormatOf, hasSyntaxCheck } from '../code/checks/parsers.ts';
import type { ChangeStage, Diagnosed } from '../code/lsp/diagnose/changes.ts';
import { isLinkMode } from '../host/files.ts';
import type { Call, Run } from './run.ts';

const checkedFiles = 20;

async function syntaxReport(changes: FileChange[], run: Run): Promise<string[]> {
  const { checkSyntax } = await import('../code/checks/syntax.ts');
  const lines = changes.slice(0, checkedFiles).map(async ({ path, before, after }) => {
    const options = { settings: run.settings, signal: run.signal, before: before ? decode(before) : undefined };
    const syntax = await checkSyntax(run.checkout, path, decode(after ?? Buffer.alloc(0)), options);
    if (syntax.state === 'unchecked') return `Syntax of ${path} not checked: ${syntax.reason}.`;
    const [error] = syntax.errors;
    if (!error) return `Syntax OK: ${path}`;
    return `Syntax error in ${[path, error.line, error.column].filter(Boolean).join(':')}: ${error.message}`;
  });
  const rest = changes.length > checkedFiles ? ['The syntax of the other files was not checked.'] : [];
  return [...(await Promise.all(lines)), ...rest];
}

/** The errors that changes bring in, by the language servers. It never rejects: a change stands even if its check fails. */
export async function diagnose(
  changes: FileChange[],
  stage: ChangeStage,
  run: Run,
  wanted = run.settings.diagnostics,
): Promise<Diagnosed> {
  const uncovered = changes.map(({ path }) => path);
  if (!wanted || run.settings.disable.includes('lsp')) return { text: '', uncovered };
  try {
    const { diagnoseChanges } = await import('../code/lsp/diagnose/changes.ts');
    return await diagnoseChanges(run.checkout, changes, stage, run.signal);
  } catch (error) {
    const reason = messageOf(error);
    return { text: `Not checked for errors: ${reason}`, diagnosis: { state: 'unchecked', reason }, uncovered };
  }
}

/**
 * Checks what was written: diagnostics, then the formatter if that is switched on, then the syntax of data files and of
 * files that no language server covers. Returns lines for the model, and the changes as they are after formatting.
 */
export async function verifyChanges(changes: FileChange[], call: Call) {
  const { run } = call;
  const { text, diagnosis, uncovered } = await diagnose(changes, 'written', run);
  if (run.settings.disable.includes('checks')) return { lines: [text], diagnosis, changes };
  const formatted = run.settings.formatAfterEdit
    ? await (await import('./format.ts')).format(changes, call)
    : { changes, notes: [] };
  const unchecked = formatted.changes.filter(
    ({ path, after, afterMode }) =>
      after && !isLinkMode(afterMode) && (dataFormatOf(path) || (uncovered.includes(path) && hasSyntaxCheck(path))),
  );
  const syntax = unchecked.length > 0 ? await syntaxReport(unchecked, run) : [];
  return { lines: [text, ...formatted.notes, ...syntax], diagnosis, changes: formatted.changes };
}
