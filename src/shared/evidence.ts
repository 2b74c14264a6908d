import type { Evidence, RunEvidence, TestCounts, TestEvent, TestNote } from './checks.ts';
import { count } from './format.ts';

/** The events that may be right, and are the user's to accept. */
export const reviewEvents: TestEvent[] = ['removed', 'skipped', 'unreached', 'changed'];

export const eventWords: Record<TestEvent, string> = {
  broken: 'Broken',
  flaky: 'Flaky',
  removed: 'Removed',
  skipped: 'Skipped',
  unreached: 'No longer runs',
  changed: 'Changed',
  still_failing: 'Still fails',
  fixed: 'Fixed',
  added: 'Added',
  extended: 'Extended',
};

export const proofWords = {
  fails_before: 'fails before, passes now',
  passes_before: 'passes without the change too',
  not_run: 'did not run',
};

/** Such as "2 tests changed". */
export function eventCount(event: TestEvent, amount: number): string {
  if (event === 'still_failing') {
    return amount === 1
      ? '1 test still fails, as it did before'
      : `${count(amount, 'test')} still fail, as they did before`;
  }
  if (event === 'unreached') return count(amount, 'test no longer runs', 'tests no longer run');
  return `${count(amount, 'test')} ${event}`;
}

export function countsText(counts: TestCounts): string {
  const shown = (['failed', 'passed', 'skipped'] as const).filter((outcome) => counts[outcome] > 0);
  return shown.map((outcome) => count(counts[outcome], outcome, outcome)).join(', ') || 'no tests';
}

/** Such as "node: 3 passed (before: 1 failed, 2 passed)". */
export function runText({ summary, before, byModel }: RunEvidence): string {
  const notes = [before && `before: ${countsText(before)}`, byModel && "the model's own run"].filter(Boolean);
  return notes.length > 0 ? `${summary} (${notes.join('; ')})` : summary;
}

export function placeOf({ file, line }: TestNote): string {
  return [file, file && line].filter(Boolean).join(':');
}

export function hasChangesToAccept({ totals, settings }: Evidence): boolean {
  return settings.length > 0 || reviewEvents.some((event) => totals[event]);
}

/** The tests, the settings and what is unknown, for a surface that shows text. */
export function evidenceLines(evidence: Evidence | undefined, most = 10): string[] {
  if (!evidence) return [];
  const { runs, tests, totals, settings, unknown } = evidence;
  const more = Object.values(totals).reduce((sum, amount) => sum + amount, 0) - Math.min(tests.length, most);
  return [
    ...runs.filter(({ before, byModel }) => before || byModel).map(runText),
    ...tests.slice(0, most).map((note) => {
      const place = note.file && note.file !== note.name ? ` (${placeOf(note)})` : '';
      return `${eventWords[note.event]}: ${note.name}${place}${note.proof ? `: ${proofWords[note.proof]}` : ''}`;
    }),
    ...(more > 0 ? [`… and ${count(more, 'more test')}`] : []),
    ...settings.map((file) => `Command or settings changed: ${file}`),
    ...unknown.map((reason) => `Unknown: ${reason}`),
  ];
}
