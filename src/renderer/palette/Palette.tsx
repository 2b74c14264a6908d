import { Folder, MessageSquare, TextSearch } from 'lucide-react';
import { useState } from 'react';
import type { SearchHit } from '../../shared/protocol/sessions.ts';
import { contributed } from '../app/features.ts';
import { availableCommands } from '../app/shortcuts.ts';
import { useRequest } from '../app/use-request.ts';
import { openPane, openSettings } from '../state/layout.ts';
import { openProject, openSession } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { useSessions } from '../state/session-list.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { bestEntries, Picker, type PickerEntry } from '../ui/Picker.tsx';

function projectName(id: string): string | undefined {
  return useProjects.getState().recent.find((project) => project.id === id)?.name;
}

function commandEntries(query: string): PickerEntry[] {
  const commands = [
    ...availableCommands(),
    ...contributed('panes').map(({ id, title, icon }) => ({ title: `Pane: ${title}`, icon, run: () => openPane(id) })),
    ...contributed('settingsPages').map(({ id, title, icon }) => ({
      title: `Settings: ${title}`,
      icon,
      run: () => openSettings(id),
    })),
  ];
  const entries = commands.map((command) => ({ ...command, id: command.title, run: () => command.run('') }));
  return bestEntries(query, entries, entries.length);
}

function sessionEntries(query: string, limit: number): PickerEntry[] {
  const entries = useSessions
    .getState()
    .all.filter(({ empty }) => !empty)
    .map((session) => ({
      id: session.id,
      title: session.title,
      icon: MessageSquare,
      aside: projectName(session.workspace),
      run: () => openSession(session),
    }));
  return bestEntries(query, entries, limit);
}

function projectEntries(query: string): PickerEntry[] {
  const entries = useProjects
    .getState()
    .recent.map(({ id, name }) => ({ id, title: name, icon: Folder, aside: id, run: () => openProject(id) }));
  return bestEntries(query, entries, 5);
}

function hitEntries(hits: SearchHit[]): PickerEntry[] {
  return hits.map(({ session, seq, snippet }) => ({
    id: `${session.id}:${seq}`,
    title: session.title,
    icon: TextSearch,
    aside: projectName(session.workspace),
    excerpt: snippet,
    run: () => openSession(session, seq),
  }));
}

function Palette({ sessionsOnly }: { sessionsOnly?: boolean }) {
  const [typed, setTyped] = useState('');
  const query = typed.trim();
  const search = useRequest('sessions/search', query.length > 1 ? { query } : undefined);
  const groups = {
    Commands: sessionsOnly ? [] : commandEntries(query),
    Sessions: sessionEntries(query, sessionsOnly ? 12 : 5),
    Projects: sessionsOnly ? [] : projectEntries(query),
    'In conversations': hitEntries(search.data ?? []),
  };
  return (
    <Picker
      {...{ groups, typed, onType: setTyped }}
      label={sessionsOnly ? 'Search all sessions' : 'Search commands and sessions'}
      empty={search.error ?? 'Nothing matches. Try fewer words.'}
    />
  );
}

/** The palette is not loaded lazily, because the keys typed right after its shortcut must reach it. */
export function openPalette() {
  showDialog(<Palette />);
}

export function openSessionSearch() {
  showDialog(<Palette sessionsOnly />);
}
