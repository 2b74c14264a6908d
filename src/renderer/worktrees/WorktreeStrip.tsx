import { Columns3, Copy, Ellipsis, FolderGit2, GitBranch, GitMerge, Trash2 } from 'lucide-react';
import { useCallback, useEffect } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { count } from '../../shared/format.ts';
import type { SessionSummary } from '../../shared/session.ts';
import type { WorktreeSummary } from '../../shared/worktrees.ts';
import { client } from '../app/client.ts';
import { useOnDiskChange } from '../state/checkout.ts';
import { stop } from '../state/session.ts';
import { useCurrentSummary, useSessions } from '../state/session-list.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { compareAttempts, discardAttempts, openMerge, removeWorktree } from './actions.tsx';

function useAttempts(group: string | undefined): SessionSummary[] {
  return useSessions(
    useShallow(({ all }) => all.filter(({ worktree }) => group && worktree?.attempt?.group === group)),
  );
}

function AttemptsStrip({ session, number, all }: { session: SessionSummary; number: number; all: SessionSummary[] }) {
  const busy = all.filter(({ status }) => status !== 'idle');
  const waiting = all.filter(({ status }) => status === 'waiting').length;
  const total = new Set(all.map(({ worktree }) => worktree?.id)).size;
  const progress = [
    busy.length > waiting && `${busy.length - waiting} working`,
    waiting > 0 && `${waiting} waiting for you`,
  ];
  const isPicked = all.some(({ worktree }) => worktree?.merged);
  return (
    <div className="strip">
      <Columns3 className="faint" />
      <span className="grow truncate">
        Attempt {number} of {total}
        <span className="muted"> · {progress.filter(Boolean).join(', ') || 'all have ended'}</span>
      </span>
      {busy[0] && session.status === 'idle' && (
        <Button variant="ghost" size="small" onClick={() => attempt(stop)}>
          Stop all
        </Button>
      )}
      <Button
        size="small"
        variant={busy[0] || isPicked ? 'secondary' : 'primary'}
        onClick={() => attempt(compareAttempts)}
      >
        Compare
      </Button>
    </div>
  );
}

function stateOf({ unmerged, merged }: WorktreeSummary, busy: boolean): string {
  if (busy) return 'Working in a worktree';
  if (unmerged > 0) return `${count(unmerged, 'file')} ready to merge`;
  return merged ? 'Merged into the project' : 'No changes in this worktree';
}

function MergeStrip({
  session,
  worktree,
  others,
}: {
  session: SessionSummary;
  worktree: WorktreeSummary;
  others: string[];
}) {
  const busy = session.status !== 'idle';
  // The user may work in its folder too. A turn counts the files itself when it ends.
  const recount = useCallback(
    () => void client.request('worktrees/refresh', { session: session.id }).catch(() => {}),
    [session.id],
  );
  useEffect(recount, [recount]);
  useOnDiskChange(() => busy || recount());
  const menu = (
    <Button
      className="icon-button"
      variant="ghost"
      size="small"
      icon={Ellipsis}
      aria-label="Worktree actions"
      disabled={busy}
    />
  );
  return (
    <div className="strip">
      <FolderGit2 className="faint" />
      <span className="grow truncate" title={worktree.path}>
        {stateOf(worktree, busy)}
      </span>
      {!busy && worktree.merged && others[0] && (
        <Button variant="ghost" size="small" onClick={() => discardAttempts(others)}>
          Discard the others…
        </Button>
      )}
      {!busy && worktree.unmerged > 0 && (
        <Button size="small" variant={worktree.attempt ? 'secondary' : 'primary'} icon={GitMerge} onClick={openMerge}>
          Review and merge
        </Button>
      )}
      <Menu trigger={menu} align="end">
        <MenuItem icon={Copy} onSelect={() => attempt(navigator.clipboard.writeText(worktree.path))}>
          Copy its path
        </MenuItem>
        <MenuItem
          icon={GitBranch}
          description="Commit its files, and remove the worktree"
          onSelect={() => attempt(removeWorktree(worktree.id, true))}
        >
          Keep as a branch
        </MenuItem>
        <MenuItem
          icon={Trash2}
          description="You are asked first if work would be lost"
          onSelect={() => attempt(removeWorktree(worktree.id))}
        >
          Remove worktree
        </MenuItem>
      </Menu>
    </div>
  );
}

export function WorktreeStrip() {
  const session = useCurrentSummary();
  const { worktree } = session ?? {};
  const attempts = useAttempts(worktree?.attempt?.group);
  if (!session || !worktree || worktree.state === 'new') return null;
  const present = attempts.flatMap((each) => (each.worktree?.state === 'present' ? each.worktree.id : []));
  const others = [...new Set(present)].filter((id) => id !== worktree.id);
  const isAmongOthers = others.length > 0 || attempts.some(({ id, status }) => id !== session.id && status !== 'idle');
  return (
    <>
      {worktree.attempt && isAmongOthers && (
        <AttemptsStrip session={session} number={worktree.attempt.number} all={attempts} />
      )}
      {worktree.state === 'present' ? (
        <MergeStrip {...{ session, worktree, others }} />
      ) : (
        <p className="strip muted">
          <FolderGit2 className="faint" />
          <span className="grow">
            {worktree.branch ? `The work is on the branch ${worktree.branch}.` : 'The worktree has been removed.'} Your
            next message makes a new worktree from the project’s files.
          </span>
        </p>
      )}
    </>
  );
}
