import { Ellipsis, FolderSearch, GitMerge, Lock, Plus, X } from 'lucide-react';
import { memo, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { draftKeys } from '../../shared/drafts.ts';
import { moment } from '../../shared/format.ts';
import type { WorkspaceSummary } from '../../shared/project.ts';
import type { SessionSummary } from '../../shared/session.ts';
import { useConnection } from '../app/client.ts';
import { forget, relocate } from '../projects/actions.tsx';
import { ProjectIcon } from '../projects/Welcome.tsx';
import { newSession, openProject, openSession } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { useSessions } from '../state/session-list.ts';
import { useStoredDrafts } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { SessionDetail } from '../worktrees/SessionDetail.tsx';
import { SessionMenu } from './actions.tsx';

const firstSessions = { current: 10, other: 3 };
const moreSessions = 30;
const messageKeys = [draftKeys.messageText, draftKeys.messageAttachments, draftKeys.messageImages];

function Status({ session }: { session: SessionSummary }) {
  const unread = useSessions((state) => state.unread.has(session.id));
  if (useConnection(({ lost }) => lost)) return null;
  switch (session.unanswered ? 'waiting' : session.status) {
    case 'idle':
      if (session.worktree?.unmerged)
        return <GitMerge className="toned" data-tone="accent" role="img" aria-label="Ready for review" />;
      return unread && <span className="dot" data-tone="accent" role="img" aria-label="Finished" />;
    case 'waiting':
      return <span className="dot" data-tone="warning" role="img" aria-label="Waiting for you" />;
    case 'elsewhere':
      return <Lock role="img" aria-label="Running in another program" />;
    default:
      return (
        <span className="row" role="img" aria-label="Running">
          <Spinner />
        </span>
      );
  }
}

const SessionRow = memo(function SessionRow({ session, current }: { session: SessionSummary; current: boolean }) {
  const open = () => attempt(openSession(session));
  return (
    <li className="sidebar-entry">
      <button type="button" className="list-row" aria-current={current} title={session.title} onClick={open}>
        <span className="session-status">
          <Status session={session} />
        </span>
        <span className="grow truncate">{session.title || 'New session'}</span>
        <time className="sidebar-time">{moment(session.updatedAt)}</time>
        <SessionDetail session={session} />
      </button>
      <div className="sidebar-actions">
        <SessionMenu session={session} label="More" />
      </div>
    </li>
  );
});

/** A project with its latest sessions, and always those that are busy, current or ready for review. */
export function ProjectGroup({ project }: { project: WorkspaceSummary }) {
  const current = useProjects((state) => state.current?.id === project.id);
  const currentSession = useSession(({ id }) => id);
  const stored = useSessions(useShallow(({ all }) => all.filter(({ workspace }) => workspace === project.id)));
  // An empty session has a row only while it holds a half-written message that would otherwise be out of reach.
  const sessions = useStoredDrafts(
    useShallow((drafts) =>
      stored.filter(
        ({ id, empty }) => !empty || (id !== currentSession && messageKeys.some((key) => drafts[id]?.[key])),
      ),
    ),
  );
  const [extra, setExtra] = useState(0);
  const most = firstSessions[current ? 'current' : 'other'] + extra;
  const shown = sessions.filter(
    ({ id, status, unanswered, worktree }, position) =>
      position < most || id === currentSession || status !== 'idle' || unanswered || worktree?.unmerged,
  );
  const menu = (
    <Button className="icon-button" variant="ghost" size="small" icon={Ellipsis} aria-label="Project actions" />
  );

  return (
    <ul className="project-group" aria-label={project.name}>
      <li className="sidebar-entry">
        <button
          type="button"
          className="list-row project-row"
          aria-current={current && !sessions.some(({ id }) => id === currentSession)}
          title={project.id}
          onClick={() => attempt(openProject(project.id))}
        >
          <ProjectIcon project={project} />
          <span className="truncate">{project.name}</span>
        </button>
        <div className="sidebar-actions">
          <IconButton icon={Plus} label="Start a session here" onClick={() => attempt(newSession(project.id))} />
          <Menu trigger={menu} align="end">
            <MenuItem icon={FolderSearch} onSelect={() => attempt(relocate(project))}>
              It has moved…
            </MenuItem>
            <MenuItem icon={X} onSelect={() => attempt(forget(project))}>
              Remove from list
            </MenuItem>
          </Menu>
        </div>
      </li>
      {shown.map((session) => (
        <SessionRow key={session.id} session={session} current={session.id === currentSession} />
      ))}
      {shown.length < sessions.length && (
        <li>
          <button type="button" className="list-row sidebar-more" onClick={() => setExtra(extra + moreSessions)}>
            {sessions.length - shown.length} older
          </button>
        </li>
      )}
    </ul>
  );
}
