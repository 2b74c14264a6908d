import { Settings2 } from 'lucide-react';
import { checkers, maxSendBacks } from '../../shared/checks.ts';
import { appOwner } from '../../shared/drafts.ts';
import { useRequest } from '../app/use-request.ts';
import { SavedInput } from '../settings/SavedInput.tsx';
import { useProjectId } from '../state/projects.ts';
import { useSettings } from '../state/settings.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Switch } from '../ui/Input.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { chooseCheckers, type SettingsTarget, save } from './actions.ts';
import { CheckerOptions, DestinationSelect } from './CheckerOptions.tsx';
import { checkerWords, optionsSummary } from './results.ts';

function Programs({ workspace }: { workspace: string }) {
  const { data, error } = useRequest('checks/programs', { workspace });
  return (
    <SettingsSection title="Programs" description="A checker whose program is missing shows as not run.">
      {!data && <SettingRow label={error ?? 'Looking…'} />}
      {data?.map(({ name, state, detail, remedy }) => (
        <SettingRow key={name} label={name} description={[detail, remedy].filter(Boolean).join('. ')}>
          <Chip tone={state === 'ok' ? 'success' : 'warning'}>{state === 'ok' ? 'Installed' : 'Missing'}</Chip>
        </SettingRow>
      ))}
    </SettingsSection>
  );
}

export default function ChecksPage() {
  const { settings, origins } = useSettings();
  const { gate, formatAfterEdit } = settings;
  const workspace = useProjectId();
  const [destination = 'user', setDestination] = useStoredDraft<SettingsTarget>(
    workspace ?? appOwner,
    'checks.destination',
  );
  return (
    <>
      <SettingsSection
        title="Automatic checks"
        action={<DestinationSelect value={destination} onChange={setDestination} />}
      >
        <SettingRow
          label="Check each turn"
          description={`A turn that changed files ends when its checks pass. Failures go back to the model up to ${maxSendBacks} times.`}
          origin={origins['gate.enabled']}
        >
          <Switch
            label="Check each turn"
            checked={gate.enabled}
            onChange={(enabled) => save({ gate: { enabled } }, destination)}
          />
        </SettingRow>
        <SettingRow
          label="Time for the base"
          description="Seconds that a check may take on a copy of the files from before the change. With 0, every failure counts as new."
          origin={origins['gate.baseline']}
        >
          <SavedInput
            aria-label="Time for the base in seconds"
            type="number"
            min={0}
            value={String(gate.baseline)}
            path="gate.baseline"
            destination={destination}
            parse={Number}
          />
        </SettingRow>
        <SettingRow
          label="Format after each edit"
          description="With the project's own formatter, in trusted projects."
          origin={origins.formatAfterEdit}
        >
          <Switch
            label="Format after each edit"
            checked={formatAfterEdit}
            onChange={(on) => save({ formatAfterEdit: on }, destination)}
          />
        </SettingRow>
      </SettingsSection>
      <SettingsSection title="Checkers">
        {checkers.map((checker) => {
          const { title, description } = checkerWords[checker];
          return (
            <SettingRow key={checker} label={title} description={description} origin={origins['gate.checkers']}>
              <span className="small faint truncate">{optionsSummary(gate[checker])}</span>
              <Popover
                align="end"
                label={`${title} settings`}
                className="checks-editor"
                trigger={<IconButton icon={Settings2} label={`${title} settings`} />}
              >
                <CheckerOptions checker={checker} destination={destination} />
              </Popover>
              <Switch
                label={title}
                checked={gate.checkers.includes(checker)}
                onChange={(chosen) => chooseCheckers(checker, chosen, destination)}
              />
            </SettingRow>
          );
        })}
      </SettingsSection>
      {workspace && <Programs workspace={workspace} />}
    </>
  );
}
