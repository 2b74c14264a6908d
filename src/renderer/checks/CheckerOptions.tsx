import { Check, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Checker, linterNames, submodes } from '../../shared/checks.ts';
import { useRequest } from '../app/use-request.ts';
import { SavedInput } from '../settings/SavedInput.tsx';
import { useProjectId } from '../state/projects.ts';
import { useSettings } from '../state/settings.ts';
import { IconButton, MenuButton } from '../ui/Button.tsx';
import { Menu, MenuItem, type Option, Select } from '../ui/Menu.tsx';
import { SettingRow } from '../ui/Setting.tsx';
import { type SettingsTarget, save } from './actions.ts';

/** Where changes are saved. A session overrides its project, which overrides the user's settings. */
export function DestinationSelect({
  value,
  onChange,
}: {
  value: SettingsTarget;
  onChange(value: SettingsTarget): void;
}) {
  const workspace = useProjectId();
  const { data: trust } = useRequest('workspaces/trust', workspace ? { workspace } : undefined, ['settings/changed']);
  const projectNote = trust?.state === 'trusted' ? 'In .tenon/config.json' : 'Applies once the project is trusted';
  const options: Option<SettingsTarget>[] = [
    { value: 'session', label: 'For this session', description: 'Overrides the other two' },
    { value: 'project', label: 'For this project', description: projectNote },
    { value: 'user', label: 'For all projects', description: 'In your own settings' },
  ];
  return (
    <Select
      label="Save changes"
      size="small"
      value={value}
      options={workspace ? options : options.slice(-1)}
      onChange={onChange}
    />
  );
}

const meanings: Record<string, string> = {
  'mode block': 'Failures go back to the model',
  'mode report': 'Failures are only shown',
  'submode changed': 'Only tests related to the change',
  'submode full': 'The whole suite',
  'submode strict': 'Warnings count',
  'submode lenient': 'Only errors count',
  'submode quick': 'Patterns that are nearly always bugs',
  'submode deep': 'Data flow and audit rules too',
  'scope changed': 'What changed, and what depends on it',
  'scope workspace': 'The whole project',
};

const configWords: Partial<Record<Checker, string>> = {
  test: 'Config file',
  lint: 'Config file',
  sast: 'Rules',
  judge: 'Criteria file',
};

const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** Each row shows the value in effect and the layer that it comes from. Changes are saved at once. */
export function CheckerOptions({ checker, destination }: { checker: Checker; destination: SettingsTarget }) {
  const { settings, origins } = useSettings();
  const options = settings.gate[checker];
  const set = (key: string, value: unknown) => save({ gate: { [checker]: { [key]: value } } }, destination);

  function row(key: string, label: string, control: ReactNode) {
    const origin = origins[`gate.${checker}.${key}`];
    return (
      <SettingRow label={label} origin={origin}>
        {origin === destination && (
          <IconButton icon={Undo2} label={`Inherit ${label}`} onClick={() => set(key, null)} />
        )}
        {control}
      </SettingRow>
    );
  }

  function select(key: string, label: string, value: string, values: readonly string[]) {
    const choices = values.map((each) => ({
      value: each,
      label: capital(each),
      description: meanings[`${key} ${each}`],
    }));
    return row(
      key,
      label,
      <Select label={label} size="small" value={value} options={choices} onChange={(next) => set(key, next)} />,
    );
  }

  function text(key: string, label: string, value: string | undefined, placeholder: string) {
    return row(
      key,
      label,
      <SavedInput
        aria-label={label}
        path={`gate.${checker}.${key}`}
        destination={destination}
        value={value ?? ''}
        placeholder={placeholder}
      />,
    );
  }

  function linterMenu(chosen: string[]) {
    const shown = chosen.join(', ') || 'Detected';
    const toggle = (name: string) =>
      chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name];
    return (
      <Menu
        trigger={
          <MenuButton variant="secondary" aria-label={`Linters: ${shown}`}>
            {shown}
          </MenuButton>
        }
      >
        {linterNames.map((name) => (
          <MenuItem
            key={name}
            icon={chosen.includes(name) ? Check : undefined}
            onSelect={() => set('linters', toggle(name))}
          >
            {name}
          </MenuItem>
        ))}
      </Menu>
    );
  }

  const configLabel = configWords[checker];
  return (
    <div className="checks-options">
      {select('mode', 'Mode', options.mode, ['block', 'report'])}
      {(checker === 'test' || checker === 'lint' || checker === 'sast') &&
        select('submode', 'Submode', settings.gate[checker].submode, submodes[checker])}
      {select('scope', 'Scope', options.scope, ['changed', 'workspace'])}
      {checker === 'lint' && row('linters', 'Linters', linterMenu(settings.gate.lint.linters))}
      {text('path', 'Path', options.path, 'Everywhere')}
      {configLabel && text('config', configLabel, 'config' in options ? options.config : undefined, 'Default')}
      {row(
        'timeout',
        'Timeout (s)',
        <SavedInput
          aria-label="Timeout in seconds"
          type="number"
          min={1}
          max={86_400}
          value={String(options.timeout)}
          path={`gate.${checker}.timeout`}
          destination={destination}
          parse={Number}
        />,
      )}
    </div>
  );
}
