import {
  CircleAlert,
  FilePen,
  GitMerge,
  History,
  type LucideIcon,
  MonitorDot,
  Redo2,
  SquareTerminal,
  TriangleAlert,
  Undo2,
  User,
} from 'lucide-react';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import { count, moment } from '../../shared/format.ts';
import type { EntryKind, EntrySummary } from '../../shared/history.ts';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { type CheckoutRef, checkoutId, useCheckout } from '../state/checkout.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { pressed } from '../ui/keys.ts';
import { EntryView } from './EntryView.tsx';
import './history.css';

const icons: Record<EntryKind, LucideIcon> = {
  edit: FilePen,
  command: SquareTerminal,
  undo: Undo2,
  redo: Redo2,
  revert: Undo2,
  rewind: Undo2,
  restore: History,
  merge: GitMerge,
  user: User,
  outside: MonitorDot,
};

const page = 100;

function Row({ entry, current, onChoose }: { entry: EntrySummary; current: boolean; onChoose(): void }) {
  const { kind, title, author, fileCount, at, uncovered, interrupted } = entry;
  const Icon = icons[kind];
  const facts = [author, fileCount > 0 && count(fileCount, 'file'), interrupted && 'interrupted'].filter(Boolean);
  return (
    <li>
      <button
        type="button"
        className="list-row history-row"
        aria-current={current}
        tabIndex={current ? 0 : -1}
        onClick={onChoose}
        onFocus={onChoose}
      >
        <Icon />
        <span className="grow">
          <span className="truncate" title={title}>
            {revealed(title)}
          </span>
          <span className="truncate small faint">{facts.join(' · ')}</span>
        </span>
        {uncovered.length > 0 && (
          <TriangleAlert className="toned" data-tone="warning" role="img" aria-label="Cannot all be taken back" />
        )}
        <time className="small faint" title={new Date(at).toLocaleString()}>
          {moment(at)}
        </time>
      </button>
    </li>
  );
}

function onArrow(event: KeyboardEvent) {
  const row = event.target instanceof Element ? event.target.closest('li') : null;
  const next = pressed(event, 'ArrowDown')
    ? row?.nextElementSibling
    : pressed(event, 'ArrowUp') && row?.previousElementSibling;
  if (!next) return;
  event.preventDefault();
  next.querySelector('button')?.focus();
}

function Entries({ checkout }: { checkout: CheckoutRef }) {
  const [limit, setLimit] = useState(page);
  const [chosen, setChosen] = useState<string>();
  const { data, error, reload } = useRequest('history/list', { ...checkout, limit }, [
    'history/changed',
    'sessions/changed',
  ]);
  const list = useLastAnswer(data);
  // Another Tenon may have added entries.
  useEffect(() => {
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, [reload]);

  if (error) {
    return (
      <EmptyState icon={CircleAlert} title="The history cannot be read">
        {error}
      </EmptyState>
    );
  }
  const current = list?.entries.find(({ id }) => id === chosen) ?? list?.entries[0];
  if (!list) return null;
  if (!current) {
    return (
      <EmptyState icon={History} title="No history yet">
        Every edit, command and undo in this project appears here, to look at or to go back to.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="history-list">
        <ul aria-label="History" onKeyDown={onArrow}>
          {list.entries.map((entry) => (
            <Row key={entry.id} entry={entry} current={entry === current} onChoose={() => setChosen(entry.id)} />
          ))}
        </ul>
        {list.more && (
          <Button variant="ghost" size="small" onClick={() => setLimit(limit * 2)}>
            Show older entries
          </Button>
        )}
      </div>
      <EntryView key={current.id} checkout={checkout} entry={current} onRestored={() => setChosen(undefined)} />
    </>
  );
}

export default function HistoryPane() {
  const checkout = useCheckout();
  return <Entries key={checkoutId(checkout)} checkout={checkout} />;
}
