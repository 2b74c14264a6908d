import { CircleCheck, CircleDashed, CircleMinus, CircleX, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { Checker, CheckResult } from '../../shared/checks.ts';
import { type EventOf, isWrite, type SessionEvent } from '../../shared/events.ts';
import type { GateSettings } from '../../shared/settings/checks.ts';
import type { Tone } from '../ui/Chip.tsx';

/** The last round of checks, unless files have changed since. */
export function currentRound(events: SessionEvent[]): EventOf<'checked'> | undefined {
  const last = events.findLast((event) => event.type === 'checked' || isWrite(event));
  return last?.type === 'checked' ? last : undefined;
}

/** Nothing has changed since this round, and the user has not yet accepted or committed what it showed. */
export function waitsForUser(events: SessionEvent[], round: number): boolean {
  return (
    events.findLast((event) => event.type === 'checked' || event.type === 'base_moved' || isWrite(event))?.seq === round
  );
}

export function isAccepted(events: SessionEvent[], round: number): boolean {
  const next = events.find((event) => event.seq > round && (event.type === 'base_moved' || isWrite(event)));
  return next?.type === 'base_moved' && next.reason === 'accepted';
}

/** The round that applies to a turn: the last one before the next turn, if it saw all of the turn's changes. */
export function roundOf(events: SessionEvent[], turn: number): EventOf<'checked'> | undefined {
  let round: EventOf<'checked'> | undefined;
  for (const event of events) {
    if (event.seq <= turn) continue;
    if (event.type === 'turn_started') break;
    if (event.type === 'checked') round = event;
    if (event.type === 'changed') round = undefined;
  }
  return round;
}

export const checkerWords: Record<Checker, { title: string; description: string }> = {
  test: { title: 'Tests', description: "Runs the project's tests" },
  lint: { title: 'Lint', description: "Runs the project's linters and type check" },
  sast: { title: 'Security', description: 'Scans with semgrep' },
  diagnostics: { title: 'Diagnostics', description: 'Asks the language servers for new errors' },
  testgen: { title: 'Missing tests', description: 'Flags changed source that has no test' },
  judge: { title: 'Judge', description: 'A separate model call reviews the diff, once the rest is green' },
};

export interface CheckStatus {
  word: string;
  tone: Tone;
  icon: LucideIcon;
}

export function statusOf(result: CheckResult | undefined): CheckStatus {
  switch (result?.state) {
    case 'passed':
      return { word: result.older ? 'no new failures' : 'passed', tone: 'success', icon: CircleCheck };
    case 'failed':
      return { word: 'failed', tone: result.blocking ? 'danger' : 'warning', icon: CircleX };
    case 'review':
      return { word: 'passed with changes', tone: 'warning', icon: TriangleAlert };
    case 'unknown':
      return { word: 'unknown', tone: 'warning', icon: TriangleAlert };
    case 'not_run':
      return { word: 'not run', tone: 'warning', icon: TriangleAlert };
    case 'skipped':
      return { word: 'skipped', tone: 'neutral', icon: CircleMinus };
    case undefined:
      return { word: 'waiting', tone: 'neutral', icon: CircleDashed };
  }
}

/** A checker's settings in a few words, such as "full, report". */
export function optionsSummary(options: GateSettings[Checker]): string {
  return ['submode' in options && options.submode, options.path, options.mode === 'report' && 'report']
    .filter(Boolean)
    .join(', ');
}
