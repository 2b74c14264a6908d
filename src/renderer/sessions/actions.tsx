import { Braces, Ellipsis, FileDown, GitFork, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { SessionSummary } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { openSettings } from '../state/layout.ts';
import { openSession } from '../state/navigation.ts';
import { attempt, toast } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu.tsx';

function RenameDialog({ session }: { session: SessionSummary }) {
  const [title, setTitle] = useState(session.title);
  const submit = () => client.request('sessions/rename', { session: session.id, title });
  return (
    <FormDialog title="Rename session" verb="Rename" disabled={!title.trim()} submit={submit}>
      <Field label="Title">
        <Input value={title} maxLength={200} onChange={(event) => setTitle(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

function rename(session: SessionSummary) {
  showDialog(<RenameDialog session={session} />);
}

export function remove({ id, title, worktree }: SessionSummary) {
  async function submit() {
    const kept = await client.request('sessions/delete', { session: id });
    if (kept.worktree)
      toast('Its worktree stays.', 'info', { label: 'Show worktrees', run: () => openSettings('worktrees') });
  }
  showDialog(
    <FormDialog title="Delete this session?" verb="Delete" danger submit={submit}>
      <p className="muted">“{title}” is deleted permanently. Your files and their history stay as they are.</p>
      {worktree?.state === 'present' && (
        <p className="muted">Its worktree is removed too, unless that holds unmerged work or another session.</p>
      )}
    </FormDialog>,
  );
}

/** Opens a copy of the session, up to the event `before` if one is given. */
export async function fork(session: string, before?: number) {
  await openSession(await client.request('sessions/fork', { session, before }));
}

async function exportAs(format: 'markdown' | 'json', { id, title }: SessionSummary) {
  const text = await client.request('sessions/export', { session: id, format });
  const href = URL.createObjectURL(new Blob([text]));
  const name =
    title
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()
      .slice(0, 60) || 'session';
  Object.assign(document.createElement('a'), {
    href,
    download: `${name}.${format === 'json' ? 'json' : 'md'}`,
  }).click();
  URL.revokeObjectURL(href);
}

export const sessionActions = [
  { title: 'Rename…', icon: Pencil, run: rename },
  { title: 'Fork', icon: GitFork, run: ({ id }: SessionSummary) => fork(id) },
  { title: 'Export as Markdown', icon: FileDown, run: (session: SessionSummary) => exportAs('markdown', session) },
  { title: 'Export as JSON', icon: Braces, run: (session: SessionSummary) => exportAs('json', session) },
];

export function SessionMenu({ session, label }: { session: SessionSummary; label: string }) {
  const trigger = <Button className="icon-button" variant="ghost" size="small" icon={Ellipsis} aria-label={label} />;
  return (
    <Menu trigger={trigger} align="end">
      {sessionActions.map(({ title, icon, run }) => (
        <MenuItem key={title} icon={icon} onSelect={() => attempt(async () => run(session))}>
          {title}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={Trash2} tone="danger" onSelect={() => remove(session)}>
        Delete…
      </MenuItem>
    </Menu>
  );
}
