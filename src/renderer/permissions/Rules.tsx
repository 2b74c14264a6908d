import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { revealed } from '../../shared/escape.ts';
import type { WorkMode } from '../../shared/modes.ts';
import type { Params } from '../../shared/protocol/index.ts';
import type { PermissionsView, Policy, RuleView } from '../../shared/protocol/permissions.ts';
import { builtInKeys, inUserWords, toolLabel } from '../../shared/tool-labels.ts';
import { useRequest } from '../app/use-request.ts';
import { workOptions } from '../composer/Modes.tsx';
import { currentProjectId } from '../state/projects.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { layerWords, policyOptions, policyWords, setRule } from './policies.ts';
import { keyFrom, ToolInput } from './ToolInput.tsx';

const modes = [
  { value: 'any', label: 'In every mode' },
  ...workOptions.map(({ value }) => ({ value, label: `In ${value} mode` })),
] as const;

const layers = [
  { value: 'user', label: 'For all projects', description: 'In your own permissions.json' },
  { value: 'project', label: 'For this project', description: 'In .tenon/permissions.json; an allow needs trust' },
] as const;

interface RuleForm {
  tool: string;
  pattern: string;
  policy: Policy;
  mode: WorkMode | 'any';
  layer: 'user' | 'project';
}

const newRule: RuleForm = { tool: toolLabel('run_command'), pattern: '', policy: 'ask', mode: 'any', layer: 'user' };

function AddRule() {
  const [form = newRule, setForm] = useStoredDraft<RuleForm>(currentProjectId(), 'rule');
  const { tool, pattern, policy, mode, layer } = form;
  const change = (part: Partial<RuleForm>) => setForm({ ...form, ...part });
  const discard = () => setForm(undefined);
  const rule = {
    layer,
    key: keyFrom(tool),
    pattern: pattern.trim() || undefined,
    mode: mode === 'any' ? undefined : mode,
  };

  return (
    <FormDialog
      title="Add a rule"
      verb="Add"
      disabled={!rule.key}
      submit={() => setRule(rule, policy).then(discard)}
      onCancel={discard}
    >
      <Field label="Tool or group" hint="The network, leaving the sandbox and protected files need rules of their own.">
        <ToolInput keys={builtInKeys} value={tool} onChange={({ target }) => change({ tool: target.value })} />
      </Field>
      <Field label="Pattern" hint="A command, a path or a host, where * stands for anything. Empty covers every call.">
        <Input
          className="mono"
          placeholder="git push *"
          value={pattern}
          onChange={({ target }) => change({ pattern: target.value })}
        />
      </Field>
      <div className="row rule-choices">
        <Select label="Policy" value={policy} options={policyOptions} onChange={(policy) => change({ policy })} />
        <Select label="Work mode" value={mode} options={modes} onChange={(mode) => change({ mode })} />
        <Select label="Saved" value={layer} options={layers} onChange={(layer) => change({ layer })} />
      </div>
    </FormDialog>
  );
}

const inactiveWords = {
  replaced: 'Replaced by a later rule',
  untrusted: 'Waits for trust',
  inherited: 'Can only restrict here',
  unknown: 'No such tool',
  otherServer: 'For another server of this name',
};

function RuleRow({ rule }: { rule: RuleView }) {
  const { key, mode, policy, layer, inactive } = rule;
  const fromCard = layer === 'granted' || layer === 'session';
  // There it is the fingerprint of the server.
  const pattern = fromCard && key.startsWith('mcp__') ? undefined : rule.pattern;
  const name = revealed([toolLabel(key), pattern].filter(Boolean).join(' '));
  // A built-in rule cannot be edited, so changing it adds a user rule that replaces it.
  const isReadOnly = layer === 'inherited' || layer === 'claude';
  const place = { ...rule, layer: layer === 'bundled' || isReadOnly ? 'user' : layer } as const;
  const label = (
    <>
      <span className={inactive && 'faint'}>{revealed(toolLabel(key))}</span>
      {pattern && <code className="rule-pattern">{revealed(pattern)}</code>}
      {mode && <Chip>in {mode} mode</Chip>}
      {inactive && <Chip tone="warning">{inactiveWords[inactive]}</Chip>}
    </>
  );
  return (
    <SettingRow label={label} description={layerWords[layer]}>
      {!fromCard && (
        <Select
          label={`Rule for ${name}`}
          variant="ghost"
          size="small"
          value={policy}
          options={policyOptions}
          disabled={isReadOnly}
          onChange={(next) => attempt(setRule(place, next))}
        />
      )}
      {layer !== 'bundled' && !isReadOnly && (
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

export function Rules({ view: { rules } }: { view: PermissionsView }) {
  const add = (
    <Button size="small" icon={Plus} onClick={() => showDialog(<AddRule />)}>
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
        <RuleRow key={JSON.stringify([rule.layer, rule.key, rule.pattern, rule.mode, rule.prefix])} rule={rule} />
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
            {verdict?.policy === 'allow' ? 'It runs without a card.' : inUserWords(verdict?.reason ?? error ?? '')}
          </span>
        </p>
      </div>
    </SettingsSection>
  );
}
