import { type ComponentProps, useEffect, useRef, useState } from 'react';
import { appOwner } from '../../shared/drafts.ts';
import type { SettingsTarget } from '../checks/actions.ts';
import { useProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { configureSession, updateSettings } from '../state/settings.ts';
import { storedDraft, useStoredDraft } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Chip } from '../ui/Chip.tsx';
import { Input } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';

interface SavedInputProps extends Omit<ComponentProps<'input'>, 'value'> {
  /** Such as `gate.test.timeout`. */
  path: string;
  destination: SettingsTarget;
  value: string;
  /** Makes the setting's value from a text that is not empty. */
  parse?(text: string): unknown;
}

/** A setting's field. It saves on Enter, on blur and when its popover closes. Until that has worked, its text is a draft. */
export function SavedInput({ path, destination, value, parse = String, ...rest }: SavedInputProps) {
  const project = useProjectId() ?? appOwner;
  const session = useSession(({ id }) => id) ?? project;
  const owner = { session, project, user: appOwner }[destination];
  const draftKey = `setting.${destination}.${path}`;
  const [draft, setDraft] = useStoredDraft<string>(owner, draftKey);
  const [editing, setEditing] = useState(false);
  const onUnmount = useRef<() => unknown>(undefined);

  function save() {
    onUnmount.current = undefined;
    return attempt(async () => {
      const typed = storedDraft<string>(owner, draftKey);
      if (typed === undefined) return;
      const parsed = typed.trim() ? parse(typed.trim()) : null;
      const patch = Object(path.split('.').reduceRight<unknown>((inner, key) => ({ [key]: inner }), parsed));
      await (destination === 'session' ? configureSession(patch) : updateSettings(patch, destination));
      if (storedDraft(owner, draftKey) === typed) setDraft(undefined);
    }).then(() => setEditing(false));
  }

  useEffect(() => () => void onUnmount.current?.(), []);

  return (
    <>
      {draft !== undefined && !editing && <Chip tone="warning">Not saved</Chip>}
      <Input
        {...rest}
        value={draft ?? value}
        onChange={({ target }) => {
          setDraft(target.value);
          setEditing(true);
          onUnmount.current = save;
        }}
        onBlur={save}
        onKeyDown={(event) => pressed(event, 'Enter') && save()}
      />
    </>
  );
}
