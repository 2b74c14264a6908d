import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { openFile } from '../state/layout.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';

export function TrustPrompt({ workspace }: { workspace: string }) {
  const { data: trust, reload } = useRequest('workspaces/trust', { workspace }, ['settings/changed']);
  const [postponed, setPostponed] = useStoredDraft<string>(workspace, 'trust.postponed');
  if (!trust || trust.state === 'trusted' || trust.files.length === 0 || postponed === trust.fingerprint) return null;

  const { fingerprint, changed: files = trust.files } = trust;
  const accept = () =>
    attempt(client.request('workspaces/setTrust', { workspace, trusted: true, fingerprint }).finally(reload));
  return (
    <section className="column trust" aria-label="Project trust">
      <Callout tone="warning">
        <strong>
          {trust.state === 'changed'
            ? 'This project’s settings have changed since you trusted them, in the files below.'
            : 'This project has settings of its own.'}
        </strong>{' '}
        They can start programs, loosen permissions and change the model’s address. Until you trust them, they can only
        make Tenon stricter.
        <div className="row trust-files">
          {files.slice(0, 6).map((path) => (
            <Chip key={path} onClick={trust.files.includes(path) ? () => openFile(path) : undefined}>
              {trust.files.includes(path) ? path : `${path} (removed)`}
            </Chip>
          ))}
          {files.length > 6 && <span className="small muted">and {files.length - 6} more</span>}
          <span className="grow" />
          <span className="row callout-action">
            <Button size="small" variant="ghost" onClick={() => setPostponed(fingerprint)}>
              Not now
            </Button>
            <Button size="small" onClick={accept}>
              Trust project
            </Button>
          </span>
        </div>
      </Callout>
    </section>
  );
}
