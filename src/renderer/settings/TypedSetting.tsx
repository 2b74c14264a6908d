import { type ComponentProps, useState } from 'react';
import { appOwner } from '../../shared/drafts.ts';
import { messageOf } from '../../shared/errors.ts';
import { updateSettings, useDefaults } from '../state/settings.ts';
import { storedDraft, useStoredDraft } from '../state/stored-drafts.ts';
import { Input } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';
import { SettingRow } from '../ui/Setting.tsx';

interface TypedSettingProps extends Pick<ComponentProps<'input'>, 'placeholder' | 'list' | 'aria-label'> {
  /** Such as `webSearch.url`. */
  path: string;
  label: string;
  description?: string;
  value: string | number | undefined;
  numeric?: boolean;
}

/** A setting that is typed. It is saved on Enter or when the field is left, and until then it is kept as a draft. */
export function TypedSetting({ path, label, description, value = '', numeric, ...input }: TypedSettingProps) {
  const { origins } = useDefaults();
  const draftKey = `setting.${path}`;
  const [draft, setDraft] = useStoredDraft<string>(appOwner, draftKey);
  const [problem, setProblem] = useState<string>();
  const [focused, setFocused] = useState(false);

  async function save() {
    const text = draft?.trim();
    if (text === undefined) return;
    const typed = numeric && Number.isFinite(Number(text)) ? Number(text) : text;
    const nested = path.split('.').reduceRight<unknown>((inner, key) => ({ [key]: inner }), text ? typed : null);
    try {
      if (text !== String(value)) await updateSettings(Object(nested));
      if (storedDraft(appOwner, draftKey) === draft) setDraft(undefined);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  const unsaved = draft !== undefined && !focused && 'Not saved yet. Press Enter in the field to save it.';
  const note = (problem || unsaved) && (
    <div role={problem && 'alert'} className="toned" data-tone={problem ? 'danger' : 'warning'}>
      {problem || unsaved}
    </div>
  );
  return (
    <SettingRow label={label} description={note || description} origin={origins[path]}>
      <Input
        aria-label={label}
        aria-invalid={problem !== undefined}
        className={numeric ? 'setting-number' : undefined}
        inputMode={numeric ? 'decimal' : undefined}
        {...input}
        value={draft ?? value}
        onChange={({ target }) => {
          setProblem(undefined);
          setDraft(target.value);
        }}
        onFocus={() => setFocused(true)}
        onBlur={() => save().then(() => setFocused(false))}
        onKeyDown={(event) => pressed(event, 'Enter') && save()}
      />
    </SettingRow>
  );
}
