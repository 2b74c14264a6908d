import { CircleCheck, CircleDashed, CircleX, Play, TriangleAlert } from 'lucide-react';
import type { CheckResult, CheckVerdict } from '../../shared/checks.ts';
import type { TurnProps } from '../app/features.ts';
import { useBusy, useSession } from '../state/session.ts';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { runChecks } from './actions.ts';
import { type CheckStatus, roundOf } from './results.ts';

function verdictStatus(verdict: CheckVerdict, results: CheckResult[]): CheckStatus {
  if (verdict === 'red') return { word: 'Checks still failing', tone: 'danger', icon: CircleX };
  const reported = results.some(({ state }) => state === 'failed');
  if (reported) return { word: 'Failures reported', tone: 'warning', icon: TriangleAlert };
  if (verdict === 'green') {
    return {
      word: results.some(({ older }) => older) ? 'No new failures' : 'Checks passed',
      tone: 'success',
      icon: CircleCheck,
    };
  }
  return results.some(({ state }) => state === 'passed')
    ? { word: 'Partly checked', tone: 'warning', icon: TriangleAlert }
    : { word: 'Not checked', tone: 'neutral', icon: CircleDashed };
}

/** The result of the checks, at the end of every turn that changed files. */
export function GateResult({ turn, end, last }: TurnProps) {
  const changed = end.changedFiles.length > 0;
  const round = useSession(({ events }) => (changed ? roundOf(events, turn) : undefined));
  const busy = useBusy();
  const available = !useSettings().settings.disable.includes('checks');
  if (!changed) return null;
  const verdict = round?.verdict ?? 'unchecked';
  const { word, tone, icon } = verdictStatus(verdict, round?.results ?? []);
  return (
    <>
      <Chip tone={tone} icon={icon}>
        {word}
      </Chip>
      {last && available && verdict !== 'green' && (
        <Button variant="ghost" size="small" icon={Play} disabled={busy} onClick={() => attempt(runChecks)}>
          Run checks
        </Button>
      )}
    </>
  );
}
