import { Cloud, GitBranch, GitBranchPlus } from 'lucide-react';
import { useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import type { GitBranch as Branch } from '../../shared/git.ts';
import { useRequest } from '../app/use-request.ts';
import { useCheckout } from '../state/checkout.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { bestEntries, Picker } from '../ui/Picker.tsx';
import { switchBranch } from './actions.ts';

interface BranchPickerProps {
  label: string;
  onChoose(branch: string): unknown;
  /** Offers what was typed as a new branch, and leaves out the remote branches that have a local one. */
  onCreate?(branch: string): unknown;
}

export function BranchPicker({ label, onChoose, onCreate }: BranchPickerProps) {
  const [typed, setTyped] = useState('');
  const { data, error } = useRequest('git/branches', useCheckout());
  const branches = data?.branches ?? [];
  const wanted = typed.trim().replace(/\s+/g, '-');
  const local = new Set(branches.filter(({ remote }) => !remote).map(({ name }) => name));
  const ownName = ({ name, remote }: Branch) => (remote ? name.slice(name.indexOf('/') + 1) : name);
  const entries = branches
    .filter((branch) => !onCreate || !branch.remote || !local.has(ownName(branch)))
    .map(({ name, remote, subject }) => ({
      ...{ id: `${remote} ${name}`, title: revealed(name), aside: revealed(subject), icon: remote ? Cloud : GitBranch },
      run: () => onChoose(name),
    }));
  const isNew =
    onCreate && data && wanted && !branches.some((branch) => [branch.name, ownName(branch)].includes(wanted));
  const created = isNew
    ? [{ id: 'new', title: `Create ${wanted}`, icon: GitBranchPlus, run: () => onCreate(wanted) }]
    : [];
  // A loose match would take the Enter that was meant for a new branch.
  const matching = entries.filter(({ title }) => title.toLowerCase().includes(wanted.toLowerCase()));
  return (
    <Picker
      {...{ label, typed, onType: setTyped, outdated: !data && !error }}
      groups={{ Branches: bestEntries(wanted, matching, 100, 0), 'New branch': created }}
      empty={
        error ?? (data ? (onCreate ? 'Type the name of a new branch.' : 'No branch matches.') : 'Listing the branches…')
      }
    />
  );
}

export function openBranchSwitcher() {
  showDialog(
    <BranchPicker
      label="Switch or create a branch"
      onChoose={switchBranch}
      onCreate={(name) => switchBranch(name, true)}
    />,
  );
}
