import { CircleCheck, CircleDashed, CircleX, Play, TriangleAlert } from 'lucide-react';
import { verdictRemark } from '../../shared/wording.ts';
import type { TurnProps } from '../app/features.ts';
import { useBusy, useSession } from '../state/session.ts';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { runChecks } from './actions.ts';
import { isAccepted, roundOf } from './results.ts';

const icons = { success: CircleCheck, danger: CircleX, warning: TriangleAlert, neutral: CircleDashed };

/** The result of the checks, at the end of every turn that changed files or was checked. */
export function GateResult({ turn, end, last }: TurnProps) {
  const round = useSession(({ events }) => (end.verdict ? roundOf(events, turn) : undefined));
  const accepted = useSession(
    ({ events }) => round !== undefined && round.verdict !== 'green' && isAccepted(events, round.seq),
  );
  const busy = useBusy();
  const available = !useSettings().settings.disable.includes('checks');
  if (!end.verdict) return null;
  const verdict = round?.verdict ?? 'unchecked';
  const { text, tone } = verdictRemark(verdict, round?.evidence);
  // The card above has the names and the reasons.
  const short = text.replace(/ \(.*/, '').replace(/^((Not|Partly) checked): .*/s, '$1');
  return (
    <>
      <Chip tone={accepted ? 'neutral' : tone} icon={accepted ? CircleCheck : icons[tone]} title={text}>
        {accepted ? 'Accepted by you' : short}
      </Chip>
      {last && available && verdict !== 'green' && !accepted && (
        <Button variant="ghost" size="small" icon={Play} disabled={busy} onClick={() => attempt(runChecks)}>
          Run checks
        </Button>
      )}
    </>
  );
}
