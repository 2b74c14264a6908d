import { Plus, Trash2 } from 'lucide-react';
import { useId, useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import { toolGroups, type WorkMode } from '../../shared/modes.ts';
import type { Params } from '../../shared/protocol/index.ts';
import type { PermissionsView, Policy, RuleView, ToolPermission } from '../../shared/protocol/permissions.ts';
import { reachLabels } from '../../shared/tool-labels.ts';
import { useRequest } from '../app/use-request.ts';
import { workOptions } from '../composer/Modes.tsx';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { layerWords, policyOptions, policyWords, setRule } from './policies.ts';

const modes = [
  { value: 'any', label: 'In every mode' },
  ...workOptions.map(({ value }) => ({ value, label: `In ${value} mode` })),
] as const;

const layers = [
  { value: 'user', label: 'For all projects', description: 'In your own permissions.json' },
  { value: 'project', label: 'For this project', description: 'In .tenon/permissions.json; an allow needs trust' },
] as const;

function AddRule({ tools }: { tools: ToolPermission[] }) {
  const keys = new Set([...tools.map(({ tool }) => tool), ...toolGroups, ...Object.keys(reachLabels)]);
  const list = useId();
  const [key, setKey] = useState('run_command');
  const [pattern, setPattern] = useState('');
  const [policy, setPolicy] = useState<Policy>('ask');
  const [mode, setMode] = useState<WorkMode | 'any'>('any');
  const [layer, setLayer] = useState<'user' | 'project'>('user');
  const place = {
    layer,
    key: key.trim(),
    pattern: pattern.trim() || undefined,
    mode: mode === 'any' ? undefined : mode,
  };

  return (
    <FormDialog title="Add a rule" verb="Add" disabled={!place.key} submit={() => setRule(place, policy)}>
      <Field
        label="Tool or group"
        hint="Or hosts, network, unsandboxed or protected, which an ordinary allow rule never covers."
      >
        <Input className="mono" list={list} value={key} onChange={({ target }) => setKey(target.value)} />
      </Field>
      <datalist id={list}>
        {[...keys].sort().map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Field label="Pattern" hint="A command, a path or a host, where * stands for anything. Empty covers every call.">
        <Input
          className="mono"
          placeholder="git push *"
          value={pattern}
          onChange={({ target }) => setPattern(target.value)}
        />
      </Field>
      <div className="row rule-choices">
        <Select label="Policy" value={policy} options={policyOptions} onChange={setPolicy} />
        <Select label="Work mode" value={mode} options={modes} onChange={setMode} />
        <Select label="Saved" value={layer} options={layers} onChange={setLayer} />
      </div>
    </FormDialog>
  );
}

const inactiveWords = { replaced: 'Replaced by a later rule', untrusted: 'Waits for trust' };

function RuleRow({ rule }: { rule: RuleView }) {
  const { key, pattern, mode, policy, layer, inactive } = rule;
  const name = revealed([key, pattern].filter(Boolean).join(' '));
  // A built-in rule cannot be edited, so changing it adds a user rule that replaces it.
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

export function TryCommand({ where }: { where: Params<'permissions/list'> }) {
  const [command, setCommand] = useState('');
  const asked = command.trim() ? { ...where, command } : undefined;
  const { data: verdict, error } = useRequest('permissions/try', asked, ['settings/changed']);
  return (
    <SettingsSection title="Try a command" description="See what the rules would decide. Nothing is run.">
      <div className="stack rule-try">
        <Input
          className="mono"
          aria-label="Command to try"
          placeholder="npm test && git push"
          value={command}
          onChange={({ target }) => setCommand(target.value)}
        />
        <p className="row small muted" role="status" aria-label="Verdict" hidden={!asked}>
          {verdict && <Chip tone={policyWords[verdict.policy].tone}>{policyWords[verdict.policy].label}</Chip>}
          <span className="grow">
            {verdict?.policy === 'allow' ? 'It runs without a card.' : (verdict?.reason ?? error)}
          </span>
        </p>
      </div>
    </SettingsSection>
  );
}
