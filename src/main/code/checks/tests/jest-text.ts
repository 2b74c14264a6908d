import { extend, type Place, type Tally } from '../output/tally.ts';
import { placeInFrame } from './stack.ts';

/** A failure as jest or vitest prints it for people. One without a `test` is a file that did not load. */
export interface PrintedFailure {
  file: string;
  test?: string;
  message: string;
  place?: Place;
}

const keptFailures = 5000;
const fileHeading = /^ ?FAIL +(?:\|[^|]*\| +)?(.+?\.\w+)(?::\d+:\d+)?(?: > (.*)|( \[ .* \])| \([\d.]+ m?s\))?$/;
const testHeading = /^ {2}● (?!Console$)(.*)/;
const countsLine = /^(?:Tests:| +Tests) +(.*)/;
const afterMessage = /^\s*(>? ?\d+ *\||at |❯ |⎯|File: )/;
const counted = { passed: 'passed', failed: 'failed', skipped: 'skipped', todo: 'skipped' } as const;

/** Gathers what the default reporters print. That is all there is when the command line is not Tenon's. */
export class PrintedReport {
  readonly failures: PrintedFailure[] = [];
  private counts?: string;
  private file = '';
  private current?: PrintedFailure & { complete?: boolean };
  /** jest prints every failure again at the end of a long run. */
  private repeating = false;

  constructor(private readonly tally: Tally) {}

  line(text: string): void {
    if (text.length > 2000) return;
    const [, file, vitestTest, unloaded] = fileHeading.exec(text) ?? [];
    const jestTest = testHeading.exec(text)?.[1];
    this.counts = countsLine.exec(text)?.[1] ?? this.counts;
    this.repeating ||= text === 'Summary of all failing tests';
    if (file) [this.file, this.current] = [file, undefined];
    if (vitestTest || unloaded) this.begin(vitestTest);
    else if (jestTest) this.begin(jestTest === 'Test suite failed to run' ? undefined : jestTest.replaceAll('›', '>'));
    else if (this.current) {
      this.current.complete ||= afterMessage.test(text);
      if (/^\s*(at|❯) /.test(text)) this.current.place ??= placeInFrame(text.replace(/❯ (\S+ )?/, 'at '), this.tally);
      if (!this.current.complete && text) this.current.message = extend(this.current.message, text.trim());
    }
  }

  /** Adds the counts of the closing line. */
  count(): void {
    for (const [, amount, word] of this.counts?.matchAll(/(\d+) (passed|failed|skipped|todo)/g) ?? []) {
      this.tally.count(counted[word as keyof typeof counted], Number(amount));
    }
  }

  private begin(test: string | undefined): void {
    this.current = { file: this.file, test, message: '' };
    if (!this.repeating && this.failures.length < keptFailures) this.failures.push(this.current);
  }
}
