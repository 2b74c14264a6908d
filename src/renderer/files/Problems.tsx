import { CircleCheck, RefreshCw } from 'lucide-react';
import { useEffect, useState } from 'react';
import { messageOf } from '../../shared/errors.ts';
import { count } from '../../shared/format.ts';
import type { FileProblems } from '../../shared/protocol/files.ts';
import { client } from '../app/client.ts';
import { useCheckout } from '../state/checkout.ts';
import { IconButton } from '../ui/Button.tsx';
import { Findings } from '../ui/Findings.tsx';

const typingPauseMs = 400;

/** Asks once the user pauses, and again when `revision` says that other files may have changed. */
export function useProblems(path: string, text: string | undefined, revision: number) {
  const checkout = useCheckout();
  const [problems, setProblems] = useState<FileProblems>();
  const [retries, setRetries] = useState(0);
  useEffect(() => {
    if (text === undefined) return setProblems(undefined);
    let wanted = true;
    const check = () =>
      client
        .request('files/problems', { ...checkout, path, text })
        .catch((error): FileProblems => ({ state: 'unchecked', reason: messageOf(error) }))
        .then((answer) => wanted && setProblems(answer));
    const timer = setTimeout(check, typingPauseMs);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [checkout, path, text, revision, retries]);
  return { problems, retry: () => setRetries(retries + 1) };
}

export function Problems({ problems, retry }: ReturnType<typeof useProblems>) {
  if (!problems || problems.state === 'none') return null;
  if (problems.state === 'unchecked') {
    return (
      <div className="strip pane-foot muted">
        <span className="grow" role="status">
          Not checked for errors: {problems.reason}
        </span>
        <IconButton icon={RefreshCw} label="Check again" onClick={retry} />
      </div>
    );
  }
  const { findings, missed } = problems;
  const counts = (['error', 'warning'] as const).flatMap((kind) => {
    const { length } = findings.filter(({ severity }) => severity === kind);
    return length > 0 ? count(length, kind) : [];
  });
  return (
    <section className="files-problems pane-foot" aria-label="Problems">
      <p className="strip muted" role="status">
        {findings.length === 0 && !missed && <CircleCheck className="toned" data-tone="success" />}
        {counts.join(', ') || (missed ? `Partly checked. ${missed}` : 'No errors')}
      </p>
      {findings.length > 0 && <Findings findings={findings} />}
    </section>
  );
}
