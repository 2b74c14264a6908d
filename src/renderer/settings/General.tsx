import { Monitor, Moon, Sun } from 'lucide-react';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { updateSettings, useDefaults } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Switch } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { TypedSetting } from './TypedSetting.tsx';

const themes = [
  { value: 'system', label: 'Match the system', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const;

const save = (name: string, value: unknown) => attempt(updateSettings({ [name]: value }));

interface RowProps<Name> {
  name: Name;
  label: string;
  description: string;
}

function SwitchRow({ name, label, description }: RowProps<'notifications' | 'clarify' | 'download' | 'debug'>) {
  const { settings, origins } = useDefaults();
  return (
    <SettingRow label={label} description={description} origin={origins[name]}>
      <Switch label={label} checked={settings[name]} onChange={(checked) => save(name, checked)} />
    </SettingRow>
  );
}

function Trust({ workspace }: { workspace: string }) {
  const { data, reload } = useRequest('workspaces/trust', { workspace }, ['settings/changed']);
  const setTrust = (trusted: boolean) =>
    attempt(client.request('workspaces/setTrust', { workspace, trusted }).then(reload));
  return (
    <SettingsSection title="This project" description={workspace}>
      <SettingRow
        label="Trust this project"
        description="Its own settings apply in full, and Tenon may start programs that it supplies."
      >
        <Switch label="Trust this project" checked={data?.state === 'trusted'} disabled={!data} onChange={setTrust} />
      </SettingRow>
    </SettingsSection>
  );
}

export default function General() {
  const { settings, origins } = useDefaults();
  const workspace = useProjectId();
  return (
    <>
      <SettingsSection title="Window">
        <SettingRow label="Theme" origin={origins.theme}>
          <Select label="Theme" value={settings.theme} options={themes} onChange={(theme) => save('theme', theme)} />
        </SettingRow>
        <SwitchRow
          name="notifications"
          label="Notifications"
          description="When a card waits or a turn ends while you are looking elsewhere."
        />
        <TypedSetting
          path="editor"
          value={settings.editor}
          placeholder="Find one"
          label="Your editor"
          description="A command, which may hold {file} and {line}."
        />
      </SettingsSection>
      <SettingsSection title="Runs">
        <TypedSetting
          path="maxSteps"
          value={settings.maxSteps}
          numeric
          placeholder={String(defaultMaxSteps.attended)}
          label="Steps in a turn"
          description="Model requests before Tenon offers to continue."
        />
        <TypedSetting
          path="maxCost"
          value={settings.maxCost}
          numeric
          placeholder="None"
          label="Spending cap"
          description="US dollars that one session may spend."
        />
        <SwitchRow name="clarify" label="Questions" description="The model may ask you when it is unsure." />
        <SwitchRow
          name="download"
          label="Downloads"
          description="Fetch language servers and models when they are needed."
        />
        <SwitchRow name="debug" label="Debug log" description="Written to Tenon’s home folder, with secrets removed." />
      </SettingsSection>
      {workspace && <Trust workspace={workspace} />}
    </>
  );
}
