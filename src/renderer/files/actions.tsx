import { FileCode } from 'lucide-react';
import { useState } from 'react';
import type { Definitions } from '../../shared/protocol/files.ts';
import { client } from '../app/client.ts';
import type { FileEditorHandle } from '../review/editor/FileEditor.tsx';
import { currentCheckout } from '../state/checkout.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { openFile, useLayout } from '../state/layout.ts';
import { toast } from '../state/toasts.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { bestEntries, Picker } from '../ui/Picker.tsx';
import { useVisits } from './visits.ts';

const cursor = () => useVisits.getState().cursor ?? { line: 1, column: 1 };

function DefinitionPicker({ places, guessed }: Definitions) {
  const [typed, setTyped] = useState('');
  const entries = places.map(({ path, line, column, text }) => ({
    ...{ id: `${path}:${line}:${column}`, title: `${path}:${line}`, excerpt: text, icon: FileCode },
    run: () => openFile(path, line, column),
  }));
  const heading = guessed ? 'Found by name, without a language server' : 'Definitions';
  return (
    <Picker
      {...{ label: 'Choose a definition', typed, onType: setTyped, empty: 'No path matches.' }}
      groups={{ [heading]: bestEntries(typed.trim(), entries, 50) }}
    />
  );
}

export async function goToDefinition(path: string, text: string) {
  const { file } = useLayout.getState();
  const found = await client.request('files/definition', { ...currentCheckout(), path, text, ...cursor() });
  // A server that is starting can take a while, and the user may have gone elsewhere.
  if (useLayout.getState().file !== file || useLayout.getState().pane !== 'files') return;
  const [first, second] = found.places;
  if (second) showDialog(<DefinitionPicker {...found} />);
  else if (first) openFile(first.path, first.line, first.column);
  else
    toast(found.guessed ? 'No definition was found. There is no language server to ask.' : 'No definition was found.');
}

export function addSelectionToMessage(path: string, editor: FileEditorHandle | null, unsaved: boolean) {
  const selection = editor?.selection();
  if (!selection) return;
  const { from, to, text } = selection;
  attach({ label: `${path}:${from}${to > from ? `-${to}` : ''}${unsaved ? ' (not saved)' : ''}`, text });
  focusComposer();
}

export function openInOwnEditor(path: string) {
  return client.request('files/openInEditor', { ...currentCheckout(), path, ...cursor() });
}
