import { FileQuestion, RefreshCw } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import { useRequest } from '../app/use-request.ts';
import { useLayout } from '../state/layout.ts';
import { useProjectId } from '../state/projects.ts';
import { IconButton } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { FileEditor } from './editor/FileEditor.tsx';
import { useOnWrite } from './use-changes.ts';

export default function FilePane() {
  const place = useLayout(({ file }) => file);
  const workspace = useProjectId();
  const { data, error, reload } = useRequest(
    'changes/file',
    workspace && place ? { workspace, path: place.path } : undefined,
  );
  useOnWrite(reload, place);
  if (!place) return null;
  const problem = error ?? (data?.text === undefined ? data?.reason : undefined);
  return (
    <>
      <div className="toolbar">
        <span className="grow truncate mono">{revealed(place.line ? `${place.path}:${place.line}` : place.path)}</span>
        <IconButton icon={RefreshCw} label="Read it again" onClick={reload} />
      </div>
      {problem && (
        <EmptyState icon={FileQuestion} title="This file cannot be shown">
          {problem}
        </EmptyState>
      )}
      {data?.text !== undefined && <FileEditor text={data.text} place={place} />}
    </>
  );
}
