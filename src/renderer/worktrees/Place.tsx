import { Columns3, Folder, FolderGit2 } from 'lucide-react';
import { useSession } from '../state/session.ts';
import { useCurrentSummary } from '../state/session-list.ts';
import { attempt } from '../state/toasts.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { type Option, Select } from '../ui/Menu.tsx';
import { chooseWorktree } from './actions.tsx';

type Choice = 'folder' | 'worktree' | 'attempts';

/** Where a new session will work. */
export function Place() {
  const summary = useCurrentSummary();
  const begun = useSession(({ loading, events }) => loading || events.length > 0);
  const { worktree } = summary ?? {};
  if (begun || (worktree && worktree.state !== 'new')) return null;

  const planned = worktree?.planned;
  const options: Option<Choice>[] = [
    { value: 'folder', label: 'This folder', icon: Folder, description: 'Change your files directly' },
    {
      value: 'worktree',
      label: 'Worktree',
      icon: FolderGit2,
      description: 'Work on a copy, and merge it when you like',
    },
    {
      value: 'attempts',
      label: planned ? `${planned.length} attempts` : 'Attempts…',
      icon: Columns3,
      description: 'Try it in several worktrees, and pick the best',
    },
  ];
  async function choose(choice: Choice) {
    if (choice !== 'attempts') return chooseWorktree(choice === 'worktree');
    const { AttemptsDialog } = await import('./AttemptsDialog.tsx');
    showDialog(<AttemptsDialog planned={planned} />);
  }
  return (
    <Select
      label="Work in"
      variant="ghost"
      size="small"
      value={planned ? 'attempts' : worktree ? 'worktree' : 'folder'}
      options={options}
      onChange={(choice) => attempt(choose(choice))}
    />
  );
}
