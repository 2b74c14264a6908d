import { Check } from 'lucide-react';
import type { CallResult } from '../../../shared/events.ts';
import { duration } from '../../../shared/format.ts';
import type { Diagnosis } from '../../../shared/views.ts';
import { diagnosisRemark, resultRemark } from '../../../shared/wording.ts';
import { Chip } from '../../ui/Chip.tsx';
import { Spinner } from '../../ui/Progress.tsx';

export function DiagnosisChip({ diagnosis }: { diagnosis?: Diagnosis }) {
  if (!diagnosis) return null;
  const { text, tone } = diagnosisRemark(diagnosis);
  return (
    <Chip tone={tone} title={diagnosis.state === 'unchecked' ? diagnosis.reason : undefined}>
      {text}
    </Chip>
  );
}

/** How a call ended, in a word or two. */
export function Outcome({ result }: { result?: CallResult }) {
  if (!result) return <Spinner />;
  const { view } = result;
  const remark = resultRemark(result);
  if (remark) return <Chip tone={remark.tone}>{remark.text}</Chip>;
  return (
    <>
      {view?.kind === 'edit' && <DiagnosisChip diagnosis={view.diagnosis} />}
      {view?.kind === 'command' && <span className="small faint">{duration(result.duration)}</span>}
      <Check className="toned" data-tone="success" role="img" aria-label="Done" />
    </>
  );
}
