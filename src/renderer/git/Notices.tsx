import { X } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import type { RepositoryStatus } from '../../shared/git.ts';
import { client } from '../app/client.ts';
import { useUnsavedPaths } from '../files/unsaved.ts';
import { useCheckout } from '../state/checkout.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { withLinks } from '../ui/FileLink.tsx';
import { ExternalLink } from '../ui/Markdown.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { dismissOutcome, useProgress } from './actions.ts';

function adviceFor({ operation, conflicts }: RepositoryStatus): string {
  const finish = operation === 'rebase' ? 'run git rebase --continue in the terminal' : 'commit';
  const resolve = `Edit ${count(conflicts.total, 'file')} in conflict and mark each as resolved`;
  return conflicts.total > 0 ? `${resolve}, then ${finish}.` : `No conflict is left. To finish, ${finish}.`;
}

/** What is unusual about the repository, and what to do about it. */
export function RepositoryNotices({ status }: { status: RepositoryStatus }) {
  const { workspace } = useCheckout();
  const { operation, branch, untrustedPrograms } = status;
  const unsaved = useUnsavedPaths();
  const trust = (
    <Button size="small" onClick={() => attempt(client.request('workspaces/setTrust', { workspace, trusted: true }))}>
      Trust project
    </Button>
  );
  return (
    <div className="pane-notices">
      {untrustedPrograms.length > 0 && (
        <Callout tone="warning" action={trust}>
          Git would start programs of this repository ({untrustedPrograms.slice(0, 4).join(', ')}
          {untrustedPrograms.length > 4 && ', …'}), so you can only look until you trust the project. Its own Tenon
          settings then apply too.
        </Callout>
      )}
      {unsaved.length > 0 && <Callout>Edits that are not saved are not listed: {revealed(unsaved.join(', '))}</Callout>}
      {operation && <Callout tone="warning">{`A ${operation} is under way. ${adviceFor(status)}`}</Callout>}
      {!branch && !operation && (
        <Callout>Commits made here are on no branch. Create one to keep and push them.</Callout>
      )}
    </div>
  );
}

/** What is running, or how the last action ended. */
export function ActionOutcome() {
  const checkout = useCheckout();
  const { working, outcome } = useProgress();
  const { title = '', tone = 'success', output = '', link, undo } = outcome ?? {};
  const long = output.includes('\n');
  function addToMessage() {
    attach({ label: `Git: ${title}`, text: output });
    focusComposer();
  }
  return (
    <div className="git-outcome" role="status">
      {working && (
        <div className="strip">
          <Spinner />
          <span className="grow">{working}</span>
          <Button size="small" variant="ghost" onClick={() => attempt(client.request('git/cancel', checkout))}>
            Cancel
          </Button>
        </div>
      )}
      {outcome && (
        <div data-tone={tone}>
          <div className="strip">
            <span className="grow truncate toned" title={title}>
              {link ? <ExternalLink href={link}>{title}</ExternalLink> : title}
            </span>
            {long && (
              <Button size="small" onClick={addToMessage}>
                Tell the model
              </Button>
            )}
            {undo && (
              <Button once size="small" onClick={() => attempt(undo)}>
                Undo
              </Button>
            )}
            <IconButton icon={X} label="Dismiss" onClick={dismissOutcome} />
          </div>
          {output && (
            <p className={long ? 'git-output mono' : 'git-output'} tabIndex={long ? 0 : undefined}>
              {withLinks(output)}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
