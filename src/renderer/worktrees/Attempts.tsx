import { Trophy } from 'lucide-react';
import { evidenceLines } from '../../shared/evidence.ts';
import { count, dollars, duration, tokens } from '../../shared/format.ts';
import { fileAction, type Remark, troubleOf, verdictRemark } from '../../shared/wording.ts';
import { type Attempt, sizeOf } from '../../shared/worktrees.ts';
import { useRequest } from '../app/use-request.ts';
import { openPane } from '../state/layout.ts';
import { openSession } from '../state/navigation.ts';
import { summaryOf } from '../state/session-list.ts';
import { attempt as tryTo } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { closeDialog, Dialog } from '../ui/Dialog.tsx';
import { DiffStat, InlineDiff } from '../ui/InlineDiff.tsx';
import { Spinner } from '../ui/Progress.tsx';

const shown = { files: 20, lines: 60 };

function remarksOf({ status, end, verdict, evidence, files, worktree }: Attempt): Remark[] {
  if (status === 'waiting') return [{ text: 'Waiting for you', tone: 'warning' }];
  if (status !== 'idle') return [{ text: 'Working', tone: 'neutral' }];
  if (worktree.state === 'removed') return [{ text: 'Its worktree has been removed', tone: 'neutral' }];
  const checks: Remark = files[0]
    ? verdictRemark(verdict ?? 'unchecked', evidence)
    : { text: 'Changed nothing', tone: 'neutral' };
  return [...[end && troubleOf(end)].flatMap((trouble) => trouble ?? []), checks];
}

async function show(session: string, pane?: string) {
  const summary = summaryOf(session);
  closeDialog();
  if (summary) await openSession(summary);
  if (pane) openPane(pane);
}

function Column({ attempt, best }: { attempt: Attempt; best: boolean }) {
  const { session, number, model, status, evidence, files, usage, milliseconds, text, worktree } = attempt;
  const cost = usage.cost === undefined ? `${tokens(usage.input + usage.output)} tokens` : dollars(usage.cost);
  return (
    <section className="panel attempt" aria-label={`Attempt ${number}`}>
      <header className="stack">
        <div className="row">
          <h3>Attempt {number}</h3>
          <span className="grow truncate small muted">{model}</span>
          {status === 'running' && <Spinner />}
          {worktree.merged && <Chip tone="success">Merged</Chip>}
          {best && !worktree.merged && (
            <Chip tone="accent" icon={Trophy}>
              Best
            </Chip>
          )}
        </div>
        <div className="row small muted">
          {count(files.length, 'file')}
          <DiffStat {...sizeOf(files)} />
          <span className="grow" />
          {milliseconds > 0 && `${duration(milliseconds)} · `}
          {cost}
        </div>
        <div className="row">
          <Button size="small" onClick={() => tryTo(show(session))}>
            Open
          </Button>
          <Button
            size="small"
            variant={best ? 'primary' : 'secondary'}
            disabled={status !== 'idle' || !files[0]}
            onClick={() => tryTo(show(session, 'merge'))}
          >
            Pick this one
          </Button>
        </div>
      </header>
      <div className="small attempt-checks">
        {remarksOf(attempt).map(({ text, tone }) => (
          <p key={text} className="toned" data-tone={tone}>
            {text}
          </p>
        ))}
        {[...new Set(evidence?.runs[0] ? evidenceLines(evidence, 5) : [])].map((line) => (
          <p key={line} className="muted">
            {line}
          </p>
        ))}
      </div>
      {text && (
        <div className="small">
          <p className="attempt-answer">{text}</p>
        </div>
      )}
      {files.slice(0, shown.files).map((file) => (
        <div key={file.path} className="attempt-file">
          <div className="row small">
            <span className="truncate mono">{fileAction(file).subject}</span>
            <DiffStat {...file} />
          </div>
          <InlineDiff diff={file} maxLines={shown.lines} />
        </div>
      ))}
      {files.length > shown.files && (
        <div className="small muted">and {count(files.length - shown.files, 'more file')}</div>
      )}
    </section>
  );
}

/** The attempts at one request side by side, best first. */
export function Attempts({ session }: { session: string }) {
  const { data: attempts = [], error } = useRequest('worktrees/attempts', { session }, ['sessions/changed']);
  const isOver = attempts.every(({ status }) => status === 'idle');
  const isBest = ({ files, verdict }: Attempt, at: number) =>
    isOver && at === 0 && files.length > 0 && verdict !== 'red';
  return (
    <Dialog title="Attempts" onClose={closeDialog}>
      <p className="muted">
        Ranked by the checks, then by the size of the change. Picking one shows its merge; nothing is written yet.
      </p>
      {error && <Callout tone="danger">{error}</Callout>}
      <div className="attempts">
        {attempts.map((attempt, at) => (
          <Column key={attempt.session} attempt={attempt} best={isBest(attempt, at)} />
        ))}
      </div>
    </Dialog>
  );
}
