import { Monitor, Moon, Sun } from 'lucide-react';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Input, Switch } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';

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
  const { settings, origins } = useSettings();
  return (
    <SettingRow label={label} description={description} origin={origins[name]}>
      <Switch label={label} checked={settings[name]} onChange={(checked) => save(name, checked)} />
    </SettingRow>
  );
}

interface NumberProps extends RowProps<'maxSteps' | 'maxCost'> {
  step: number;
  /** What applies when the field is empty. */
  placeholder: string;
}

function NumberRow({ name, label, description, step, placeholder }: NumberProps) {
  const { settings, origins } = useSettings();
  const commit = (input: HTMLInputElement) => {
    const value = input.value === '' ? null : input.valueAsNumber;
    if (input.reportValidity() && value !== (settings[name] ?? null)) void save(name, value);
  };
  return (
    <SettingRow label={label} description={description} origin={origins[name]}>
      <Input
        key={settings[name]}
        type="number"
        aria-label={label}
        placeholder={placeholder}
        min={step}
        step={step}
        defaultValue={settings[name]}
        onBlur={(event) => commit(event.currentTarget)}
        onKeyDown={(event) => pressed(event, 'Enter') && commit(event.currentTarget)}
      />
    </SettingRow>
  );
}

function EditorRow() {
  const { settings, origins } = useSettings();
  const commit = ({ value }: HTMLInputElement) =>
    value.trim() !== (settings.editor ?? '') && save('editor', value.trim() || null);
  return (
    <SettingRow label="Your editor" description="A command, which may hold {file} and {line}." origin={origins.editor}>
      <Input
        key={settings.editor}
        aria-label="Your editor"
        placeholder="Find one"
        defaultValue={settings.editor}
        onBlur={(event) => commit(event.currentTarget)}
        onKeyDown={(event) => pressed(event, 'Enter') && commit(event.currentTarget)}
      />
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
  const { settings, origins } = useSettings();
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
        <EditorRow />
      </SettingsSection>
      <SettingsSection title="Runs">
        <NumberRow
          name="maxSteps"
          step={1}
          placeholder={String(defaultMaxSteps.attended)}
          label="Steps in a turn"
          description="Model requests before Tenon offers to continue."
        />
        <NumberRow
          name="maxCost"
          step={0.01}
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
