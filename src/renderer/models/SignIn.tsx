import { LogIn } from 'lucide-react';
import { useEffect, useState } from 'react';
import { client } from '../app/client.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Input } from '../ui/Input.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { useTask } from './use-task.ts';

const cancel = () => void attempt(client.request('models/signInCancel', {}));

function Waiting({ url }: { url: string }) {
  const [address, setAddress] = useState('');
  const finish = () => attempt(client.request('models/signInPaste', { address }));
  return (
    <>
      <div className="row">
        <Spinner />
        <span className="grow">
          Finish in your browser.{' '}
          <a href={url} target="_blank" rel="noreferrer">
            Open the page again
          </a>
        </span>
        <Button onClick={cancel}>Cancel</Button>
      </div>
      <div className="row">
        <Input
          aria-label="Address of the browser's last page"
          placeholder="If its last page does not load, paste that address"
          value={address}
          onChange={({ target }) => setAddress(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            void finish();
          }}
        />
        <Button disabled={!address.trim()} onClick={finish}>
          Finish
        </Button>
      </div>
    </>
  );
}

/** Signs in to the account of the preset `name`, in place of a key. */
export function SignInControls({ name, account, onSignedIn }: { name: string; account: string; onSignedIn(): void }) {
  const [url, setUrl] = useState<string>();
  const { run, busy, error, result } = useTask<boolean>();
  useEffect(() => (url ? cancel : undefined), [url]);

  async function signIn() {
    const page = await client.request('models/signIn', { name });
    setUrl(page.url);
    window.open(page.url, '_blank', 'noopener');
    const signedIn = await client.request('models/signInResult', {}).finally(() => setUrl(undefined));
    if (signedIn) onSignedIn();
    return signedIn;
  }

  if (result) return <Callout tone="success">Signed in to {account}.</Callout>;
  if (url) return <Waiting url={url} />;
  return (
    <>
      <div className="row">
        <Button icon={LogIn} disabled={busy} onClick={() => run(signIn)}>
          Sign in with {account}
        </Button>
        <span className="small faint">or give a key below</span>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
    </>
  );
}
