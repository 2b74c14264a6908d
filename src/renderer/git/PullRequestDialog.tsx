import { count } from '../../shared/format.ts';
import type { GitCommit } from '../../shared/git.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { checkoutId, useCheckout } from '../state/checkout.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { FormDialog } from '../ui/Dialog.tsx';
import { Field, Input, Switch, TextArea } from '../ui/Input.tsx';
import { showOutcome } from './actions.ts';

interface PullRequest {
  title: string;
  body: string;
  base: string;
  draft: boolean;
}

/** One commit speaks for itself. Of several, the first gives the title and all are listed. */
function wordsFrom(commits: GitCommit[]) {
  const [first, ...later] = commits.toReversed();
  const list = commits.toReversed().map(({ subject }) => `- ${subject}`);
  return { title: first?.subject ?? '', body: later.length > 0 ? list.join('\n') : (first?.body ?? '') };
}

export function PullRequestDialog({ branch, base }: { branch: string; base: string }) {
  const checkout = useCheckout();
  const [typed, setTyped] = useStoredDraft<Partial<PullRequest>>(checkoutId(checkout), `pullRequest:${branch}`);
  const { data: commits } = useRequest('git/commits', { ...checkout, notIn: base, limit: 100 });
  const request = { ...wordsFrom(commits ?? []), base, draft: false, ...typed };
  const change = (part: Partial<PullRequest>) => setTyped({ ...typed, ...part });

  async function submit() {
    const link = await client.request('git/openPullRequest', { ...checkout, ...request });
    setTyped(undefined);
    showOutcome({ title: 'Opened the pull request', link });
  }
  return (
    <FormDialog wide title="Open a pull request" verb="Push and open" disabled={!request.title.trim()} submit={submit}>
      <p className="muted">
        {commits ? `${branch} has ${count(commits.length, 'commit')} that ${base} lacks.` : 'Reading the commits…'}
      </p>
      <Field label="Title">
        <Input value={request.title} onChange={({ target }) => change({ title: target.value })} />
      </Field>
      <Field label="Description">
        <TextArea value={request.body} onChange={({ target }) => change({ body: target.value })} />
      </Field>
      <Field label="Merge into">
        <Input value={request.base} onChange={({ target }) => change({ base: target.value })} />
      </Field>
      <div className="row">
        <Switch label="Open as a draft" checked={request.draft} onChange={(draft) => change({ draft })} />
        <span aria-hidden>Open as a draft</span>
      </div>
    </FormDialog>
  );
}
