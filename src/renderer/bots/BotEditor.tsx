import { X } from 'lucide-react';
import { type ChangeEvent, type FormEvent, useId, useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { toolGroups, workModes } from '../../shared/modes.ts';
import type { BotDraft } from '../../shared/protocol/bots.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { workOptions } from '../composer/Modes.tsx';
import { policyOptions } from '../permissions/policies.ts';
import { useProjectId } from '../state/projects.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Field, Input, TextArea } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';
import { Select } from '../ui/Menu.tsx';
import { SettingsSection } from '../ui/Setting.tsx';

type Tools = BotDraft['tools'];

/** Any name is accepted, since the tools of a plugin or an MCP server may not be loaded now. */
function AddTool({ listed, onAdd }: { listed: string[]; onAdd(key: string): void }) {
  const workspace = useProjectId();
  const { data } = useRequest('permissions/list', workspace ? { workspace, mode: 'build' } : undefined);
  const known = new Set([...toolGroups, ...(data?.tools.map(({ tool }) => tool) ?? [])]);
  const [typed, setTyped] = useState('');
  const suggestions = useId();
  const key = typed.trim();
  const add = () => {
    if (key && !listed.includes(key)) onAdd(key);
    setTyped('');
  };
  return (
    <div className="row bot-add">
      <Input
        aria-label="Tool or group"
        placeholder="A tool or a group, such as shell or git_diff"
        list={suggestions}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => {
          if (!pressed(event, 'Enter')) return;
          event.preventDefault();
          add();
        }}
      />
      <datalist id={suggestions}>
        {[...known].map((name) => !listed.includes(name) && <option key={name} value={name} />)}
      </datalist>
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
              <td className="mono">{key}</td>
              {workModes.map((mode) => (
                <td key={mode}>
                  <Select
                    label={`${key} in ${mode} mode`}
                    variant="ghost"
                    size="small"
                    value={byMode[mode] ?? 'deny'}
                    options={policyOptions}
                    onChange={(policy) => put(key, { ...byMode, [mode]: policy })}
                  />
                </td>
              ))}
              <td>
                <IconButton icon={X} label={`Remove ${key}`} onClick={() => drop(key)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <AddTool listed={Object.keys(tools)} onAdd={(key) => put(key, { build: 'ask', plan: 'ask', assess: 'ask' })} />
    </SettingsSection>
  );
}

interface BotEditorProps {
  /** A new one has no name yet. */
  bot: BotDraft;
  taken: string[];
  onClose(): void;
}

export function BotEditor({ bot, taken, onClose }: BotEditorProps) {
  const [draft, setDraft] = useState(bot);
  const [problem, setProblem] = useState<string>();
  const isNew = bot.name === '';

  const bound = (part: Exclude<keyof BotDraft, 'tools'>) => ({
    value: draft[part] ?? '',
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setDraft({ ...draft, [part]: target.value }),
  });

  function save(event: FormEvent) {
    event.preventDefault();
    const name = draft.name.trim().replace(/^@/, '').toLowerCase();
    if (isNew && taken.includes(name)) return setProblem(`There is a bot called ${name} already.`);
    client
      .request('bots/save', { bot: { ...draft, name, model: draft.model?.trim() || undefined } })
      .then(onClose, (error) => setProblem(messageOf(error)));
  }

  return (
    <form className="stack bot-editor" aria-label={isNew ? 'New bot' : `@${bot.name}`} data-own-keys onSubmit={save}>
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
