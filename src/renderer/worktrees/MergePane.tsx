import { CircleAlert, GitMerge, Sparkles } from 'lucide-react';
import { useMemo, useState } from 'react';
import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import type { Finding } from '../../shared/views.ts';
import { type MergeFile, type MergeProposal, mergeReview, sparedTitle } from '../../shared/worktrees.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { dropFile, keepFile, markResolved, useReview } from '../review/drafts.ts';
import { FileList } from '../review/FileList.tsx';
import { FileReview } from '../review/FileReview.tsx';
import { diffKeys, useDiffKeys, useFileKeys } from '../review/keys.ts';
import { askToRestore } from '../review/restore.tsx';
import { useCheckout, useOnDiskChange } from '../state/checkout.ts';
import { useBusy } from '../state/session.ts';
import { draftsSaved } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Switch } from '../ui/Input.tsx';
import { Tooltip } from '../ui/Overlays.tsx';

function Conflict({ file, resolved }: { file: MergeFile; resolved: boolean }) {
  const action = (
    <Button size="small" onClick={() => markResolved(mergeReview, file.path, !resolved)}>
      {resolved ? 'Reopen' : 'Mark resolved'}
    </Button>
  );
  const help = file.conflict?.lines[0]
    ? 'Keep takes the worktree’s lines and Drop the project’s, or type your own.'
    : 'This shows the worktree’s side.';
  return (
    <Callout tone={resolved ? 'success' : 'warning'} action={action}>
      {resolved ? 'It will be written as it stands here.' : `${file.conflict?.reason} ${help}`}
    </Callout>
  );
}

interface ReviewProps {
  session: string;
  proposal: MergeProposal;
  merge(): Promise<unknown>;
}

function Review({ session, proposal: { files }, merge }: ReviewProps) {
  const [path, setPath] = useState(files.find(({ conflict }) => conflict)?.path);
  const file = useFileKeys(files, path, setPath);
  const { files: review } = useReview(mergeReview);
  const busy = useBusy();
  const kept = files.filter((each) => !review[each.path]?.dropped);
  const open = kept.filter((each) => each.conflict && !review[each.path]?.resolved);
  const canMerge = !busy && kept.length > 0 && open.length === 0;
  useDiffKeys({ apply: () => canMerge && attempt(merge) });
  const isOpen = file !== undefined && open.includes(file);
  const collisions = useMemo(
    () =>
      (isOpen ? (file.conflict?.lines ?? []) : []).map(
        (line): Finding => ({
          file: file?.path ?? '',
          line,
          rule: '',
          severity: 'warning',
          message: 'Both sides changed this',
        }),
      ),
    [file, isOpen],
  );
  if (!file) return null;

  const dropped = Boolean(review[file.path]?.dropped);
  const conflicts = open[0] && `${count(open.length, 'conflict')} to resolve.`;
  return (
    <>
      <FileList files={files} chosen={file} onChoose={setPath}>
        {(each) => (
          <>
            {open.includes(each) && <Chip tone="warning">Conflict</Chip>}
            <Switch
              label={`Merge ${each.path}`}
              checked={kept.includes(each)}
              onChange={(on) => (on ? keepFile : dropFile)(mergeReview, each.path)}
            />
          </>
        )}
      </FileList>
      <div className="pane-notices">{file.conflict && !dropped && <Conflict file={file} resolved={!isOpen} />}</div>
      <FileReview
        key={`${file.path} ${file.before} ${file.after}`}
        {...{ pending: mergeReview, file, before: file.before, dropped, errors: collisions, focus: false }}
      />
      <footer className="toolbar pane-foot">
        <span className="grow truncate small muted">
          {busy ? 'The session is still working.' : (conflicts ?? 'Nothing is written yet, and nothing is committed.')}
        </span>
        {open[0] && (
          <Button
            size="small"
            icon={Sparkles}
            disabled={busy}
            onClick={() => attempt(client.request('worktrees/resolve', { session }))}
          >
            Ask the model
          </Button>
        )}
        <Tooltip text="Write this into the project’s folder" shortcut={diffKeys.apply}>
          <Button once variant="primary" size="small" disabled={!canMerge} onClick={() => attempt(merge)}>
            Merge {count(kept.length, 'file')}
          </Button>
        </Tooltip>
      </footer>
    </>
  );
}

function Merge({ workspace, session }: { workspace: string; session: string }) {
  const { data: proposal, error, reload } = useRequest('worktrees/proposal', { session });
  useOnDiskChange(reload);
  if (error) {
    return (
      <EmptyState
        icon={CircleAlert}
        title="This worktree cannot be merged"
        action={<Button onClick={reload}>Try again</Button>}
      >
        {error}
      </EmptyState>
    );
  }
  if (!proposal) return <div className="grow" aria-busy />;

  const { version, files, leftOut, spared, lastMerge: entry } = proposal;
  const merge = () =>
    draftsSaved()
      .then(() => client.request('worktrees/merge', { session, version }))
      .finally(reload);
  const undo = entry && (
    <Button
      once
      size="small"
      onClick={() =>
        attempt(
          askToRestore('Undo', (choice) => client.request('history/undo', { workspace, entry, ...choice }), reload),
        )
      }
    >
      Undo the merge
    </Button>
  );
  return (
    <>
      <div className="pane-notices">
        {entry && files[0] && <Callout action={undo}>Earlier work of this worktree is in the project.</Callout>}
        {leftOut[0] && <Callout>{`These stay in the worktree: ${fewOf(leftOut, 5).join(', ')}`}</Callout>}
        {spared[0] && <Callout>{`${sparedTitle} ${fewOf(spared, 5).join(', ')}`}</Callout>}
      </div>
      {files[0] ? (
        <Review {...{ session, proposal, merge }} />
      ) : (
        <EmptyState icon={GitMerge} title={entry ? 'Merged into the project' : 'Nothing to merge'} action={undo}>
          {entry
            ? 'The changes are in your folder, uncommitted. Further work here can be merged again.'
            : 'What this session changes appears here, against your files as they are then.'}
        </EmptyState>
      )}
    </>
  );
}

export default function MergePane() {
  const { workspace, session } = useCheckout();
  return session && <Merge key={session} {...{ workspace, session }} />;
}
