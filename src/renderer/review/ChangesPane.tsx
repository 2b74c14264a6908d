import { CircleAlert, GitCompareArrows, Undo2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ChangeList, NetChange } from '../../shared/changes.ts';
import type { SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { turnChanges } from '../../shared/undo.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openChanges, useChangesScope } from '../state/layout.ts';
import { useBusy, useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { DiffStat } from '../ui/InlineDiff.tsx';
import { type Option, Select } from '../ui/Menu.tsx';
import { FileChanges } from './FileChanges.tsx';
import { FileList } from './FileList.tsx';
import { useFileKeys } from './keys.ts';
import { useOnWrite } from './use-changes.ts';

function scopesOf(events: SessionEvent[]): Option<string>[] {
  const turns = [...turnChanges(events)].reverse().map(([turn, { undo }]) => {
    const first = events.find(({ seq, type }) => seq > turn && (type === 'user' || type === 'turn_ended'));
    const words = first?.type === 'user' ? first.text.trim().slice(0, 80) : '';
    return { value: String(turn), label: words || 'A turn without a message', description: undo && 'Undone' };
  });
  return [{ value: '', label: 'Whole session' }, ...turns];
}

function Files({ list, revert }: { list: ChangeList; revert(file: NetChange, hunk?: number): void }) {
  const [path, setPath] = useState<string>();
  const file = useFileKeys(list.files, path, setPath);
  const busy = useBusy();
  if (!file) return <NoChanges />;
  return (
    <>
      <FileList files={list.files} chosen={file} onChoose={setPath}>
        {(each) => (
          <>
            {each.uncertain && (
              <Chip tone="warning" title="It changed while a long command or a background job ran">
                Perhaps yours
              </Chip>
            )}
            <IconButton
              once
              icon={Undo2}
              label={`Revert ${each.path}`}
              disabled={busy || each.overtaken}
              onClick={() => revert(each)}
            />
          </>
        )}
      </FileList>
      <FileChanges
        key={`${file.path} ${file.before}`}
        file={file}
        revert={busy || file.overtaken ? undefined : (hunk) => revert(file, hunk)}
      />
    </>
  );
}

function NoChanges() {
  return (
    <EmptyState icon={GitCompareArrows} title="No changes">
      What the assistant and its commands change appears here, to comment on or to revert.
    </EmptyState>
  );
}

export default function ChangesPane() {
  const session = useSession(({ id }) => id);
  const events = useSession((state) => state.events);
  const scopes = useMemo(() => scopesOf(events), [events]);
  const chosen = useChangesScope((scope) => (scope.session === session ? scope.turn : undefined));
  const turn = scopes.some(({ value }) => value === String(chosen)) ? chosen : undefined;
  const { data: list, error, reload } = useRequest('changes/list', session ? { session, turn } : undefined);
  useOnWrite(reload);
  if (!session) return <NoChanges />;

  const revert = ({ path, after }: NetChange, hunk?: number) =>
    attempt(client.request('changes/revert', { session, turn, path, after, hunk }).finally(reload));
  const total = (part: 'added' | 'removed') => list?.files.reduce((sum, file) => sum + file[part], 0) ?? 0;
  const notes = [
    list?.more ? `${count(list.more, 'more file')} not listed.` : '',
    list?.uncovered.length ? `Not covered: ${list.uncovered.join(', ')}` : '',
  ].filter(Boolean);
  return (
    <>
      <div className="toolbar changes-scope">
        <Select
          {...{ label: 'Changes of', variant: 'ghost', size: 'small', options: scopes, value: String(turn ?? '') }}
          onChange={(value) => openChanges(value ? Number(value) : undefined)}
        />
        {list && list.files.length > 0 && (
          <span className="row small muted">
            {count(list.files.length + list.more, 'file')}
            <DiffStat added={total('added')} removed={total('removed')} />
          </span>
        )}
      </div>
      {error && (
        <EmptyState icon={CircleAlert} title="The changes cannot be listed">
          {error}
        </EmptyState>
      )}
      {list && <Files list={list} revert={revert} />}
      {notes.length > 0 && (
        <p className="pane-note small muted" title={notes.join('\n')}>
          {notes.join(' ')}
        </p>
      )}
    </>
  );
}
