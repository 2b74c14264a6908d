import { Activity, Square } from 'lucide-react';
import { useEffect } from 'react';
import { revealed } from '../../shared/escape.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Popover } from '../ui/Overlays.tsx';

const shownLines = 16;

function JobOutput(job: { workspace: string; id: string }) {
  const { data, error, reload } = useRequest('shell/jobOutput', job);
  useEffect(() => {
    const timer = setInterval(reload, 500);
    return () => clearInterval(timer);
  }, [reload]);
  if (!data) return <p className="small muted">{error ?? 'No output yet.'}</p>;
  return <pre>{data.split('\n').slice(-shownLines).join('\n')}</pre>;
}

/** The background commands that run in the project, whichever session started them. */
export function Jobs() {
  const workspace = useProjectId();
  const { data = [] } = useRequest('shell/jobs', workspace ? { workspace } : undefined, ['shell/jobsChanged']);
  const running = data.filter(({ state }) => state === 'running');
  if (!workspace || running.length === 0) return null;
  return (
    <ul aria-label="Background jobs">
      {running.map(({ id, line }) => (
        <li key={id} className="strip">
          <Activity className="toned" data-tone="success" />
          <span className="faint job-name">Job {id}</span>
          <code className="grow truncate" title={line}>
            {revealed(line)}
          </code>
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
            <JobOutput workspace={workspace} id={id} />
          </Popover>
          <IconButton
            once
            icon={Square}
            className="stop"
            label={`Kill job ${id}`}
            onClick={() => attempt(client.request('shell/killJob', { workspace, id }))}
          />
        </li>
      ))}
    </ul>
  );
}
