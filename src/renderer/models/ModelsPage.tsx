import { useId } from 'react';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Callout } from '../ui/Callout.tsx';
import { Input } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { Providers } from './Providers.tsx';

const efforts = [
  { value: 'default', label: "Model's default" },
  { value: 'none', label: 'None' },
  { value: 'low', label: 'Low' },
  { value: 'medium', label: 'Medium' },
  { value: 'high', label: 'High' },
] as const;

interface TypedRowProps {
  name: 'model' | 'fallbackModel' | 'contextWindow' | 'maxOutputTokens';
  label: string;
  description: string;
  placeholder: string;
  /** The id of its suggestions. A row without them takes a number. */
  list?: string;
}

function TypedRow({ name, label, description, placeholder, list }: TypedRowProps) {
  const { settings, origins } = useSettings();
  const value = String(settings[name] ?? '');
  const save = (text: string) =>
    text !== value && attempt(updateSettings({ [name]: text ? (list ? text : Number(text)) : null }));
  return (
    <SettingRow label={label} description={description} origin={origins[name]}>
      <Input
        key={value}
        aria-label={label}
        type={list ? 'text' : 'number'}
        list={list}
        defaultValue={value}
        placeholder={placeholder}
        onBlur={({ target }) => save(target.value.trim())}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
    </SettingRow>
  );
}

export default function ModelsPage() {
  const { settings, origins } = useSettings();
  const { data, error, reload } = useRequest('models/list', { workspace: useProjectId(), refresh: true });
  const list = useId();
  return (
    <>
      {error && <Callout tone="danger">{error}</Callout>}
      <Providers listed={data} reload={reload} />
      <SettingsSection title="Defaults">
        <TypedRow
          name="model"
          label="Model"
          description="A session can choose another in its message box."
          placeholder="provider:model"
          list={list}
        />
        <TypedRow
          name="fallbackModel"
          label="Fallback model"
          description="Takes over when the model is unreachable or out of quota."
          placeholder="None"
          list={list}
        />
        <SettingRow
          label="Reasoning effort"
          description="More is slower and costs more."
          origin={origins.reasoningEffort}
        >
          <Select
            label="Reasoning effort"
            value={settings.reasoningEffort ?? 'default'}
            options={efforts}
            onChange={(effort) => attempt(updateSettings({ reasoningEffort: effort === 'default' ? null : effort }))}
          />
        </SettingRow>
        <TypedRow
          name="contextWindow"
          label="Context size"
          description="In tokens. Set it only if the server does not report it."
          placeholder="Auto"
        />
        <TypedRow name="maxOutputTokens" label="Longest reply" description="In tokens." placeholder="Auto" />
      </SettingsSection>
      <datalist id={list}>
        {data?.flatMap(({ models }) => models.map(({ value }) => <option key={value} value={value} />))}
      </datalist>
    </>
  );
}
