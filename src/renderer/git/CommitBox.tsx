import { Sparkles } from 'lucide-react';
import { type KeyboardEvent, useRef } from 'react';
import { count } from '../../shared/format.ts';
import type { RepositoryStatus } from '../../shared/git.ts';
import { client } from '../app/client.ts';
import { checkoutId, useCheckout } from '../state/checkout.ts';
import { focusComposer } from '../state/draft.ts';
import { storedDraft, useStoredDraft } from '../state/stored-drafts.ts';
import { Button } from '../ui/Button.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Field, Input, TextArea } from '../ui/Input.tsx';
import { pressed } from '../ui/keys.ts';
import { Tooltip } from '../ui/Overlays.tsx';
import { act, stage, useProgress } from './actions.ts';

const messageKey = 'commit.message';
const commitKey = 'Mod+Enter';

function IdentityDialog({ onSaved }: { onSaved(): unknown }) {
  const checkout = useCheckout();
  const [identity = { name: '', email: '' }, setIdentity] = useStoredDraft<{ name: string; email: string }>(
    checkoutId(checkout),
    'commit.identity',
  );
  const { name, email } = identity;
  async function submit() {
    await client.request('git/setIdentity', { ...checkout, name, email });
    setIdentity(undefined);
    void onSaved();
  }
  return (
    <FormDialog
      title="Who is committing?"
      verb="Save and commit"
      disabled={!name.trim() || !email.trim()}
      submit={submit}
    >
      <p className="muted">
        Git puts a name and an email address on each commit. They are saved for this repository only.
      </p>
      <Field label="Name">
        <Input value={name} onChange={({ target }) => setIdentity({ name: target.value, email })} />
      </Field>
      <Field label="Email address">
        <Input value={email} onChange={({ target }) => setIdentity({ name, email: target.value })} />
      </Field>
    </FormDialog>
  );
}

function obstacleTo({ conflicts, staged, operation }: RepositoryStatus): string | undefined {
  if (conflicts.total > 0) return 'Resolve the conflicts first.';
  // A merge may be committed with no change of its own.
  return staged.total === 0 && operation !== 'merge' ? 'Nothing is staged.' : undefined;
}

export function CommitBox({ status }: { status: RepositoryStatus }) {
  const owner = checkoutId(useCheckout());
  const [typed, setTyped] = useStoredDraft<string>(owner, messageKey);
  const { working } = useProgress();
  const box = useRef<HTMLTextAreaElement>(null);
  const { staged, unstaged, conflicts, version, preparedMessage, operation } = status;
  const message = typed ?? preparedMessage ?? '';
  const obstacle = obstacleTo(status);

  function commit() {
    box.current?.focus();
    return act({ failed: 'Not committed', working: 'Committing…' }, async (checkout) => {
      if (obstacle || !message.trim()) throw new Error(obstacle ?? 'Write a message, or have one drafted.');
      const { needsIdentity } = await client.request('git/commit', { ...checkout, message, version });
      if (needsIdentity) return void showDialog(<IdentityDialog onSaved={commit} />);
      if (storedDraft(owner, messageKey) === typed) setTyped(undefined);
      const [made] = await client.request('git/commits', { ...checkout, limit: 1 }).catch(() => []);
      return { title: made ? `Committed ${made.id}: ${made.subject}` : 'Committed' };
    });
  }

  /** What the user has typed stays, above the draft. */
  function draft() {
    box.current?.focus();
    return act({ failed: 'No message was drafted', working: 'Drafting a message…' }, async (checkout) => {
      const drafted = await client.request('git/draftMessage', checkout);
      setTyped([storedDraft<string>(owner, messageKey)?.trim(), drafted].filter(Boolean).join('\n\n'));
      return undefined;
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!pressed(event, commitKey) && !pressed(event, 'Escape')) return;
    // Elsewhere, Esc stops the turn.
    event.preventDefault();
    if (event.key === 'Escape') focusComposer();
    else if (!working && !event.repeat) void commit();
  }

  const stagesFirst = obstacle && conflicts.total === 0 && unstaged.total > 0;
  const verb =
    operation === 'merge' ? 'Commit the merge' : `Commit ${staged.total > 0 ? count(staged.total, 'file') : ''}`;
  return (
    <section className="stack git-commit" aria-label="Commit" onKeyDown={onKeyDown}>
      <TextArea
        ref={box}
        aria-label="Commit message"
        placeholder="Commit message"
        value={message}
        onChange={({ target }) => setTyped(target.value || (preparedMessage ? '' : undefined))}
      />
      <div className="row">
        <Button
          size="small"
          variant="ghost"
          icon={Sparkles}
          disabled={staged.total === 0 || Boolean(working)}
          onClick={draft}
        >
          Draft a message
        </Button>
        <span className="grow" />
        {stagesFirst ? (
          <Button once size="small" onClick={() => stage({ all: true }).then(() => box.current?.focus())}>
            Stage {count(unstaged.total, 'file')}
          </Button>
        ) : (
          <Tooltip text="Commit what is staged" shortcut={commitKey}>
            <Button
              once
              size="small"
              variant="primary"
              disabled={Boolean(obstacle || working) || !message.trim()}
              onClick={commit}
            >
              {verb.trim()}
            </Button>
          </Tooltip>
        )}
      </div>
    </section>
  );
}
