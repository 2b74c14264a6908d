import { Trash2 } from 'lucide-react';
import { count, formatSize } from '../../shared/format.ts';
import { isSshAddress } from '../../shared/project.ts';
import type { WorktreeListing } from '../../shared/worktrees.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { TypedSetting } from '../settings/TypedSetting.tsx';
import { openSession } from '../state/navigation.ts';
import { useProjectId } from '../state/projects.ts';
import { useDefaults } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import { removeWorktree } from './actions.tsx';

function Row({ worktree, onRemoved }: { worktree: WorktreeListing; onRemoved(): void }) {
  const { id, workspace, session, branch, path, unmerged, merged } = worktree;
  // Looking at a page of settings must not sign in to another machine.
  const isReachable = workspace === useProjectId() || !isSshAddress(workspace);
  const { data: bytes } = useRequest('worktrees/size', isReachable ? { worktree: id } : undefined);
  // The stored count is behind after a crash, or after changes that were made outside Tenon.
  useRequest('worktrees/refresh', isReachable && session ? { session: session.id } : undefined);
  const open = async () => openSession(await client.request('worktrees/open', { worktree: id }));
  const label = (
    <>
      <span className="truncate">{session?.title ?? 'Its session has been deleted'}</span>
      {unmerged > 0 ? <Chip tone="accent">{count(unmerged, 'unmerged file')}</Chip> : merged && <Chip>Merged</Chip>}
    </>
  );
  return (
    <SettingRow label={label} description={<span title={path}>{branch}</span>}>
      <span className="small muted">{bytes === 0 ? 'Folder deleted' : bytes && formatSize(bytes)}</span>
      <Button size="small" onClick={() => attempt(open)}>
        Open
      </Button>
      <IconButton
        icon={Trash2}
        label={`Remove ${branch}`}
        onClick={() => attempt(removeWorktree(id, false, onRemoved))}
      />
    </SettingRow>
  );
}

export default function WorktreesPage() {
  const { data, error, reload } = useRequest('worktrees/list', {}, ['sessions/changed']);
  const { setup } = useDefaults().settings.worktree;
  const projects = [...new Set(data?.map(({ workspace }) => workspace))];
  return (
    <>
      <SettingsSection
        title="New worktrees"
        description="A worktree starts from your files as they are, with a copy of the ignored ones, such as dependencies and .env."
      >
        <TypedSetting
          path="worktree.setup"
          label="Set-up command"
          description="Runs once in each, after the copy. A project names its own in .tenon/config.json."
          placeholder="None"
          value={setup}
        />
      </SettingsSection>
      {error && <Callout tone="danger">{error}</Callout>}
      {data?.length === 0 && (
        <Callout>
          There are no worktrees on disk. To start one, choose Worktree under the message box of a new session.
        </Callout>
      )}
      {projects.map((project) => (
        <SettingsSection key={project} title={project.split(/[/\\]/).at(-1) || project} description={project}>
          {data?.map((each) => each.workspace === project && <Row key={each.id} worktree={each} onRemoved={reload} />)}
        </SettingsSection>
      ))}
    </>
  );
}
