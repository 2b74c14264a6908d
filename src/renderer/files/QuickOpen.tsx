import { FilePen, FileText } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import { splitPath } from '../../shared/places.ts';
import { client } from '../app/client.ts';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { useCheckout } from '../state/checkout.ts';
import { openFile, useLayout } from '../state/layout.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { Picker, type PickerEntry } from '../ui/Picker.tsx';
import { useUnsavedPaths } from './unsaved.ts';
import { useVisits } from './visits.ts';

export const quickOpenKey = 'Mod+P';

const recentFiles = 8;

/** `cart:12` opens a file at that line, and `:12` goes there in the open one. */
function QuickOpen() {
  const checkout = useCheckout();
  const [typed, setTyped] = useState('');
  const [, query = '', line, column] = /^(.*?)(?::(\d*))?(?::(\d*))?$/s.exec(typed.trim()) ?? [];
  const { data, error, reload } = useRequest('files/find', { ...checkout, query });
  const found = useLastAnswer(data);
  const [indexing, setIndexing] = useState(true);
  const unsaved = useUnsavedPaths();

  const indexed = useEffectEvent(() => {
    setIndexing(false);
    reload();
  });
  useEffect(() => {
    // A failure shows in the answer to `files/find`.
    void Promise.allSettled([client.request('files/index', checkout)]).then(() => indexed());
  }, [checkout]);

  const open = useLayout.getState().file;
  const visited = [...(open && !open.printed ? [open] : []), ...useVisits.getState().back.toReversed()];
  const recent = query ? [] : [...new Set([...visited.map(({ path }) => path).slice(0, recentFiles), ...unsaved])];
  const entry = (path: string): PickerEntry => {
    const { name, folder } = splitPath(revealed(path));
    return {
      ...{ id: JSON.stringify(path), title: line ? `${name}:${line}` : name, aside: folder },
      icon: unsaved.includes(path) ? FilePen : FileText,
      run: () => openFile(path, Number(line) || undefined, Number(column) || undefined),
    };
  };
  const others = (found ?? []).filter((path) => !recent.includes(path));
  const waiting = !error && (!data || (indexing && data.length === 0));
  return (
    <Picker
      {...{ label: 'Open a file by name', typed, onType: setTyped }}
      groups={{ Recent: recent.map(entry), Files: others.map(entry) }}
      outdated={waiting && recent.length === 0}
      empty={error ?? (waiting ? 'Listing the files…' : 'No file matches. An ignored file opens by its whole path.')}
    />
  );
}

/** It is not loaded lazily, because the keys typed right after its shortcut must reach it. */
export function openQuickOpen() {
  showDialog(<QuickOpen />);
}
