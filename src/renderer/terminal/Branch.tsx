import { GitBranch } from 'lucide-react';
import { useEffect } from 'react';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';

const quietMs = 250;

/** Reads the branch again shortly after anything that could have switched it. */
export function Branch() {
  const workspace = useProjectId();
  const { data: branch, reload } = useRequest('shell/branch', workspace ? { workspace } : undefined);
  useEffect(() => {
    let timer: number | undefined;
    const soon = () => {
      clearTimeout(timer);
      timer = window.setTimeout(reload, quietMs);
    };
    const stops = [
      client.on('sessions/events', ({ events }) => events.some(({ type }) => type === 'result') && soon()),
      client.on('shell/terminalOutput', soon),
    ];
    addEventListener('focus', soon);
    return () => {
      clearTimeout(timer);
      removeEventListener('focus', soon);
      for (const stop of stops) stop();
    };
  }, [reload]);

  if (!branch) return null;
  return (
    <span className="row muted branch" title={`Branch: ${branch}`}>
      <GitBranch />
      <span className="truncate">{branch}</span>
    </span>
  );
}
