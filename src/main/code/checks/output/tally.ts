import { posix } from 'node:path';
import type { TestCounts } from '../../../../shared/checks.ts';
import type { Finding } from '../../../../shared/views.ts';

const keptFindings = 5000;
const keptCases = 200_000;
const messageCharacters = 500;
const tailLines = 30;
const tailLineCharacters = 300;
const dependencyFolder = /(^|\/)(node_modules|site-packages|vendor)\//;
const dependencyFrame = /^[#\s]+(at|❯) .*(node_modules\/|node:|<anonymous>\)$)/;

export interface SourcePlace {
  file: string;
  line: number;
  column?: number;
}

/** One test of a run. Its `name` is the `rule` of its failure. */
export interface TestCase {
  name: string;
  /** What tells it from a test of the same name elsewhere, where the runner says: its file or its package. */
  scope: string;
  outcome: keyof TestCounts;
  file?: string;
  line?: number;
}

/** Why the tests could not be loaded. */
export type LoadError = 'compile_error' | 'import_error';

/** Copies, because a slice of a string keeps the whole chunk that it was cut from in memory. */
function clip(text: string, length: number): string {
  return Buffer.from(text.length > length ? `${text.slice(0, length)}…` : text).toString();
}

/** What a program has reported so far. Everything is counted, and only a bounded part is kept. */
export class Tally {
  /** Absent until the output has been recognised as a test report. */
  tests?: TestCounts;
  /** The tests that the output has named. They are counted apart, as some outputs give only the counts. */
  readonly cases: TestCase[] = [];
  casesAreCut = false;
  /** A failure ended the run, or a part of it, before all of its tests had run. */
  cutShort = false;
  loadError?: LoadError;
  readonly findings: Finding[] = [];
  readonly totals = { error: 0, warning: 0, info: 0 };
  /** Findings in files that were not asked about. */
  elsewhere = 0;
  private readonly known = new Set<string>();
  private recent: string[] = [];
  private unshown = 0;
  private echoed = 0;

  /** `base` is the folder, relative to `root`, that the program's relative paths start from. */
  constructor(
    private readonly root: string,
    readonly base: string,
    private readonly wanted: (file: string) => boolean = () => true,
  ) {}

  count(outcome: 'passed' | 'failed' | 'skipped', amount = 1): void {
    this.tests ??= { passed: 0, failed: 0, skipped: 0 };
    this.tests[outcome] += amount;
  }

  addCase(name: string, scope: string, outcome: TestCase['outcome'], place?: Partial<SourcePlace>): void {
    this.casesAreCut ||= this.cases.length >= keptCases;
    if (this.casesAreCut) return;
    this.cases.push({ name: clip(this.withoutRoot(name), 200), scope, outcome, file: place?.file, line: place?.line });
  }

  /** The path within the project, or nothing for a file of the toolchain or of a dependency. */
  file(path: string): string | undefined {
    const plain = path.startsWith('file://')
      ? URL.parse(path)?.pathname.replace(/(%[0-9A-F]{2})+/g, decodeBytes)
      : path;
    if (!plain || /^(<|node:)/.test(plain)) return undefined;
    const relative = posix.relative(this.root, posix.resolve(this.root, this.base, plain));
    return relative === '..' || relative.startsWith('../') || dependencyFolder.test(relative) ? undefined : relative;
  }

  place(path = '', line: string | number = 1, column?: string | number): SourcePlace | undefined {
    const file = this.file(path);
    if (!file) return undefined;
    return { file, line: Number(line) || 1, ...(Number(column) > 0 && { column: Number(column) }) };
  }

  /** A repeat is dropped: compilers report an error once for each target that it is built into. */
  add(place: SourcePlace | undefined, rule: string, message: string, severity: Finding['severity'] = 'error'): void {
    if (place && !this.wanted(place.file)) this.elsewhere += 1;
    else if (this.totals[severity] >= keptFindings) this.totals[severity] += 1;
    else {
      const finding = {
        ...place,
        file: clip(place?.file ?? '', 1000),
        line: place?.line ?? 0,
        rule: clip(this.withoutRoot(rule), 200),
        severity,
        message: clip(message.trim(), messageCharacters),
      };
      const key = JSON.stringify(finding);
      if (place && this.known.has(key)) return;
      this.known.add(key);
      this.findings.push(finding);
      this.totals[severity] += 1;
    }
  }

  /** A file of tests, or the code under test, that could not be loaded. */
  addLoadError(loadError: LoadError, place: SourcePlace | undefined, message: string): void {
    this.loadError ??= loadError;
    this.cutShort = true;
    this.add(place, loadError.replace('_', ' '), message);
  }

  /** Adds a line to the tail, unless it is empty or a stack frame of a dependency. */
  echo(line: string): void {
    if (!line || dependencyFrame.test(line)) return;
    this.echoed++;
    this.unshown = Math.min(this.unshown + 1, tailLines);
    if (this.recent.push(line) > 2 * tailLines) this.recent = this.recent.slice(-tailLines);
  }

  get tail(): string {
    return this.lastLines(tailLines).join('\n');
  }

  get tailIsCut(): boolean {
    return this.echoed > tailLines || this.recent.some((line) => line.length > tailLineCharacters);
  }

  /** The lines of the tail that have come since this was last called. */
  takeNewLines(): string {
    const lines = this.lastLines(this.unshown);
    this.unshown = 0;
    return lines.map((line) => `${line}\n`).join('');
  }

  private lastLines(amount: number): string[] {
    const lines = this.recent.slice(Math.max(0, this.recent.length - amount));
    return lines.map((line) => clip(line, tailLineCharacters));
  }

  /** Only for a test's name, because some runners name a suite by its file. Messages and output stay as printed. */
  private withoutRoot(text: string): string {
    return text
      .replaceAll(`file://${encodeURI(this.root)}/`, '')
      .replaceAll(`${this.root}/`, '')
      .replaceAll(this.root, '.');
  }
}

function decodeBytes(escapes: string): string {
  return Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
}

/** Adds a line to a message that is being gathered, until there is more than can be shown. */
export function appendLine(message: string, line: string): string {
  if (message.length > 2 * messageCharacters) return message;
  return message ? `${message}\n${line}` : line;
}
