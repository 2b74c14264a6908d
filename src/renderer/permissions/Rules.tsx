import { Plus, Trash2 } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import type { PermissionsView, RuleView } from '../../shared/protocol/permissions.ts';
import { showDialog } from '../state/dialogs.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { AddRule } from './AddRule.tsx';
import { setRule } from './actions.ts';
import { layerWords, policyOptions } from './words.ts';

const inactiveWords = { replaced: 'Replaced by a later rule', untrusted: 'Waits for trust' };

function RuleRow({ rule }: { rule: RuleView }) {
  const { key, pattern, mode, policy, layer, inactive } = rule;
  const name = revealed([key, pattern].filter(Boolean).join(' '));
  // The built-in file is not the user's to change; a rule of their own replaces its rule.
  const place = { ...rule, layer: layer === 'bundled' ? 'user' : layer } as const;
  const label = (
    <>
      <code className={inactive && 'faint'}>{revealed(key)}</code>
      {pattern && <code className="rule-pattern">{revealed(pattern)}</code>}
      {mode && <Chip>in {mode} mode</Chip>}
      {inactive && <Chip tone="warning">{inactiveWords[inactive]}</Chip>}
    </>
  );
  return (
    <SettingRow label={label} description={layerWords[layer]}>
      {layer !== 'granted' && layer !== 'session' && (
        <Select
          label={`Rule for ${name}`}
          variant="ghost"
          size="small"
          value={policy}
          options={policyOptions}
          onChange={(next) => attempt(setRule(place, next))}
        />
      )}
      {layer !== 'bundled' && (
        <IconButton
          once
          icon={Trash2}
          label={`Remove the rule for ${name}`}
          onClick={() => attempt(setRule(place, null))}
        />
      )}
    </SettingRow>
  );
}

export function Rules({ view: { rules, tools } }: { view: PermissionsView }) {
  const add = (
    <Button size="small" icon={Plus} onClick={() => showDialog(<AddRule tools={tools} />)}>
      Add rule
    </Button>
  );
  return (
    <SettingsSection
      title="Rules"
      description="They override the approval mode. Any deny wins; otherwise the most specific rule does."
      action={add}
    >
      {rules.length === 0 && (
        <SettingRow label="No rules yet" description="Add one, or choose Always allow on a card." />
      )}
      {rules.map((rule) => (
        <RuleRow key={JSON.stringify([rule.layer, rule.key, rule.pattern, rule.mode])} rule={rule} />
      ))}
    </SettingsSection>
  );
}
