import { ChevronRight, Folder, Folders, GitCommitHorizontal, ScanEye, X } from 'lucide-react';
import { useReducer, useState } from 'react';
import { revealed } from '../../../shared/escape.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import { type FoldedFiles, foldedCounts, folderAction, type Rehearsal } from '../../../shared/rehearsal.ts';
import { useRehearsal } from '../../permissions/Rehearse.tsx';
import { dropFile, keepFile, useReview } from '../../review/drafts.ts';
import { recall, remember } from '../../state/memory.ts';
import { configureSession, updateSettings, useSettings } from '../../state/settings.ts';
import { attempt } from '../../state/toasts.ts';
import { IconButton, MenuButton } from '../../ui/Button.tsx';
import { Switch } from '../../ui/Input.tsx';
import { Menu, MenuItem } from '../../ui/Menu.tsx';
import { Output } from './Output.tsx';

function KeepSwitch({ pending, path }: { pending: string; path: string }) {
  const kept = !useReview(pending).files[path]?.dropped;
  return <Switch label={`Keep ${path}`} checked={kept} onChange={() => (kept ? dropFile : keepFile)(pending, path)} />;
}

function Folded({ row, pending }: { row: FoldedFiles; pending?: string }) {
  const [open, setOpen] = useState(false);
  const names = () => [...row.written, ...row.deleted.map((path) => `${path} (deleted)`)].map(revealed).join('\n');
  return (
    <>
      <div className="card-fact">
        <Folders />
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="truncate mono">{revealed(row.path)}</span>
          <span className="muted">{foldedCounts(row)}</span>
          <ChevronRight className="fold-arrow faint" />
        </button>
        {pending && <KeepSwitch pending={pending} path={row.path} />}
      </div>
      {open && <Output text={names()} />}
    </>
  );
}

/** The changes that have no diff. `pending` is the id of their card while it waits. */
export function OtherChanges({ rehearsal, pending }: { rehearsal: Rehearsal; pending?: string }) {
  const { git, folded, folders } = rehearsal;
  return (
    <>
      {[...new Set(git)].map((line) => (
        <p key={line} className="card-fact">
          <GitCommitHorizontal role="img" aria-label="Git" />
          {revealed(line)}
        </p>
      ))}
      {folded.map((row) => (
        <Folded key={row.path} row={row} pending={pending} />
      ))}
      {folders.map((folder) => (
        <p key={folder.path} className="card-fact">
          <Folder />
          <span className="mono">{revealed(folder.path)}/</span>
          <span className="muted">{folderAction(folder)}</span>
        </p>
      ))}
    </>
  );
}

export function rehearsalAdvice({ git }: Rehearsal, revised: boolean): string {
  if (revised && git.length > 0)
    return 'You have revised it, so git’s data stays as it is: nothing is staged or committed.';
  return 'Your files are untouched so far. Approve writes exactly this, and does not run the command again.';
}

const declined = 'rehearsal.declined';

/** On a command's card in Manual, until the user has answered it. To accept rehearses that very command. */
export function RehearsalOffer({ command }: { command: CommandProposal }) {
  const [, redraw] = useReducer((times: number) => times + 1, 0);
  const { settings, origins } = useSettings();
  const { shell, network, unsandboxed, background, dryRun } = command;
  const fits = shell === 'sandboxed' && !network && !unsandboxed && !background && !dryRun;
  const isDue = fits && settings.approval === 'manual' && !origins.rehearse && !recall(declined);
  if (!useRehearsal(isDue)?.available) return null;
  function decline() {
    remember(declined, true);
    redraw();
  }
  return (
    <section className="card-fact card-offer small" aria-label="Rehearsal">
      <ScanEye />
      <span className="grow">See what commands would change first. They run unasked, with their writes held back.</span>
      <Menu align="end" trigger={<MenuButton size="small">Rehearse commands</MenuButton>}>
        <MenuItem onSelect={() => attempt(configureSession({ rehearse: true }))}>In this session</MenuItem>
        <MenuItem onSelect={() => attempt(updateSettings({ rehearse: true }))}>Always</MenuItem>
      </Menu>
      <IconButton icon={X} label="Do not offer this again" onClick={decline} />
    </section>
  );
}
