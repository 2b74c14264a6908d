import { useId } from 'react';
import { useRequest } from '../app/use-request.ts';
import { TypedSetting } from '../settings/TypedSetting.tsx';
import { useProjectId } from '../state/projects.ts';
import { updateSettings, useDefaults } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Callout } from '../ui/Callout.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { efforts } from './choice.ts';
import { Providers } from './Providers.tsx';

export default function ModelsPage() {
  const { settings, origins } = useDefaults();
  const { data, error, reload } = useRequest('models/list', { workspace: useProjectId(), refresh: true });
  const list = useId();
  return (
    <>
      {error && <Callout tone="danger">{error}</Callout>}
      <Providers listed={data} reload={reload} />
      <SettingsSection title="Defaults">
        <TypedSetting
          path="model"
          value={settings.model}
          label="Model"
          description="For new sessions. Each keeps its model until you choose another in its message box."
          placeholder="provider:model"
          list={list}
        />
        <TypedSetting
          path="fallbackModel"
          value={settings.fallbackModel}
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
        <TypedSetting
          path="contextWindow"
          value={settings.contextWindow}
          numeric
          label="Context size"
          description="In tokens. Set it only if the server does not report it."
          placeholder="Auto"
        />
        <TypedSetting
          path="maxOutputTokens"
          value={settings.maxOutputTokens}
          numeric
          label="Longest reply"
          description="In tokens."
          placeholder="Auto"
        />
      </SettingsSection>
      <datalist id={list}>
        {data?.flatMap(({ models }) => models.map(({ value }) => <option key={value} value={value} />))}
      </datalist>
    </>
  );
}
