import { Braces } from 'lucide-react';
import { type LanguageState, type LanguageStatus, sourceNames } from '../../shared/lsp.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useCheckout } from '../state/checkout.ts';
import { updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip, type Tone } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Switch } from '../ui/Input.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';

export default function LanguagesPage() {
  const { workspace, session } = useCheckout();
  const { settings, origins } = useSettings();
  const { data, error } = useRequest('lsp/status', workspace ? { workspace, session } : undefined, ['lsp/changed']);
  if (!workspace) {
    return (
      <EmptyState icon={Braces} title="No project is open">
        Open one to see the servers for its languages.
      </EmptyState>
    );
  }
  if (!data) return error ? <Callout tone="danger">{error}</Callout> : <Spinner />;

  const off = settings.disable.includes('lsp') ? ['The lsp tool group is switched off, so no server starts.'] : [];
  const isHere = ({ used, roots }: LanguageStatus) => used || roots.length > 0;
  const row = (language: LanguageStatus) => <LanguageRow key={language.id} workspace={workspace} language={language} />;
  const label = 'Check every edit';
  return (
    <>
      {[...off, ...data.problems].map((problem) => (
        <Callout key={problem} tone="warning">
          {problem}
        </Callout>
      ))}
      <SettingsSection
        title="In this project"
        description="A server starts when it is first needed, and stops when it is idle."
      >
        <SettingRow
          label={label}
          description="Shows the errors that a change would introduce before you approve it, and tells the model."
          origin={origins.diagnostics}
        >
          <Switch
            label={label}
            checked={settings.diagnostics}
            onChange={(diagnostics) => attempt(updateSettings({ diagnostics }))}
          />
        </SettingRow>
        {data.languages.filter(isHere).map(row)}
      </SettingsSection>
      <SettingsSection
        title="Other languages"
        description={
          <>
            <code>lsp.yaml</code>, in the project or in Tenon’s home folder, changes a server or adds one.
          </>
        }
      >
        {data.languages
          .filter((language) => !isHere(language))
          .sort((one, other) => one.title.localeCompare(other.title))
          .map(row)}
      </SettingsSection>
    </>
  );
}

const states: Record<LanguageState, { text: string; tone?: Tone }> = {
  running: { text: 'Running', tone: 'success' },
  starting: { text: 'Starting', tone: 'accent' },
  installing: { text: 'Installing', tone: 'accent' },
  failed: { text: 'Failed', tone: 'danger' },
  installed: { text: 'Installed' },
  available: { text: 'Installs when needed' },
  untrusted: { text: 'Waits for trust', tone: 'warning' },
  missing: { text: 'Not installed', tone: 'warning' },
  disabled: { text: 'Switched off' },
};

interface RowProps {
  workspace: string;
  language: LanguageStatus;
}

function LanguageRow({ workspace, language }: RowProps) {
  const { title, used, state, server, source, roots, problem, remedy, installable } = language;
  const { text, tone } = states[state];
  const folders = roots.some((root) => root !== '.') && `in ${roots.join(', ')}`;
  const details = [server, source && sourceNames[source], folders, !installable && remedy];
  // For a missing server, the chip and the button already explain the problem.
  const description = state === 'missing' && remedy ? undefined : problem;
  return (
    <article aria-label={title}>
      <SettingRow
        label={
          <>
            {title} <Chip tone={used || tone !== 'warning' ? tone : undefined}>{text}</Chip>
          </>
        }
        description={inUserWords(description ?? details.filter(Boolean).join(' · '))}
      >
        <Action workspace={workspace} language={language} />
      </SettingRow>
    </article>
  );
}

function Action({ workspace, language: { id, used, state, installable } }: RowProps) {
  const about = { ...useCheckout(), language: id };
  const button = (text: string, act: () => Promise<unknown>) => (
    <Button size="small" once onClick={() => attempt(act)}>
      {text}
    </Button>
  );
  if (state === 'running' || state === 'starting') return button('Stop', () => client.request('lsp/stop', about));
  if (state === 'failed') return button('Reset', () => client.request('lsp/stop', about));
  if (state === 'untrusted' && used) {
    return button('Trust project', () => client.request('workspaces/setTrust', { workspace, trusted: true }));
  }
  const wanted = installable && (state === 'available' || state === 'missing');
  return wanted && button('Install', () => client.request('lsp/install', about));
}
