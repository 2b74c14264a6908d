import { useState } from 'react';
import type { WorkMode } from '../../shared/modes.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Switch } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { Rules, TryCommand } from './Rules.tsx';
import { shellOptions, useSandbox } from './Sandbox.tsx';
import { Tools } from './Tools.tsx';

function Commands() {
  const { settings, origins } = useSettings();
  const sandbox = useSandbox();
  return (
    <SettingsSection title="Commands">
      <SettingRow label="How commands run" origin={origins.shell}>
        <Select
          label="How commands run"
          value={settings.shell ?? 'sandboxed'}
          options={shellOptions(sandbox)}
          onChange={(shell) => attempt(updateSettings({ shell: shell === 'sandboxed' ? null : shell }))}
        />
      </SettingRow>
      {sandbox && (
        <SettingRow label="Sandbox" description={sandbox.available || `${sandbox.reason}. ${sandbox.remedy}`}>
          {sandbox.available ? (
            <Chip tone="success">{sandbox.name} works</Chip>
          ) : (
            <Chip tone="danger">Cannot start</Chip>
          )}
        </SettingRow>
      )}
      <SettingRow
        label="Python environments"
        description="Find the project’s venv, conda, poetry or pipenv environment, and run commands in it."
        origin={origins.detectPython}
      >
        <Switch
          label="Python environments"
          checked={settings.detectPython}
          onChange={(detectPython) => attempt(updateSettings({ detectPython }))}
        />
      </SettingRow>
    </SettingsSection>
  );
}

function ProjectPermissions({ workspace }: { workspace: string }) {
  const session = useSession(({ id }) => id);
  const [mode, setMode] = useState<WorkMode>(useSettings().settings.mode);
  const where = { workspace, session, mode };
  const { data, error } = useRequest('permissions/list', where, ['settings/changed']);
  // The last answer stays while that of another work mode loads, so that the page keeps its scroll position.
  const [view, setView] = useState(data);
  if (data && data !== view) setView(data);

  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!view) return null;
  return (
    <>
      {view.problems.length > 0 && <Callout tone="warning">{view.problems.join('\n')}</Callout>}
      <Rules view={view} />
      <TryCommand where={where} />
      <Tools tools={view.tools} mode={mode} onMode={setMode} />
    </>
  );
}

export default function PermissionsPage() {
  const workspace = useProjectId();
  return (
    <>
      <Commands />
      {workspace ? <ProjectPermissions workspace={workspace} /> : <Callout>Open a project to see its rules.</Callout>}
    </>
  );
}
