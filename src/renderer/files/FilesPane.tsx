import { FileText, Search } from 'lucide-react';
import { useEffect, useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import { splitPath } from '../../shared/places.ts';
import { lazy } from '../app/lazy.ts';
import { useNotification } from '../app/use-request.ts';
import { checkoutId, useCheckout, useOnDiskChange } from '../state/checkout.ts';
import { openFile, useLayout } from '../state/layout.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { shortcutLabel } from '../ui/keys.ts';
import { Keys } from '../ui/Overlays.tsx';
import { FileTree } from './FileTree.tsx';
import { PrintedPlace } from './PrintedPlace.tsx';
import { openQuickOpen, quickOpenKey } from './QuickOpen.tsx';
import { useUnsavedPaths } from './unsaved.ts';
import { useVisits } from './visits.ts';
import './files.css';

const FileView = lazy(() => import('./FileView.tsx'));

/** Increases when files may have changed. While the pane is hidden that waits, so it does no work unseen. */
function useRevision(): number {
  const visible = useLayout(({ pane }) => pane === 'files');
  const [{ revision, missed }, setState] = useState({ revision: 0, missed: false });
  const changed = () => setState({ revision, missed: true });
  useOnDiskChange(changed);
  useNotification('files/changed', changed);
  useEffect(() => {
    if (visible && missed) setState({ revision: revision + 1, missed: false });
  }, [visible, missed, revision]);
  return revision;
}

function OtherUnsaved({ open }: { open?: string }) {
  const paths = useUnsavedPaths().filter((path) => path !== open);
  if (paths.length === 0) return null;
  return (
    <div className="strip files-unsaved">
      <span className="muted">Not saved:</span>
      {paths.map((path) => (
        <Chip key={path} tone="warning" title={path} onClick={() => openFile(path)}>
          {revealed(splitPath(path).name)}
        </Chip>
      ))}
    </div>
  );
}

function Files() {
  const file = useLayout((layout) => layout.file);
  const browsing = useVisits((visits) => visits.browsing) || !file;
  const revision = useRevision();
  return (
    <div className="files-pane" data-browsing={browsing}>
      <div className="files-columns">
        <div className="files-side">
          <div className="toolbar">
            <Button className="files-search" size="small" variant="ghost" icon={Search} onClick={openQuickOpen}>
              <span className="grow truncate">Open a file by name</span>
              <Keys shortcut={quickOpenKey} />
            </Button>
          </div>
          <FileTree revision={revision} />
        </div>
        <div className="files-main">
          {!file && (
            <EmptyState icon={FileText} title="No file is open">
              Choose one in the tree, or press {shortcutLabel(quickOpenKey)}.
            </EmptyState>
          )}
          {file?.printed && <PrintedPlace place={file} />}
          {file && !file.printed && <FileView key={file.path} place={file} revision={revision} />}
        </div>
      </div>
      <OtherUnsaved open={browsing ? undefined : file?.path} />
    </div>
  );
}

export default function FilesPane() {
  return <Files key={checkoutId(useCheckout())} />;
}
