import { CircleAlert, GitCompareArrows, Undo2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ChangeList, NetChange, TurnState } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import type { SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openChanges, useChangesScope } from '../state/layout.ts';
import { useBusy, useSession } from '../state/session.ts';
import { attempt, toast } from '../state/toasts.ts';
import { IconButton } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { DiffStat } from '../ui/InlineDiff.tsx';
import { Input } from '../ui/Input.tsx';
import { type Option, Select } from '../ui/Menu.tsx';
import { FileChanges } from './FileChanges.tsx';
import { FileList } from './FileList.tsx';
import { useFileKeys } from './keys.ts';
import { undoEntry } from './restore.tsx';
import { useTurnStates } from './turn-states.ts';
import { stateNames } from './undo.tsx';
import { useOnWrite } from './use-changes.ts';

function scopesOf(events: SessionEvent[], states: ReadonlyMap<number, TurnState>): Option<string>[] {
  const turns = [...states.values()].reverse().map(({ turn, state }) => {
    const first = events.find(({ seq, type }) => seq > turn && (type === 'user' || type === 'turn_ended'));
    const words = first?.type === 'user' ? first.text.trim().slice(0, 80) : '';
    return { value: String(turn), label: words || 'A turn without a message', description: stateNames[state] };
  });
  return [{ value: '', label: 'Whole session' }, ...turns];
}

/** With more files than this, the list gets a filter. */
const fewFiles = 12;

function Files({ list, revert }: { list: ChangeList; revert(file: NetChange, hunk?: number): void }) {
  const [path, setPath] = useState<string>();
  const [filter, setFilter] = useState('');
  const words = list.files.length > fewFiles ? filter.trim().toLowerCase() : '';
  const files = useMemo(() => list.files.filter((each) => each.path.toLowerCase().includes(words)), [list, words]);
  const file = useFileKeys(files, path, setPath);
  const busy = useBusy();
  if (list.files.length === 0) return <NoChanges />;
  return (
    <>
      {list.files.length > fewFiles && (
        <div className="changes-filter">
          <Input
            aria-label="Filter files"
            placeholder="Filter files"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        </div>
      )}
      {!file && <p className="list-note">No changed file has that in its path.</p>}
      {file && (
        <FileList files={files} chosen={file} onChoose={setPath}>
          {(each) => (
            <IconButton
              once
              icon={Undo2}
              label={`Revert ${each.path}`}
              disabled={busy || each.overtaken}
              onClick={() => revert(each)}
            />
          )}
        </FileList>
      )}
      {file && (
        <FileChanges
          key={`${file.path} ${file.before}`}
          file={file}
          revert={busy || file.overtaken ? undefined : (hunk) => revert(file, hunk)}
        />
      )}
    </>
  );
}

function NoChanges() {
  return (
    <EmptyState icon={GitCompareArrows} title="No changes">
      What the model and its commands change appears here, to comment on or to revert.
    </EmptyState>
  );
}

export default function ChangesPane() {
  const session = useSession(({ id }) => id);
  const events = useSession((state) => state.events);
  const states = useTurnStates(({ turns }) => turns);
  const scopes = useMemo(() => scopesOf(events, states), [events, states]);
  const chosen = useChangesScope((scope) => (scope.session === session ? scope.turn : undefined));
  const turn = scopes.some(({ value }) => value === String(chosen)) ? chosen : undefined;
  const { data: list, error, reload } = useRequest('changes/list', session ? { session, turn } : undefined);
  useOnWrite(reload, states);
  if (!session) return <NoChanges />;

  const revert = ({ path, after }: NetChange, hunk?: number) =>
    attempt(async () => {
      const { entry } = await client.request('changes/revert', { session, turn, path, after, hunk }).finally(reload);
      if (hunk === undefined)
        toast(`Reverted ${revealed(path)}`, 'info', { label: 'Bring back', run: () => undoEntry(entry) });
    });
  const uncertain = list?.files.filter((file) => file.uncertain).length;
  const total = (part: 'added' | 'removed') => list?.files.reduce((sum, file) => sum + file[part], 0) ?? 0;
  const notes = [
    list?.uncovered.length ? `Cannot be taken back: ${revealed(list.uncovered.join(', '))}.` : '',
    uncertain ? `${count(uncertain, 'file')} changed while you could have been working too, so Undo will ask.` : '',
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
            {count(list.files.length, 'file')}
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
