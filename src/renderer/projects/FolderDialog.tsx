import { CornerLeftUp, Folder } from 'lucide-react';
import { useState } from 'react';
import { useRequest } from '../app/use-request.ts';
import { FormDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';

/** Replaces the native folder dialog in a browser. */
export default function FolderDialog(props: { title: string; onChoose(location: string): Promise<void> }) {
  const [typed, setTyped] = useState<string>();
  const { data, error } = useRequest('workspaces/browse', { location: typed?.trim() || undefined });
  const location = typed ?? data?.location ?? '';
  const inside = (name: string) => `${data?.location.replace(/[\\/]$/, '')}/${name}`;
  return (
    <FormDialog
      title={props.title}
      verb="Open"
      disabled={!location.trim()}
      submit={() => props.onChoose(location.trim())}
    >
      <Field label="Folder">
        <Input className="mono" value={location} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      <div className="panel folder-list">
        {data?.parent && (
          <button type="button" className="list-row muted" onClick={() => setTyped(data.parent)}>
            <CornerLeftUp />
            Parent folder
          </button>
        )}
        {data?.folders.map((name) => (
          <button key={name} type="button" className="list-row" onClick={() => setTyped(inside(name))}>
            <Folder />
            <span className="truncate">{name}</span>
          </button>
        ))}
        {error && <p className="list-note">No folder has this path.</p>}
      </div>
    </FormDialog>
  );
}
