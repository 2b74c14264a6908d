import { LogOut, Pencil, RotateCw, Trash2 } from 'lucide-react';
import { type McpServerStatus, type McpState, mcpStateNames } from '../../shared/extensions.ts';
import { count } from '../../shared/format.ts';
import { client } from '../app/client.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip, type Tone } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Switch } from '../ui/Input.tsx';
import { SettingRow } from '../ui/Setting.tsx';
import { Details, LogDetails } from './Details.tsx';
import { ServerDialog } from './ServerDialog.tsx';

const tones: Partial<Record<McpState, Tone>> = {
  connecting: 'accent',
  connected: 'success',
  needs_sign_in: 'warning',
  untrusted: 'warning',
  failed: 'danger',
};

const ownSources: Partial<Record<McpServerStatus['source'], string>> = {
  'config.json': 'All projects',
  'project-servers.json': 'This project',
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
            <Chip>{ownSources[source] ?? source}</Chip>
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

function confirmRemove(name: string, workspace: string) {
  showDialog(
    <FormDialog
      title={`Remove ${name}?`}
      verb="Remove server"
      danger
      submit={() => client.request('extensions/remove', { name, workspace })}
    >
      <p className="muted">Its entry and its key are deleted. To keep them, switch the server off instead.</p>
    </FormDialog>,
  );
}

function Controls({ workspace, server: status }: ServerProps) {
  const { name, source, state, signedIn, offInItsFile } = status;
  const server = { workspace, server: name };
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
      {source === 'config.json' && (
        <IconButton icon={Pencil} label="Edit" onClick={() => showDialog(<ServerDialog server={status} />)} />
      )}
      {source in ownSources && (
        <IconButton icon={Trash2} label="Remove" onClick={() => confirmRemove(name, workspace)} />
      )}
      <Switch
        label={`Use ${name}`}
        checked={state !== 'disabled'}
        disabled={offInItsFile}
        onChange={(enabled) => attempt(client.request('extensions/enable', { ...server, enabled }))}
      />
    </>
  );
}
