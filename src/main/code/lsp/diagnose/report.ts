import { messageOf } from '../../../../shared/errors.ts';
import type { Finding } from '../../../../shared/views.ts';
import { Unavailable } from '../setup/language.ts';

/** A file's text on both sides of a change. A side without text has no file. */
export interface TextChange {
  path: string;
  before?: string;
  after?: string;
  movedFrom?: string;
}

/** What the servers said about some files. A file in no known language is in none of the lists. */
export interface DiagnosticsReport {
  findings: Finding[];
  checked: string[];
  /** `noServer` is false when there is a server for them, and it failed. */
  unchecked: { paths: string[]; reason: string; noServer: boolean }[];
  /** The kinds of error that the servers did not look for in the checked files. */
  missed?: string[];
}

export function unchecked(paths: string[], error: unknown): DiagnosticsReport {
  const reason = messageOf(error).replace(/\.$/, '');
  return { findings: [], checked: [], unchecked: [{ paths, reason, noServer: error instanceof Unavailable }] };
}

export function mergeReports(reports: DiagnosticsReport[]): DiagnosticsReport {
  const byReason = new Map<string, DiagnosticsReport['unchecked'][number]>();
  for (const gap of reports.flatMap((report) => report.unchecked)) {
    byReason.set(gap.reason, { ...gap, paths: [...(byReason.get(gap.reason)?.paths ?? []), ...gap.paths] });
  }
  return {
    findings: reports.flatMap(({ findings }) => findings),
    checked: reports.flatMap(({ checked }) => checked),
    unchecked: [...byReason.values()],
    missed: [...new Set(reports.flatMap(({ missed = [] }) => missed))],
  };
}

export function findingLine({ file, line, column, severity, rule, message }: Finding): string {
  return `${file}:${line}:${column} ${severity} [${rule}] ${message.replace(/\s*\n\s*/g, ' ')}`;
}

export function fileList(paths: string[]): string {
  return paths.length > 3 ? `${paths.slice(0, 2).join(', ')} and ${paths.length - 2} more files` : paths.join(', ');
}

export function uncheckedLine({ paths, reason }: DiagnosticsReport['unchecked'][number]): string {
  return `${fileList(paths)}: not checked yet for errors (${reason}).`;
}

/** The sentence that must go with a report's result, if its servers do not look for every error. */
export function missedNote({ missed = [] }: DiagnosticsReport): string | undefined {
  return missed.length > 0 ? `Not checked: ${missed.join('; ')}.` : undefined;
}
