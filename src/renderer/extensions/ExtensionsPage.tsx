import { Blocks, Plus, RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { ExtensionsStatus, PluginStatus } from '../../shared/extensions.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { TypedSetting } from '../settings/TypedSetting.tsx';
import { useProjectId } from '../state/projects.ts';
import { updateSettings, useDefaults } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Select } from '../ui/Menu.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { LogDetails } from './Details.tsx';
import { ImportOffer } from './Import.tsx';
import { Documents, Hooks, Instructions } from './LoadedFiles.tsx';
import { ServerDialog } from './ServerDialog.tsx';
import { ServerRow } from './Servers.tsx';
import './extensions.css';

export default function ExtensionsPage() {
  const workspace = useProjectId();
  const { data, error } = useRequest('extensions/status', workspace ? { workspace } : undefined, [
    'extensions/changed',
  ]);
  if (!workspace) {
    return (
      <EmptyState icon={Blocks} title="No project is open">
        Open one to see its MCP servers, plugins and skills.
      </EmptyState>
    );
  }
  if (!data) return error ? <Callout tone="danger">{error}</Callout> : <Spinner />;
  return (
    <>
      {data.problems.map((problem) => (
        <Callout key={problem} tone="warning">
          {problem}
        </Callout>
      ))}
      <ImportOffer workspace={workspace} />
      <Servers workspace={workspace} servers={data.servers} />
      <Plugins workspace={workspace} plugins={data.plugins} />
      <Instructions workspace={workspace} />
      <Documents {...data} />
      <Hooks hooks={data.hooks} />
      <WebSearch />
    </>
  );
}

function Servers({ workspace, servers }: { workspace: string } & Pick<ExtensionsStatus, 'servers'>) {
  return (
    <SettingsSection
      title="MCP servers"
      description="Their tools follow the same rules as any other, and are loaded when the model needs them."
      action={
        <Button icon={Plus} onClick={() => showDialog(<ServerDialog />)}>
          Add server
        </Button>
      }
    >
      {servers.map((server) => (
        <ServerRow key={server.name} workspace={workspace} server={server} />
      ))}
      {servers.length === 0 && (
        <p className="extensions-none muted">
          Add one here, or in the project’s <code>.mcp.json</code>.
        </p>
      )}
    </SettingsSection>
  );
}

const pluginChips = {
  loaded: <Chip tone="success">Loaded</Chip>,
  broken: <Chip tone="danger">Broken</Chip>,
  untrusted: <Chip tone="warning">Waits for trust</Chip>,
};

function Plugins({ workspace, plugins }: { workspace: string; plugins: PluginStatus[] }) {
  const [reloading, setReloading] = useState(false);
  async function reload() {
    setReloading(true);
    await attempt(client.request('extensions/reload', { workspace }));
    setReloading(false);
  }
  return (
    <SettingsSection
      title="Plugins"
      description="JavaScript that adds tools, commands and hooks."
      action={
        <Button icon={RotateCw} disabled={reloading} onClick={reload}>
          Reload
        </Button>
      }
    >
      {plugins.map(({ name, file, state, problem, adds, log }) => (
        <article key={file} aria-label={name}>
          <SettingRow
            label={
              <>
                {name} {pluginChips[state]}
              </>
            }
            description={<span className="mono">{file}</span>}
          >
            <span className="small muted">{adds}</span>
          </SettingRow>
          <div className="extensions-details stack">
            {problem && <Callout tone="danger">{problem}</Callout>}
            <LogDetails lines={log} />
          </div>
        </article>
      ))}
      {plugins.length === 0 && (
        <p className="extensions-none muted">
          Put a module in <code>~/.agents/plugins/</code>, then reload.
        </p>
      )}
    </SettingsSection>
  );
}

const providers = [
  { value: 'model', label: 'The model’s provider' },
  { value: 'searxng', label: 'SearXNG' },
  { value: 'brave', label: 'Brave' },
  { value: 'bing', label: 'Bing' },
] as const;

const notes = {
  model: 'Anthropic, OpenAI and OpenRouter have a search, and charge for it. With another model, choose a provider.',
  bing: 'Needs no key. Bing allows its feed for personal, non-commercial use only.',
  searxng: 'An instance of your choice, with the JSON format switched on.',
  brave: 'Needs a key in the environment variable BRAVE_API_KEY.',
};

function WebSearch() {
  const { settings, origins } = useDefaults();
  const { url = '', provider = url ? 'bing' : 'model' } = settings.webSearch;
  const update = (webSearch: Record<string, unknown>) => attempt(updateSettings({ webSearch }));
  return (
    <SettingsSection title="Web search">
      <SettingRow label="Provider" description={notes[provider]} origin={origins['webSearch.provider']}>
        <Select
          label="Search provider"
          value={provider}
          options={providers}
          onChange={(next) => next !== provider && update({ provider: next, url: null })}
        />
      </SettingRow>
      {provider === 'searxng' && (
        <TypedSetting
          path="webSearch.url"
          value={url}
          label="Address"
          aria-label="SearXNG address"
          placeholder="http://localhost:8080"
        />
      )}
    </SettingsSection>
  );
}
