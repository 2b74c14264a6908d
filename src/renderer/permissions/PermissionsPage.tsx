import { useState } from 'react';
import type { ShellMode, WorkMode } from '../../shared/modes.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { useRequest } from '../app/use-request.ts';
import { approvalOptions, workOptions } from '../composer/Modes.tsx';
import { useProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { configureSession, currentSettings, updateSettings, useDefaults, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Switch } from '../ui/Input.tsx';
import { Select } from '../ui/Menu.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { Reach } from './Reach.tsx';
import { useRehearsal } from './Rehearse.tsx';
import { Rules, TryCommand } from './Rules.tsx';
import { shellOptions, useSandbox } from './Sandbox.tsx';
import { Tools } from './Tools.tsx';

function NewSessions() {
  const { settings, origins } = useDefaults();
  return (
    <SettingsSection title="New sessions" description="Each session can choose its own modes in its message box.">
      <SettingRow label="Approval mode" origin={origins.approval}>
        <Select
          label="Approval mode of new sessions"
          value={settings.approval}
          options={approvalOptions}
          onChange={(approval) => attempt(updateSettings({ approval }))}
        />
      </SettingRow>
      <SettingRow label="Work mode" origin={origins.mode}>
        <Select
          label="Work mode of new sessions"
          value={settings.mode}
          options={workOptions}
          onChange={(mode) => attempt(updateSettings({ mode }))}
        />
      </SettingRow>
    </SettingsSection>
  );
}

/** Whoever asks for the sandbox gets it in the session at hand too, whatever had switched it off there. */
async function chooseShell(shell: ShellMode) {
  await updateSettings({ shell: shell === 'sandboxed' ? null : shell });
  const { shell: inEffect = 'sandboxed' } = currentSettings().settings;
  if (shell === 'sandboxed' && inEffect !== shell) await configureSession({ shell });
}

function RehearseSetting() {
  const { settings, origins } = useDefaults();
  const state = useRehearsal();
  const description =
    state?.available === false
      ? `Not available here: ${state.reason}. ${state.remedy}`
      : 'Run each command on an overlay first, and review what it changed as an edit.';
  return (
    <SettingRow label="Rehearse commands" description={description} origin={origins.rehearse}>
      <Switch
        label="Rehearse commands"
        checked={settings.rehearse}
        onChange={(rehearse) => attempt(updateSettings({ rehearse }))}
      />
    </SettingRow>
  );
}

function Commands() {
  const { settings, origins } = useDefaults();
  const sandbox = useSandbox();
  return (
    <SettingsSection title="Commands">
      <SettingRow label="How commands run" origin={origins.shell}>
        <Select
          label="How commands run"
          value={settings.shell ?? 'sandboxed'}
          options={shellOptions(sandbox)}
          onChange={(shell) => attempt(chooseShell(shell))}
        />
      </SettingRow>
      <RehearseSetting />
      {sandbox && (
        <SettingRow
          label="Sandbox"
          description={sandbox.available || inUserWords(`${sandbox.reason}. ${sandbox.remedy}`)}
        >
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
      <Reach rules={view.rules} />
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
      <NewSessions />
      <Commands />
      {workspace ? <ProjectPermissions workspace={workspace} /> : <Callout>Open a project to see its rules.</Callout>}
    </>
  );
}
