import { ArrowUpFromLine, GitBranch, GitPullRequestArrow, RefreshCw } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { type GitBranches, isPublished, type RepositoryStatus } from '../../shared/git.ts';
import { Button, IconButton, MenuButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { push, useProgress } from './actions.ts';
import { openBranchSwitcher } from './BranchPicker.tsx';
import { PullRequestDialog } from './PullRequestDialog.tsx';

interface BranchBarProps {
  status: RepositoryStatus;
  branches?: GitBranches;
  reload(): void;
}

export function BranchBar({ status, branches, reload }: BranchBarProps) {
  const { branch, commit, upstream, distance } = status;
  const { working } = useProgress();
  const name = branch ? revealed(branch) : `No branch, at ${commit?.slice(0, 7)}`;
  const published = isPublished(status);
  const { ahead = 0, behind = 0 } = (published && distance) || {};
  const base = branches?.pullRequests ? branches.base : undefined;
  const canPush = Boolean(branch && commit && !working);
  return (
    <div className="toolbar">
      <MenuButton
        icon={GitBranch}
        aria-label={`Switch branch: ${name}`}
        aria-haspopup="dialog"
        onClick={openBranchSwitcher}
      >
        {name}
      </MenuButton>
      {behind > 0 && (
        <Chip tone="warning" title={`${upstream} has ${count(behind, 'commit')} that this branch lacks`}>
          {behind} behind
        </Chip>
      )}
      <span className="grow" />
      <Button
        size="small"
        variant="ghost"
        icon={ArrowUpFromLine}
        disabled={!canPush || (published && ahead === 0)}
        onClick={push}
      >
        {ahead > 0 ? `Push ${count(ahead, 'commit')}` : published ? 'Pushed' : 'Push branch'}
      </Button>
      {base && branch && base.slice(base.indexOf('/') + 1) !== branch && (
        <IconButton
          icon={GitPullRequestArrow}
          label="Open a pull request"
          disabled={!canPush}
          onClick={() => showDialog(<PullRequestDialog {...{ branch, base }} />)}
        />
      )}
      <IconButton icon={RefreshCw} label="Refresh" onClick={reload} />
    </div>
  );
}
