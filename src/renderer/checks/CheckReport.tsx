import { Check, ChevronRight, MessageSquarePlus } from 'lucide-react';
import { Fragment, useState } from 'react';
import type { CheckResult, RunEvidence } from '../../shared/checks.ts';
import type { EventOf } from '../../shared/events.ts';
import { countsText, hasChangesToAccept } from '../../shared/evidence.ts';
import { count } from '../../shared/format.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { useBusy, useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { withLinks } from '../ui/FileLink.tsx';
import { Findings } from '../ui/Findings.tsx';
import { acceptChanges } from './actions.ts';
import { checkerWords, statusOf, waitsForUser } from './results.ts';
import { TestNotes } from './TestNotes.tsx';

function attachFailures(failed: CheckResult[]) {
  const sections = failed.map(({ checker, summary, findings, tail = '' }) => {
    const rows = findings.map(({ file, line, rule, message }) => `${file && `${file}:${line} `}[${rule}] ${message}`);
    return [`${checker}: ${summary}`, ...rows, tail].join('\n');
  });
  attach({ label: 'Failed checks', text: sections.join('\n') });
  focusComposer();
}

function Result({ result, runs, latest }: { result: CheckResult; runs: RunEvidence[]; latest: boolean }) {
  const { checker, summary, findings, total = 0, older, tail } = result;
  const [opened, setOpened] = useState<boolean>();
  const { word, tone, icon: Icon } = statusOf(result);
  const details = findings.length > 0 || older !== undefined || tail !== undefined || runs.length > 0;
  const before = runs.flatMap((run) => (run.before ? countsText(run.before) : []));
  const remarks = [
    before.length > 0 && `Before: ${before.join('; ')}`,
    runs.some(({ byModel }) => byModel) && "The model's own run",
  ];
  const open = details && (opened ?? (latest && result.state === 'failed'));
  const heading = (
    <>
      <Icon className="toned" data-tone={tone} role="img" aria-label={word} />
      <strong>{checkerWords[checker].title}</strong>
      <span className="grow muted">
        {result.state === 'not_run' && !/not run/.test(summary) ? `Not run. ${summary}` : summary}
      </span>
      <span className="faint">{remarks.filter(Boolean).join(' · ')}</span>
    </>
  );
  return (
    <li>
      {details ? (
        <button type="button" className="checks-result" aria-expanded={open} onClick={() => setOpened(!open)}>
          {heading}
          <ChevronRight className="checks-chevron faint" />
        </button>
      ) : (
        <div className="checks-result">{heading}</div>
      )}
      {open && (
        <div className="checks-details">
          {findings.length > 0 && <Findings findings={findings} />}
          {total > findings.length && <p className="faint">And {count(total - findings.length, 'more', 'more')}</p>}
          {tail && runs.length === 0 && <pre>{withLinks(tail)}</pre>}
          {older && <p className="faint">There before the change, so not blocking</p>}
          {older && <Findings findings={older.map((finding) => ({ ...finding, severity: 'info' }))} />}
          {(opened || !findings.some(({ file }) => file)) &&
            runs.map(({ command, folder, output }) => (
              <Fragment key={`${folder} ${command}`}>
                <p className="checks-command faint">{`${folder === '.' ? '' : `${folder} `}$ ${command}`}</p>
                {output && !findings.some(({ message }) => message === output) && <pre>{withLinks(output)}</pre>}
              </Fragment>
            ))}
          {!opened && runs.length > 0 && findings.some(({ file }) => file) && (
            <Button variant="ghost" size="small" onClick={() => setOpened(true)}>
              Show output
            </Button>
          )}
        </div>
      )}
    </li>
  );
}

/** One round of checks, with its evidence. Of a round that went back to the model, only the results stay in view. */
export function CheckReport({ event }: { event: EventOf<'checked'> }) {
  const { results, evidence, verdict, seq } = event;
  const latest = useSession(({ events }) => events.findLast(({ type }) => type === 'checked')?.seq === seq);
  const waits = useSession(({ events }) => latest && waitsForUser(events, seq));
  const busy = useBusy();
  const failed = results.filter(({ state }) => state === 'failed');
  const canAccept = waits && evidence && (hasChangesToAccept(evidence) || verdict === 'red');
  return (
    <section className="panel checks-report small" aria-label={latest ? 'Checks' : undefined}>
      <ul>
        {results.map((result) => (
          <Result
            key={result.checker}
            result={result}
            runs={evidence?.runs.filter(({ checker }) => checker === result.checker) ?? []}
            latest={latest}
          />
        ))}
      </ul>
      {evidence && (latest || verdict !== 'red') && <TestNotes evidence={evidence} />}
      {latest && !busy && (failed.length > 0 || canAccept) && (
        <footer className="row">
          {failed.length > 0 && (
            <Button variant="ghost" size="small" icon={MessageSquarePlus} onClick={() => attachFailures(failed)}>
              Add failures to message
            </Button>
          )}
          {canAccept && (
            <Button
              variant="ghost"
              size="small"
              tone={verdict === 'red' ? undefined : 'accent'}
              icon={Check}
              once
              onClick={() => attempt(acceptChanges)}
            >
              {verdict === 'red' ? 'Accept with failures' : 'Accept these changes'}
            </Button>
          )}
        </footer>
      )}
    </section>
  );
}
