import type { FileChange } from '../checkout/changes/change.ts';
import { decode } from '../checkout/files/encoding.ts';
import { dataFormatOf, hasSyntaxCheck } from '../code/checks/parsers.ts';
import { isLinkMode } from '../host/files.ts';
import type { Run } from './run.ts';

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

/** Formats what was written, if that is switched on, and checks the syntax of data files and of what no language server covers. */
export async function afterEdit(
  changes: FileChange[],
  uncovered: string[],
  call: string,
  run: Run,
): Promise<{ text: string; changes: FileChange[] }> {
  const { disable, formatAfterEdit } = run.settings;
  if (disable.includes('checks')) return { text: '', changes };
  const formatted = formatAfterEdit ? await (await import('./format.ts')).format(changes, call, run) : undefined;
  const unchecked = (formatted?.changes ?? changes).filter(
    ({ path, after, afterMode }) =>
      after && !isLinkMode(afterMode) && (dataFormatOf(path) || (uncovered.includes(path) && hasSyntaxCheck(path))),
  );
  const syntax = unchecked.length > 0 ? await syntaxReport(unchecked, run) : [];
  return { text: [...(formatted?.notes ?? []), ...syntax].join('\n'), changes: formatted?.changes ?? changes };
}
