import {
  ArrowLeft,
  Copy,
  Crosshair,
  Ellipsis,
  ExternalLink,
  FileQuestion,
  FolderTree,
  MessageSquarePlus,
  Undo2,
} from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef } from 'react';
import { revealed } from '../../shared/escape.ts';
import type { Place } from '../../shared/places.ts';
import type { OpenedFile } from '../../shared/protocol/files.ts';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { FileEditor, type FileEditorHandle } from '../review/editor/FileEditor.tsx';
import { useCheckout } from '../state/checkout.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { pressed } from '../ui/keys.ts';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { PathLabel } from '../ui/PathLabel.tsx';
import { addSelectionToMessage, goToDefinition, openInOwnEditor } from './actions.tsx';
import { Problems, useProblems } from './Problems.tsx';
import { type Edit, useEdit } from './use-edit.ts';
import { browseFiles, goBack, renameOpenFile, useVisits } from './visits.ts';

const keys = { save: 'Mod+S', definition: 'F12', select: 'Mod+L', back: 'Mod+[', leave: 'Escape' };

function DiskNotice({ edit }: { edit: Edit }) {
  const { outcome, changedOnDisk, gone, unsaved } = edit;
  if (outcome === 'merged') return <Callout tone="success">Saved, together with what had changed on disk.</Callout>;
  if (!changedOnDisk && !(unsaved && outcome === 'conflict')) return null;
  if (!gone && outcome !== 'conflict') {
    return <Callout tone="warning">This file has changed on disk. Saving keeps both those changes and yours.</Callout>;
  }
  const actions = (
    <>
      <Button size="small" onClick={edit.discard}>
        Discard my edits
      </Button>
      <Button size="small" onClick={() => attempt(edit.save(true))}>
        {gone ? 'Save anyway' : 'Overwrite'}
      </Button>
    </>
  );
  return (
    <Callout tone="danger" action={actions}>
      {gone
        ? 'The file that you are editing is no longer on disk.'
        : 'Not saved: the same lines have changed on disk. Overwriting can be undone in History.'}
    </Callout>
  );
}

function NoText({ file, error }: { file?: OpenedFile; error?: string }) {
  if (!error && file?.kind === 'picture') return <img className="files-picture" src={file.dataUrl} alt={file.path} />;
  const reasons = { missing: 'It does not exist.', folder: 'It is a folder.', text: '', picture: '' };
  const reason = error ?? (file?.kind === 'unshown' ? file.reason : file && reasons[file.kind]);
  return (
    reason && (
      <EmptyState icon={FileQuestion} title="This file cannot be shown">
        {reason}
      </EmptyState>
    )
  );
}

/** It reads the file again whenever `revision` changes. */
export default function FileView({ place, revision }: { place: Place; revision: number }) {
  const { path } = place;
  const { data, error, reload } = useRequest('files/read', { ...useCheckout(), path });
  const file = useLastAnswer(data?.path === path ? data : undefined);
  const edit = useEdit(path, file, reload);
  const { text, unsaved } = edit;
  const readOnly = file?.kind === 'text' ? file.readOnly : undefined;
  const checked = useProblems(path, readOnly ? undefined : text, revision);
  const canGoBack = useVisits(({ back }) => back.length > 0);
  const editor = useRef<FileEditorHandle>(null);
  const menu = useRef<HTMLButtonElement>(null);

  const known = useRef({ place, revision });
  useEffect(() => {
    if (known.current.place !== place || known.current.revision !== revision) reload();
    known.current = { place, revision };
  }, [place, revision, reload]);

  useEffect(() => {
    if (data && data.path !== path) renameOpenFile(data.path);
  }, [data, path]);

  const actions: Record<keyof typeof keys, () => unknown> = {
    save: () => attempt(edit.save()),
    definition: () => text !== undefined && attempt(goToDefinition(path, text)),
    select: () => addSelectionToMessage(path, editor.current, unsaved),
    back: goBack,
    // Tab types in the editor, so Esc is the way out. It must not also stop the run.
    leave: () => menu.current?.focus(),
  };
  function onKeyDown(event: KeyboardEvent) {
    const name = (Object.keys(keys) as (keyof typeof keys)[]).find((each) => pressed(event, keys[each]));
    if (!name || event.defaultPrevented) return;
    event.preventDefault();
    actions[name]();
  }

  return (
    <section className="files-view" aria-label={`File ${revealed(path)}`} onKeyDown={onKeyDown}>
      <div className="toolbar">
        <IconButton className="files-browse" icon={FolderTree} label="Show the file tree" onClick={browseFiles} />
        <IconButton icon={ArrowLeft} label="Back" shortcut={keys.back} disabled={!canGoBack} onClick={goBack} />
        <PathLabel path={path} />
        {readOnly && <Chip title={readOnly}>Read-only</Chip>}
        {unsaved && (
          <Tooltip text="Save" shortcut={keys.save}>
            <Button size="small" variant="primary" onClick={() => attempt(edit.save().then(editor.current?.focus))}>
              Save
            </Button>
          </Tooltip>
        )}
        <IconButton
          icon={MessageSquarePlus}
          label="Add the selection to the message"
          shortcut={keys.select}
          disabled={text === undefined}
          onClick={actions.select}
        />
        <Menu align="end" trigger={<IconButton ref={menu} icon={Ellipsis} label="File actions" />}>
          <MenuItem icon={Crosshair} shortcut={keys.definition} disabled={!text} onSelect={actions.definition}>
            Go to definition
          </MenuItem>
          <MenuItem icon={ExternalLink} onSelect={() => attempt(openInOwnEditor(path))}>
            Open in your editor
          </MenuItem>
          <MenuItem icon={Copy} onSelect={() => attempt(navigator.clipboard.writeText(path))}>
            Copy path
          </MenuItem>
          <MenuItem icon={Undo2} disabled={!unsaved} onSelect={edit.discard}>
            Discard my edits
          </MenuItem>
        </Menu>
      </div>
      <div className="pane-notices" role="status">
        {error && text !== undefined && <Callout tone="danger">{error}</Callout>}
        <DiskNotice edit={edit} />
      </div>
      {text === undefined ? (
        <NoText file={file} error={error} />
      ) : (
        <FileEditor
          {...{ ref: editor, place, text }}
          findings={checked.problems?.state === 'checked' ? checked.problems.findings : undefined}
          onChange={readOnly ? undefined : edit.type}
          onCursor={(cursor) => useVisits.setState({ cursor })}
          onFollow={actions.definition}
        />
      )}
      <Problems {...checked} />
    </section>
  );
}
