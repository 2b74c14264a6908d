import { Activity, AppWindow, CircleAlert, Square, X } from 'lucide-react';
import { useEffect } from 'react';
import { create } from 'zustand';
import { revealed } from '../../shared/escape.ts';
import type { JobSummary } from '../../shared/protocol/shell.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openPreview } from '../preview/actions.ts';
import { type CheckoutRef, checkoutId, useCheckout } from '../state/checkout.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { withLinks } from '../ui/FileLink.tsx';
import { ExternalLink } from '../ui/Markdown.tsx';
import { Popover } from '../ui/Overlays.tsx';

const shownLines = 16;
const shownLinks = 3;

/** The failed jobs that the user has seen, by checkout and id. */
const useDismissed = create<Record<string, boolean>>(() => ({}));

const hasFailed = ({ state, exitCode }: JobSummary) => state === 'exited' && exitCode !== 0;

function JobOutput(job: CheckoutRef & { id: string }) {
  const { data, error, reload } = useRequest('shell/jobOutput', job);
  useEffect(() => {
    const timer = setInterval(reload, 500);
    return () => clearInterval(timer);
  }, [reload]);
  if (!data) return <p className="small muted">{error ?? 'No output yet.'}</p>;
  return <pre>{withLinks(data.split('\n').slice(-shownLines).join('\n'))}</pre>;
}

/** The background commands that run in the checkout, whichever session started them, and those that have failed. */
export function Jobs() {
  const checkout = useCheckout();
  const { data = [] } = useRequest('shell/jobs', checkout, ['shell/jobsChanged']);
  const dismissed = useDismissed();
  // A failure is old news once the same command has been started again.
  const isNews = (job: JobSummary) =>
    hasFailed(job) &&
    !dismissed[`${checkoutId(checkout)} ${job.id}`] &&
    data.findLast(({ line }) => line === job.line) === job;
  const shown = data.filter((job) => job.state === 'running' || isNews(job));
  if (shown.length === 0) return null;
  return (
    <ul aria-label="Background jobs">
      {shown.map(({ id, line, state, exitCode, links }) => (
        <li key={id} className="strip">
          {state === 'running' ? (
            <Activity className="toned" data-tone="success" />
          ) : (
            <CircleAlert className="toned" data-tone="danger" />
          )}
          <span className="faint job-name">Job {id}</span>
          <code className="grow truncate" title={line}>
            {revealed(line)}
          </code>
          {links.slice(0, shownLinks).map(({ url }) => (
            <ExternalLink key={url} href={url} className="job-name">
              {new URL(url).host}
            </ExternalLink>
          ))}
          {links[0] && (
            <IconButton icon={AppWindow} label={`Preview job ${id}`} onClick={() => openPreview(links[0]?.url)} />
          )}
          {state !== 'running' && (
            <span className="toned job-name" data-tone="danger">
              {exitCode === null ? 'Crashed' : `Failed: exit ${exitCode}`}
            </span>
          )}
          <Popover
            align="end"
            label={`Output of job ${id}`}
            className="job-output"
            trigger={
              <Button variant="ghost" size="small">
                Output
              </Button>
            }
          >
            <JobOutput {...checkout} id={id} />
          </Popover>
          {state !== 'running' ? (
            <IconButton
              once
              icon={X}
              label={`Dismiss job ${id}`}
              onClick={() => useDismissed.setState({ [`${checkoutId(checkout)} ${id}`]: true })}
            />
          ) : (
            <IconButton
              once
              icon={Square}
              className="stop"
              label={`Kill job ${id}`}
              onClick={() => attempt(client.request('shell/killJob', { ...checkout, id }))}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
