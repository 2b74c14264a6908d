import { CircleAlert, CircleCheck, FileDiff, GitBranch, ScanSearch } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import type { GitFiles, RepositoryStatus } from '../../shared/git.ts';
import { client } from '../app/client.ts';
import { lazy } from '../app/lazy.ts';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { usePaneFocus } from '../frame/pane-focus.ts';
import { useDiffKeys } from '../review/keys.ts';
import { checkoutId, useCheckout, useOnDiskChange } from '../state/checkout.ts';
import { useBusy } from '../state/session.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Select } from '../ui/Menu.tsx';
import { act, startReview } from './actions.ts';
import { BranchBar } from './BranchBar.tsx';
import { BranchPicker } from './BranchPicker.tsx';
import { type ChangeRow, ChangeTree, rowsOf, type Section } from './ChangeTree.tsx';
import { CommitBox } from './CommitBox.tsx';
import { ActionOutcome, RepositoryNotices } from './Notices.tsx';
import './git.css';

const GitFileDiff = lazy(() => import('./GitFileDiff.tsx'));

/** No branch can have this name. */
const anotherBranch = ' ';

function sectionsOf(status: RepositoryStatus, against?: string, compared?: GitFiles): Section[] {
  if (against) return compared ? [{ ...compared, title: `Against ${against}`, of: { against } }] : [];
  return [
    { ...status.conflicts, title: 'Conflicts', of: 'conflicts' },
    { ...status.staged, title: 'Staged', of: 'staged' },
    { ...status.unstaged, title: 'Not staged', of: 'unstaged' },
  ];
}

/** When the current row goes, as when its file is staged, the next one in its section takes over, or else that file's new row. */
function successorOf({ id, section, file }: ChangeRow, rows: ChangeRow[]): ChangeRow | undefined {
  const siblings = rows.filter((row) => row.file && row.section.title === section.title);
  const neighbour = file && siblings[Math.min(section.files.indexOf(file), siblings.length - 1)];
  return rows.find((row) => row.id === id) ?? neighbour ?? rows.find((row) => row.file?.path === file?.path);
}

function Changes({ sections, against }: { sections: Section[]; against?: string }) {
  const [collapsed, setCollapsed] = useState<string[]>([]);
  const [chosen, setChosen] = useState<ChangeRow>();
  const frame = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => rowsOf(sections, collapsed), [sections, collapsed]);
  const current = chosen && successorOf(chosen, rows);
  useEffect(() => setChosen(current), [current]);

  const focusTree = () => frame.current?.querySelector<HTMLElement>('[role="tree"]')?.focus();
  // The editor that had the focus goes with its file.
  const keepFocus = useEffectEvent(() => document.activeElement === document.body && focusTree());
  useEffect(() => void (current?.id && keepFocus()), [current?.id]);

  function step(by: number) {
    const files = rows.filter(({ file }) => file);
    const at = current ? files.indexOf(current) : -1;
    setChosen(files.at(at < 0 ? 0 : (at + by) % files.length));
  }
  useDiffKeys({ nextFile: () => step(1), previousFile: () => step(-1) });

  const toggle = ({ id, expanded }: ChangeRow) =>
    setCollapsed(expanded ? [...collapsed, id] : collapsed.filter((other) => other !== id));
  return (
    <>
      <div ref={frame} className="git-list" data-with-diff={current?.file !== undefined}>
        {rows.length > 0 ? (
          <ChangeTree {...{ rows, current, onMove: setChosen, onToggle: toggle }} />
        ) : (
          sections.length > 0 && (
            <EmptyState
              icon={CircleCheck}
              title={against && against !== 'HEAD' ? `The same as ${against}` : 'Nothing to commit'}
            >
              Files appear here when you or the model change them.
            </EmptyState>
          )
        )}
      </div>
      <div className="git-diff" data-empty={!current?.file}>
        {current?.file ? (
          <GitFileDiff key={current.id} file={current.file} of={current.section.of} />
        ) : (
          rows.length > 0 && (
            <EmptyState icon={FileDiff} title="Choose a file to see its diff">
              In the list, Space stages or unstages, Delete discards and Enter opens the file.
            </EmptyState>
          )
        )}
      </div>
    </>
  );
}

function Repository({ status, reloadStatus }: { status: RepositoryStatus; reloadStatus(): void }) {
  const checkout = useCheckout();
  const busy = useBusy();
  const [against, setAgainst] = useStoredDraft<string>(checkoutId(checkout), 'git.against');
  const listed = useRequest('git/branches', checkout);
  const branches = useLastAnswer(listed.data);
  const compared = useRequest('git/compare', against ? { ...checkout, against } : undefined, [], { poll: true });
  const sections = useMemo(() => sectionsOf(status, against, compared.data), [status, against, compared.data]);
  useOnDiskChange(listed.reload);
  useOnDiskChange(compared.reload);

  const targets = [...new Set(['HEAD', branches?.base, against])].filter((name) => name !== undefined);
  const options = [
    { value: '', label: 'Staged and not staged' },
    ...targets.map((value) => ({
      ...{ value, label: `Against ${value}` },
      description: value === 'HEAD' ? 'All that is not committed' : 'All since this branch left it',
    })),
    { value: anotherBranch, label: 'Against another branch…' },
  ];
  function choose(value: string) {
    if (value === anotherBranch) showDialog(<BranchPicker label="Compare with a branch" onChoose={setAgainst} />);
    else setAgainst(value || undefined);
  }
  const review = () => act({ failed: 'No review was started' }, async () => void (await startReview(against)));
  const reload = () => [reloadStatus, listed.reload, compared.reload].map((each) => each());

  return (
    <div className="git-pane">
      <BranchBar {...{ status, branches, reload }} />
      <div className="toolbar">
        <Select label="Show" variant="ghost" size="small" value={against ?? ''} options={options} onChange={choose} />
        <span className="grow" />
        <Button once size="small" variant="ghost" icon={ScanSearch} disabled={busy} onClick={review}>
          Review my changes
        </Button>
      </div>
      <RepositoryNotices status={status} />
      <div className="git-body">
        {compared.error ? (
          <div className="git-list">
            <EmptyState icon={CircleAlert} title="The changes cannot be listed">
              {compared.error}
            </EmptyState>
          </div>
        ) : (
          <Changes key={against} {...{ sections, against }} />
        )}
        <div className="git-foot">
          <ActionOutcome />
          <CommitBox status={status} />
        </div>
      </div>
    </div>
  );
}

function Git() {
  const checkout = useCheckout();
  const { data, error, reload } = useRequest('git/status', checkout, ['settings/changed'], { poll: true });
  const status = useLastAnswer(data);
  useOnDiskChange(reload);
  usePaneFocus('git', status !== undefined || error !== undefined);
  if (error) {
    return (
      <EmptyState
        icon={CircleAlert}
        title="Git cannot read this project"
        action={<Button onClick={reload}>Try again</Button>}
      >
        {error}
      </EmptyState>
    );
  }
  if (status === undefined) return null;
  if (status) return <Repository status={status} reloadStatus={reload} />;
  const create = (
    <Button variant="primary" onClick={() => attempt(client.request('git/init', checkout))}>
      Create a repository
    </Button>
  );
  return (
    <EmptyState icon={GitBranch} title="This project is not in a git repository" action={create}>
      With one, you can stage, commit and push from here. Undo works without it.
    </EmptyState>
  );
}

export default function GitPane() {
  return <Git key={checkoutId(useCheckout())} />;
}
