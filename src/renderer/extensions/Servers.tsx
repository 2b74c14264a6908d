import { LogOut, RotateCw, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { type McpServerStatus, type McpState, mcpStateNames } from '../../shared/extensions.ts';
import { count } from '../../shared/format.ts';
import { client } from '../app/client.ts';
import { updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip, type Tone } from '../ui/Chip.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Field, Input, Switch } from '../ui/Input.tsx';
import { SettingRow } from '../ui/Setting.tsx';
import { Details, LogDetails } from './Details.tsx';

const tones: Partial<Record<McpState, Tone>> = {
  connecting: 'accent',
  connected: 'success',
  needs_sign_in: 'warning',
  untrusted: 'warning',
  failed: 'danger',
};

interface ServerProps {
  workspace: string;
  server: McpServerStatus;
}

export function ServerRow({ workspace, server }: ServerProps) {
  const { name, source, address, state, problem, tools, log } = server;
  return (
    <article aria-label={name}>
      <SettingRow
        label={
          <>
            {name} <Chip tone={tones[state]}>{mcpStateNames[state]}</Chip>
            {source !== 'config.json' && <Chip>{source}</Chip>}
          </>
        }
        description={
          <div className="mono truncate" title={address}>
            {address}
          </div>
        }
      >
        <Controls workspace={workspace} server={server} />
      </SettingRow>
      <div className="extensions-details stack">
        {problem && <Callout tone="danger">{problem}</Callout>}
        {tools.length > 0 && (
          <Details title={count(tools.length, 'tool')}>
            <dl className="extensions-box extensions-tools">
              {tools.map((tool) => (
                <div key={tool.name}>
                  <dt className="mono">{tool.name}</dt>
                  <dd className="muted">{tool.description}</dd>
                </div>
              ))}
            </dl>
          </Details>
        )}
        <LogDetails lines={log} />
      </div>
    </article>
  );
}

function Controls({ workspace, server: { name, source, state, signedIn } }: ServerProps) {
  const { settings, origins } = useSettings();
  const [removing, setRemoving] = useState(false);
  const server = { workspace, server: name };
  const others = settings.mcpDisabled.filter((other) => other !== name);
  const offInItsFile = state === 'disabled' && others.length === settings.mcpDisabled.length;

  const setEnabled = (on: boolean) =>
    updateSettings(
      { mcpDisabled: on ? others : [...others, name] },
      origins.mcpDisabled === 'project' ? 'project' : 'user',
    );
  const signIn = async () => window.open((await client.request('extensions/signIn', server)).url, '_blank', 'noopener');

  return (
    <>
      {state === 'needs_sign_in' && (
        <Button variant="primary" size="small" onClick={() => attempt(signIn)}>
          Sign in
        </Button>
      )}
      {signedIn && (
        <IconButton
          icon={LogOut}
          label="Sign out"
          onClick={() => attempt(client.request('extensions/signOut', server))}
        />
      )}
      {state !== 'disabled' && state !== 'untrusted' && (
        <IconButton
          icon={RotateCw}
          label="Restart"
          onClick={() => attempt(client.request('extensions/restart', server))}
        />
      )}
      {source === 'config.json' && <IconButton icon={Trash2} label="Remove" onClick={() => setRemoving(true)} />}
      <Switch
        label={`Use ${name}`}
        checked={state !== 'disabled'}
        disabled={offInItsFile}
        onChange={(on) => attempt(setEnabled(on))}
      />
      {removing && (
        <Dialog
          title={`Remove ${name}?`}
          onClose={() => setRemoving(false)}
          onSubmit={() => attempt(updateSettings({ mcpServers: { [name]: null } }))}
          actions={
            <Button type="submit" variant="danger">
              Remove server
            </Button>
          }
        >
          <p>Its entry is deleted from your settings. To keep the entry, switch the server off instead.</p>
        </Dialog>
      )}
    </>
  );
}

export function AddServer({ onClose }: { onClose(): void }) {
  const [name, setName] = useState('');
  const [address, setAddress] = useState('');
  const [problem, setProblem] = useState<string>();
  const add = () =>
    client.request('extensions/add', { name, address }).then(onClose, (error) => setProblem(messageOf(error)));

  return (
    <Dialog
      title="Add an MCP server"
      onClose={onClose}
      onSubmit={add}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!name.trim() || !address.trim()}>
            Add
          </Button>
        </>
      }
    >
      <Field label="Name">
        <Input value={name} maxLength={64} placeholder="docs" onChange={(event) => setName(event.target.value)} />
      </Field>
      <Field
        label="Command or URL"
        hint="A command runs outside the sandbox, in every project. Add only what you trust."
      >
        <Input
          className="mono"
          value={address}
          placeholder="npx -y some-server, or https://example.com/mcp"
          onChange={(event) => setAddress(event.target.value)}
        />
      </Field>
      {problem && <Callout tone="danger">{problem}</Callout>}
    </Dialog>
  );
}
