import { CircleAlert, FileText, FolderOpen } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import type { Result } from '../../shared/protocol/index.ts';
import { client } from '../app/client.ts';
import { usePaneFocus } from '../frame/pane-focus.ts';
import { useCheckout } from '../state/checkout.ts';
import { openFile, useLayout } from '../state/layout.ts';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Tree, type TreeRow } from '../ui/Tree.tsx';
import { openQuickOpen } from './QuickOpen.tsx';
import { useUnsavedPaths } from './unsaved.ts';

type Listings = Map<string, Result<'files/list'> & { problem?: string }>;

/** A row without a `path` is a note. */
type Row = TreeRow & { path?: string };

function rowsOf(listings: Listings, expanded: string[], folder = '.', level = 1): Row[] {
  const { entries = [], more, problem } = listings.get(folder) ?? {};
  const note = problem ?? (more && `${count(more, 'more entry', 'more entries')}. Open them by name.`);
  const rows = entries.flatMap(({ name, kind }) => {
    const path = folder === '.' ? name : `${folder}/${name}`;
    const open = kind === 'folder' ? expanded.includes(path) : undefined;
    const inner = open ? rowsOf(listings, expanded, path, level + 1) : [];
    return [{ id: path, path, label: revealed(name), level, expanded: open }, ...inner];
  });
  return note ? [...rows, { id: `${folder}/`, label: note, level }] : rows;
}

const foldersAbove = (path: string) => [...path.matchAll(/(?<=.)\//g)].map(({ index }) => path.slice(0, index));

/** It lists its open folders again whenever `revision` changes. */
export function FileTree({ revision }: { revision: number }) {
  const checkout = useCheckout();
  const file = useLayout((layout) => layout.file);
  const unsaved = useUnsavedPaths();
  const [expanded, setExpanded] = useState<string[]>([]);
  const [current, setCurrent] = useState<string>();
  const [listings, setListings] = useState<Listings>();
  const rows = useMemo(() => (listings ? rowsOf(listings, expanded) : []), [listings, expanded]);
  usePaneFocus('files', listings !== undefined);

  useEffect(() => {
    if (!file || file.printed || /^(?:\/|\.\.\/|\w:)/.test(file.path)) return;
    setCurrent(file.path);
    setExpanded((before) => [...new Set([...before, ...foldersAbove(file.path)])]);
  }, [file]);

  useEffect(() => {
    let wanted = true;
    const list = (path: string) =>
      client
        .request('files/list', { ...checkout, path })
        .catch((error) => ({ entries: [], more: 0, problem: messageOf(error) }));
    void Promise.all(['.', ...expanded].map(async (path) => [path, await list(path)] as const)).then(
      (listed) => wanted && setListings(new Map(listed)),
    );
    return () => {
      wanted = false;
    };
  }, [checkout, expanded, revision]);

  const problem = listings?.get('.')?.problem;
  if (!listings) return null;
  if (problem || rows.length === 0) {
    return (
      <EmptyState
        icon={problem ? CircleAlert : FolderOpen}
        title={problem ? 'The files cannot be listed' : 'No files yet'}
      >
        {problem ?? 'Ask for something to be built, and its files appear here.'}
      </EmptyState>
    );
  }
  return (
    <Tree
      {...{ label: 'Project files', rows, current }}
      onMove={({ id }) => setCurrent(id)}
      onToggle={({ id, expanded: open }) =>
        setExpanded(open ? expanded.filter((other) => other !== id) : [...expanded, id])
      }
      onOpen={({ path }) => (path ? openFile(path) : openQuickOpen())}
    >
      {({ path, label, expanded: open }) => (
        <>
          {path && open === undefined && <FileText />}
          <span className={path ? 'grow truncate' : 'grow truncate small faint'} title={label}>
            {label}
          </span>
          {path && unsaved.includes(path) && <span className="unsaved-dot" role="img" aria-label="Not saved" />}
        </>
      )}
    </Tree>
  );
}
