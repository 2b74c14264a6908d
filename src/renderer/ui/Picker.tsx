import { Command } from 'cmdk';
import fuzzysort from 'fuzzysort';
import { ChevronRight, type LucideIcon, Search } from 'lucide-react';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { attempt } from '../state/toasts.ts';
import { closeDialog, Modal } from './Dialog.tsx';
import { pressed } from './keys.ts';
import { Keys } from './Overlays.tsx';
import './picker.css';

export interface PickerEntry {
  id: string;
  title: string;
  icon?: LucideIcon;
  shortcut?: string;
  /** At the end of the line. */
  aside?: string;
  /** On a second line. */
  excerpt?: string;
  run(): unknown;
}

export function bestEntries(query: string, entries: PickerEntry[], limit: number, threshold = 0.35): PickerEntry[] {
  if (!query) return entries.slice(0, limit);
  return fuzzysort.go(query, entries, { key: 'title', limit, threshold }).map(({ obj }) => obj);
}

function choose(entry: PickerEntry) {
  closeDialog();
  void attempt(() => entry.run());
}

function Choice({ entry }: { entry: PickerEntry }) {
  const { id, title, icon: Icon = ChevronRight, shortcut, aside, excerpt } = entry;
  return (
    <Command.Item className="menu-item" value={id} onSelect={() => choose(entry)}>
      <Icon />
      <div className="grow">
        <div className="truncate">{title}</div>
        {excerpt && <div className="truncate small faint">{excerpt}</div>}
      </div>
      {aside && <span className="picker-aside truncate small faint">{aside}</span>}
      {shortcut && <Keys shortcut={shortcut} />}
    </Command.Item>
  );
}

interface PickerProps {
  label: string;
  typed: string;
  onType(typed: string): void;
  /** The entries by heading. */
  groups: Record<string, PickerEntry[]>;
  /** The entries are not yet those for what was typed. Enter then waits for the right ones. */
  outdated?: boolean;
  /** Shown when there are no entries. */
  empty: string;
}

/** For `showDialog`: a search box above a list, of which one entry is run. */
export function Picker({ label, typed, onType, groups, outdated, empty }: PickerProps) {
  const [picked, setPicked] = useState('');
  const [entered, setEntered] = useState(false);
  const entries = Object.values(groups).flat();
  const [first] = entries;

  useEffect(() => {
    if (!entered || outdated) return;
    setEntered(false);
    if (first) choose(first);
  }, [entered, outdated, first]);

  function holdEnter(event: KeyboardEvent) {
    if (!outdated || !pressed(event, 'Enter')) return;
    event.preventDefault();
    setEntered(true);
  }

  return (
    <Modal wide label={label} onClose={closeDialog}>
      <Command
        className="picker"
        aria-busy={Boolean(outdated)}
        label={label}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={entries.some(({ id }) => id === picked) ? picked : first?.id}
        onValueChange={(id) => setPicked(outdated ? '' : id)}
        onKeyDown={holdEnter}
      >
        <div className="row picker-search">
          <Search />
          <Command.Input autoFocus className="grow" placeholder={label} value={typed} onValueChange={onType} />
        </div>
        <Command.List label="Results" hidden={!first}>
          {Object.entries(groups).map(
            ([heading, group]) =>
              group.length > 0 && (
                <Command.Group key={heading} heading={<div className="menu-label">{heading}</div>}>
                  {group.map((entry) => (
                    <Choice key={entry.id} entry={entry} />
                  ))}
                </Command.Group>
              ),
          )}
        </Command.List>
        {!first && <p className="picker-empty faint">{empty}</p>}
      </Command>
    </Modal>
  );
}
