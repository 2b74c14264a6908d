import { History, Undo2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { Restoration } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import type { EntrySummary } from '../../shared/history.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { FileList } from '../review/FileList.tsx';
import { useFileKeys } from '../review/keys.ts';
import { askToRestore, undoEntry } from '../review/restore.tsx';
import type { CheckoutRef } from '../state/checkout.ts';
import { attempt, toast } from '../state/toasts.ts';
import { Button, IconButton, MenuButton } from '../ui/Button.tsx';
import { InlineDiff } from '../ui/InlineDiff.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/Menu.tsx';

interface EntryViewProps {
  checkout: CheckoutRef;
  entry: EntrySummary;
  onRestored(): void;
}

function Diff({ checkout, entry, path }: { checkout: CheckoutRef; entry: string; path: string }) {
  const { data, error } = useRequest('history/diff', { ...checkout, entry, path });
  if (data && (data.hunks.length > 0 || data.binary)) return <InlineDiff diff={data} />;
  if (data === undefined && !error) return null;
  return (
    <p className="list-note">
      {error ?? (data ? 'The text is the same.' : 'This file is too large, or its versions too old, to show.')}
    </p>
  );
}

export function EntryView({ checkout, entry: { id: entry, title, uncovered, fileCount }, onRestored }: EntryViewProps) {
  const { data: detail, error } = useRequest('history/show', { ...checkout, entry });
  const [path, setPath] = useState<string>();
  const file = useFileKeys(detail?.files ?? [], path, setPath);

  function onDone({ entry: added, files }: Restoration) {
    toast(
      added ? `Restored ${count(files.length, 'file')}. That is the newest entry now.` : 'Nothing had to be written.',
    );
    if (added) onRestored();
  }
  const restore = (side: 'before' | 'after', path?: string) =>
    attempt(
      askToRestore(
        'Restore',
        (choice) => client.request('history/restore', { ...checkout, entry, side, path, ...choice }),
        onDone,
      ),
    );
  const restoreMenu = (trigger: ReactElement, path?: string) => (
    <Menu align="end" trigger={trigger}>
      <MenuLabel>{`Put ${path ? 'this file as it was' : 'all files as they were'}. You can undo that.`}</MenuLabel>
      <MenuItem onSelect={() => restore('before', path)}>Just before this entry</MenuItem>
      <MenuItem onSelect={() => restore('after', path)}>Just after this entry</MenuItem>
    </Menu>
  );
  const notes = [
    error,
    uncovered.length > 0 && `Cannot be taken back: ${uncovered.join(', ')}.`,
    detail?.others.join('; '),
  ].filter(Boolean);

  return (
    <section className="history-entry" aria-label="Entry">
      <div className="toolbar">
        <h2 className="grow truncate" title={title}>
          {revealed(title)}
        </h2>
        <Button
          once
          variant="ghost"
          size="small"
          icon={Undo2}
          disabled={fileCount === 0 && !detail?.others.length}
          onClick={() => attempt(undoEntry(entry, onDone))}
        >
          Undo entry
        </Button>
        {restoreMenu(<MenuButton icon={History}>Restore all</MenuButton>)}
      </div>
      {detail && file && (
        <FileList files={detail.files} chosen={file} onChoose={setPath}>
          {(each) => restoreMenu(<IconButton icon={History} label={`Restore ${each.path}`} />, each.path)}
        </FileList>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="history-diff" tabIndex={0}>
        {file && <Diff checkout={checkout} entry={entry} path={file.path} />}
      </div>
      {notes.length > 0 && (
        <p className="pane-note small muted" title={notes.join('\n')}>
          {revealed(notes.join(' '))}
        </p>
      )}
    </section>
  );
}
