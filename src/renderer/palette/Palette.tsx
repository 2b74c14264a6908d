import { Command } from 'cmdk';
import fuzzysort from 'fuzzysort';
import { ChevronRight, Folder, type LucideIcon, MessageSquare, Search, TextSearch } from 'lucide-react';
import { useState } from 'react';
import type { SearchHit } from '../../shared/protocol/sessions.ts';
import { contributed } from '../app/features.ts';
import { availableCommands, runAppCommand } from '../app/shortcuts.ts';
import { useRequest } from '../app/use-request.ts';
import { openPane, openSettings } from '../state/layout.ts';
import { openProject, openSession } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { useSessions } from '../state/session-list.ts';
import { closeDialog, Modal, showDialog } from '../ui/Dialog.tsx';
import { Keys } from '../ui/Overlays.tsx';
import './palette.css';

interface PaletteEntry {
  id: string;
  title: string;
  icon?: LucideIcon;
  shortcut?: string;
  /** At the end of the line. */
  aside?: string;
  /** On a second line. */
  excerpt?: string;
  run(argument: string): unknown;
}

function best(query: string, entries: PaletteEntry[], limit: number): PaletteEntry[] {
  if (!query) return entries.slice(0, limit);
  return fuzzysort.go(query, entries, { key: 'title', limit, threshold: 0.35 }).map(({ obj }) => obj);
}

function projectName(id: string): string | undefined {
  return useProjects.getState().recent.find((project) => project.id === id)?.name;
}

function commandEntries(query: string): PaletteEntry[] {
  const commands = [
    ...availableCommands(),
    ...contributed('panes')
      .filter(({ transient }) => !transient)
      .map(({ id, title, icon }) => ({ title: `Pane: ${title}`, icon, run: () => openPane(id) })),
    ...contributed('settingsPages').map(({ id, title, icon }) => ({
      title: `Settings: ${title}`,
      icon,
      run: () => openSettings(id),
    })),
  ];
  const entries = commands.map((command) => ({ ...command, id: command.title }));
  return best(query, entries, entries.length);
}

function sessionEntries(query: string, limit: number): PaletteEntry[] {
  const entries = useSessions
    .getState()
    .all.filter(({ title }) => title)
    .map((session) => ({
      id: session.id,
      title: session.title,
      icon: MessageSquare,
      aside: projectName(session.workspace),
      run: () => openSession(session),
    }));
  return best(query, entries, limit);
}

function projectEntries(query: string): PaletteEntry[] {
  const entries = useProjects
    .getState()
    .recent.map(({ id, name }) => ({ id, title: name, icon: Folder, aside: id, run: () => openProject(id) }));
  return best(query, entries, 5);
}

function hitEntries(hits: SearchHit[]): PaletteEntry[] {
  return hits.map(({ session, seq, snippet }) => ({
    id: `${session.id}:${seq}`,
    title: session.title,
    icon: TextSearch,
    aside: projectName(session.workspace),
    excerpt: snippet,
    run: () => openSession(session, seq),
  }));
}

function Choice({ entry }: { entry: PaletteEntry }) {
  const { id, title, icon: Icon = ChevronRight, shortcut, aside, excerpt } = entry;
  const choose = () => {
    closeDialog();
    runAppCommand(entry);
  };
  return (
    <Command.Item className="menu-item" value={id} onSelect={choose}>
      <Icon />
      <div className="grow">
        <div className="truncate">{title}</div>
        {excerpt && <div className="truncate small faint">{excerpt}</div>}
      </div>
      {aside && <span className="palette-aside truncate small faint">{aside}</span>}
      {shortcut && <Keys shortcut={shortcut} />}
    </Command.Item>
  );
}

function Palette({ sessionsOnly }: { sessionsOnly?: boolean }) {
  const [typed, setTyped] = useState('');
  const [picked, setPicked] = useState('');
  const query = typed.trim();
  const search = useRequest('sessions/search', query.length > 1 ? { query } : undefined);
  const groups = Object.entries({
    Commands: sessionsOnly ? [] : commandEntries(query),
    Sessions: sessionEntries(query, sessionsOnly ? 12 : 5),
    Projects: sessionsOnly ? [] : projectEntries(query),
    'In conversations': hitEntries(search.data ?? []),
  }).filter(([, entries]) => entries.length > 0);
  const ids = groups.flatMap(([, entries]) => entries.map(({ id }) => id));
  const label = sessionsOnly ? 'Search all sessions' : 'Search commands and sessions';

  return (
    <Modal wide label={label} onClose={closeDialog}>
      <Command
        className="palette"
        label={label}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={ids.includes(picked) ? picked : ids[0]}
        onValueChange={setPicked}
      >
        <div className="row palette-search">
          <Search />
          <Command.Input className="grow" placeholder={label} value={typed} onValueChange={setTyped} />
        </div>
        <Command.List label="Results" hidden={ids.length === 0}>
          {groups.map(([heading, entries]) => (
            <Command.Group key={heading} heading={<div className="menu-label">{heading}</div>}>
              {entries.map((entry) => (
                <Choice key={entry.id} entry={entry} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {ids.length === 0 && (
          <p className="palette-empty faint">{search.error ?? 'Nothing matches. Try fewer words.'}</p>
        )}
      </Command>
    </Modal>
  );
}

/** The palette is not loaded lazily, because the keys typed right after its shortcut must reach it. */
export function openPalette() {
  showDialog(<Palette />);
}

export function openSessionSearch() {
  showDialog(<Palette sessionsOnly />);
}
