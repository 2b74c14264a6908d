import { ChevronRight, MessageSquarePlus } from 'lucide-react';
import { useState } from 'react';
import type { CheckResult } from '../../shared/checks.ts';
import type { EventOf } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { useBusy, useSession } from '../state/session.ts';
import { Button } from '../ui/Button.tsx';
import { Findings } from '../ui/Findings.tsx';
import { checkerWords, statusOf } from './results.ts';

function attachFailures(failed: CheckResult[]) {
  const sections = failed.map(({ checker, summary, findings, tail = '' }) => {
    const rows = findings.map(({ file, line, rule, message }) => `${file && `${file}:${line} `}[${rule}] ${message}`);
    return [`${checker}: ${summary}`, ...rows, tail].join('\n');
  });
  attach({ label: 'Failed checks', text: sections.join('\n') });
  focusComposer();
}

function Result({ result, latest }: { result: CheckResult; latest: boolean }) {
  const { checker, summary, findings, total = 0, older, tail } = result;
  const [opened, setOpened] = useState<boolean>();
  const { word, tone, icon: Icon } = statusOf(result);
  const details = findings.length > 0 || older !== undefined || tail !== undefined;
  const open = details && (opened ?? (latest && result.state === 'failed'));
  const heading = (
    <>
      <Icon className="toned" data-tone={tone} role="img" aria-label={word} />
      <strong>{checkerWords[checker].title}</strong>
      <span className="grow muted">
        {result.state === 'not_run' && !/not run/.test(summary) ? `Not run. ${summary}` : summary}
      </span>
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
          {tail && !findings.some(({ message }) => tail.endsWith(message)) && <pre>{tail}</pre>}
          {older && <p className="faint">Older than this turn, so not blocking</p>}
          {older && <Findings findings={older.map((finding) => ({ ...finding, severity: 'info' }))} />}
        </div>
      )}
    </li>
  );
}

/** One round of checks. Only the latest shows its failures expanded. */
export function CheckReport({ event }: { event: EventOf<'checked'> }) {
  const latest = useSession(({ events }) => events.findLast(({ type }) => type === 'checked')?.seq === event.seq);
  const busy = useBusy();
  const failed = event.results.filter(({ state }) => state === 'failed');
  return (
    <section className="panel checks-report small" aria-label={latest ? 'Checks' : undefined}>
      <ul>
        {event.results.map((result) => (
          <Result key={result.checker} result={result} latest={latest} />
        ))}
      </ul>
      {latest && !busy && failed.length > 0 && (
        <footer>
          <Button variant="ghost" size="small" icon={MessageSquarePlus} onClick={() => attachFailures(failed)}>
            Add failures to message
          </Button>
        </footer>
      )}
    </section>
  );
}
