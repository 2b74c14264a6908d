import type { RuleView } from '../../shared/protocol/permissions.ts';
import { registriesPattern } from '../../shared/registries.ts';
import { SavedInput } from '../settings/SavedInput.tsx';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Switch } from '../ui/Input.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { setRule } from './policies.ts';

const registries = { layer: 'user', key: 'hosts', pattern: registriesPattern } as const;

/** What sandboxed commands reach beyond the project. */
export function Reach({ rules }: { rules: RuleView[] }) {
  const { settings, origins } = useSettings();
  const allowed = rules.some(
    ({ layer, key, pattern, policy, mode }) =>
      layer === registries.layer &&
      key === registries.key &&
      pattern === registries.pattern &&
      policy === 'allow' &&
      !mode,
  );
  return (
    <SettingsSection title="Beyond the project" description="A command asks before it connects to a new host or port.">
      <SettingRow
        label="Package registries"
        description="Allow npm, PyPI, crates.io, the Go proxy, Maven Central and their like, in every project."
      >
        <Switch
          label="Package registries"
          checked={allowed}
          onChange={(allow) => attempt(setRule(registries, allow ? 'allow' : null))}
        />
      </SettingRow>
      <SettingRow
        label="Writable folders"
        description="Separated by commas. Changes there cannot be undone."
        origin={origins['sandbox.writable']}
      >
        <SavedInput
          aria-label="Writable folders"
          placeholder="None"
          value={settings.sandbox.writable.join(', ')}
          path="sandbox.writable"
          destination="user"
          parse={(text) => text.split(',').flatMap((folder) => folder.trim() || [])}
        />
      </SettingRow>
    </SettingsSection>
  );
}
