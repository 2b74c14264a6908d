import { Check } from 'lucide-react';
import type { CallResult } from '../../../shared/events.ts';
import { duration } from '../../../shared/format.ts';
import { resultInUserWords } from '../../../shared/tool-labels.ts';
import type { CallItem } from '../../../shared/transcript.ts';
import type { Diagnosis } from '../../../shared/views.ts';
import { diagnosisRemark, resultRemark } from '../../../shared/wording.ts';
import { Chip } from '../../ui/Chip.tsx';
import { Findings, Matches } from '../../ui/Findings.tsx';
import { Markdown } from '../../ui/Markdown.tsx';
import { Spinner } from '../../ui/Progress.tsx';
import { Images } from '../Images.tsx';
import { Checklist } from '../Todos.tsx';
import { Output } from './Output.tsx';

export function DiagnosisChip({ diagnosis, checking }: { diagnosis?: Diagnosis; checking?: boolean }) {
  if (!diagnosis) return checking && <Chip>Checking for errors…</Chip>;
  const { text, tone } = diagnosisRemark(diagnosis);
  return (
    <Chip tone={tone} title={diagnosis.state === 'unchecked' ? diagnosis.reason : diagnosis.missed}>
      {text}
    </Chip>
  );
}

/** How a call ended, in a word or two. */
export function ResultChip({ result, proposal }: Pick<CallItem, 'proposal'> & { result?: CallResult }) {
  if (!result) return <Spinner />;
  const { view } = result;
  const remark = resultRemark(result, proposal);
  if (remark) return <Chip tone={remark.tone}>{remark.text}</Chip>;
  return (
    <>
      {(view?.kind === 'edit' || view?.kind === 'command') && <DiagnosisChip diagnosis={view.diagnosis} />}
      {view?.kind === 'command' && <span className="small faint">{duration(result.duration)}</span>}
      <Check className="toned" data-tone="success" role="img" aria-label="Done" />
    </>
  );
}

export function NewErrors({ diagnosis }: { diagnosis?: Diagnosis }) {
  return diagnosis?.state === 'checked' && diagnosis.errors.length > 0 && <Findings findings={diagnosis.errors} />;
}

function View({ result }: { result: CallResult }) {
  const { view, status } = result;
  const text = resultInUserWords(result);
  if (view?.kind === 'command') return <Output text={status === 'done' ? view.output : text} end="tail" />;
  if (view?.kind === 'edit' && (!view.revised || view.written?.length)) return <NewErrors diagnosis={view.diagnosis} />;
  if (view?.kind === 'matches' && view.matches.length > 0) return <Matches matches={view.matches} />;
  if (view?.kind === 'findings' && view.findings.length > 0) return <Findings findings={view.findings} />;
  if (view?.kind === 'todos') return <Checklist todos={view.todos} />;
  if (view?.kind !== 'answer') return <Output text={text} />;
  return (
    <>
      <Markdown text={view.markdown} />
      {view.sources && view.sources.length > 0 && <Matches matches={view.sources} />}
    </>
  );
}

/** The sections of a card that show a result, drawn by its kind. */
export function ResultBody({ result }: { result: CallResult }) {
  if (result.view?.kind === 'page' && result.images) {
    return (
      <>
        {result.view.problems > 0 && <Output text={resultInUserWords(result)} />}
        <div className="screenshot">
          <Images images={result.images} />
        </div>
      </>
    );
  }
  return (
    <>
      <View result={result} />
      <Images images={result.images} />
    </>
  );
}
