import { useState } from 'react';
import type { SshQuestion } from '../../shared/protocol/ssh.ts';
import { client } from '../app/client.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Field, Input } from '../ui/Input.tsx';

export default function QuestionDialog({ question: { id, host, kind, text, again } }: { question: SshQuestion }) {
  const [secret, setSecret] = useState('');
  const answer = (given: string | null) => attempt(client.request('ssh/answer', { id, answer: given }));
  const decline = () => answer(null);
  const actions = (
    <>
      <Button onClick={decline}>{kind === 'notice' ? 'Hide' : 'Cancel'}</Button>
      {kind !== 'notice' && (
        <Button type="submit" variant="primary" once>
          {kind === 'hostKey' ? 'Trust and connect' : 'Continue'}
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={kind === 'hostKey' ? 'Is this the right machine?' : `Sign in to ${host}`}
      actions={actions}
      onSubmit={() => answer(kind === 'secret' ? secret : 'yes')}
      onClose={decline}
    >
      {kind === 'secret' ? (
        <Field label={text.replace(/:$/, '')} hint="It goes to your ssh, and is never written to disk.">
          <Input type="password" value={secret} onChange={(event) => setSecret(event.target.value)} />
        </Field>
      ) : (
        <p className="panel mono ssh-words">{text}</p>
      )}
      {kind === 'hostKey' && (
        <p className="muted">
          Compare the fingerprint with the one from whoever runs the machine. Once you trust the key, ssh adds it to
          your known hosts.
        </p>
      )}
      {again && (
        <div role="alert">
          <Callout tone="danger">That did not work. Try again.</Callout>
        </div>
      )}
    </Dialog>
  );
}
