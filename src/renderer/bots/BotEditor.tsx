import { X } from 'lucide-react';
import { type ChangeEvent, type FormEvent, useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { toolGroups, workModes } from '../../shared/modes.ts';
import type { BotDraft } from '../../shared/protocol/bots.ts';
import { toolLabel, toolLabels } from '../../shared/tool-labels.ts';
import { client } from '../app/client.ts';
import { workOptions } from '../composer/Modes.tsx';
import { policyOptions } from '../permissions/policies.ts';
import { keyFrom, ToolInput } from '../permissions/ToolInput.tsx';
import { useProjectId } from '../state/projects.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Field, Input, TextArea } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';
import { Select } from '../ui/Menu.tsx';
import { SettingsSection } from '../ui/Setting.tsx';

type Tools = BotDraft['tools'];

/** Any name can be typed, for the tools of plugins and MCP servers. Saving refuses one that is no tool. */
function AddTool({ listed, onAdd }: { listed: string[]; onAdd(key: string): void }) {
  const [typed, setTyped] = useState('');
  const key = keyFrom(typed);
  const add = () => {
    if (key && !listed.includes(key)) onAdd(key);
    setTyped('');
  };
  return (
    <div className="row bot-add">
      <ToolInput
        aria-label="Tool or group"
        placeholder="A tool or a group, such as Commands"
        keys={[...new Set([...toolGroups, ...Object.keys(toolLabels)])].filter((name) => !listed.includes(name))}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => {
          if (!pressed(event, 'Enter')) return;
          event.preventDefault();
          add();
        }}
      />
      <Button disabled={!key} onClick={add}>
        Add
      </Button>
    </div>
  );
}

function BotTools({ tools, onChange }: { tools: Tools; onChange(tools: Tools): void }) {
  const put = (key: string, byMode: Tools[string]) => onChange({ ...tools, [key]: byMode });
  const drop = (key: string) => onChange(Object.fromEntries(Object.entries(tools).filter(([other]) => other !== key)));
  return (
    <SettingsSection title="Tools" description="What is not listed is denied. A bot never gets more than the session.">
      <table className="bot-tools">
        <thead>
          <tr>
            <th>Tool or group</th>
            {workOptions.map(({ label }) => (
              <th key={label}>{label}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {Object.entries(tools).map(([key, byMode]) => (
            <tr key={key}>
              <td>{toolLabel(key)}</td>
              {workModes.map((mode) => (
                <td key={mode}>
                  <Select
                    label={`${toolLabel(key)} in ${mode} mode`}
                    variant="ghost"
                    size="small"
                    value={byMode[mode] ?? 'deny'}
                    options={policyOptions}
                    onChange={(policy) => put(key, { ...byMode, [mode]: policy })}
                  />
                </td>
              ))}
              <td>
                <IconButton icon={X} label={`Remove ${toolLabel(key)}`} onClick={() => drop(key)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <AddTool listed={Object.keys(tools)} onAdd={(key) => put(key, { build: 'ask', plan: 'ask', assess: 'ask' })} />
    </SettingsSection>
  );
}

export interface BotForm {
  draft: BotDraft;
  isNew: boolean;
}

export function BotEditor({
  form,
  onChange,
  onClose,
}: {
  form: BotForm;
  onChange(form: BotForm): void;
  onClose(): void;
}) {
  const { draft, isNew } = form;
  const setDraft = (next: BotDraft) => onChange({ draft: next, isNew });
  const workspace = useProjectId();
  const [problem, setProblem] = useState<string>();

  const bound = (part: Exclude<keyof BotDraft, 'tools'>) => ({
    value: draft[part] ?? '',
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setDraft({ ...draft, [part]: target.value }),
  });

  function save(event: FormEvent) {
    event.preventDefault();
    const name = draft.name.trim().replace(/^@/, '').toLowerCase();
    client
      .request('bots/save', { bot: { ...draft, name, model: draft.model?.trim() || undefined }, isNew, workspace })
      .then(onClose, (error) => setProblem(messageOf(error)));
  }

  return (
    <form className="stack bot-editor" aria-label={isNew ? 'New bot' : `@${draft.name}`} data-own-keys onSubmit={save}>
      <div className="bot-names">
        <Field label="Name">
          <Input autoFocus={isNew} required disabled={!isNew} placeholder="tester" {...bound('name')} />
        </Field>
        <Field label="Model">
          <Input placeholder="The session’s" {...bound('model')} />
        </Field>
      </div>
      <Field label="Description" hint="Other bots read this when they choose whom to hand work to.">
        <Input autoFocus={!isNew} {...bound('description')} />
      </Field>
      <Field label="Instructions">
        <TextArea {...bound('instructions')} />
      </Field>
      <BotTools tools={draft.tools} onChange={(tools) => setDraft({ ...draft, tools })} />
      {problem && (
        <div role="alert">
          <Callout tone="danger">{problem}</Callout>
        </div>
      )}
      <div className="row">
        <span className="grow" />
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary">
          Save
        </Button>
      </div>
    </form>
  );
}
