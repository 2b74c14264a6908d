import { useEffect, useRef, useState } from 'react';
import type { ShownSides } from '../../shared/changes.ts';
import { messageOf } from '../../shared/errors.ts';
import { isWrite } from '../../shared/events.ts';
import { client } from '../app/client.ts';
import { useSession } from '../state/session.ts';

/** Both sides of a change, or why they cannot be shown. The last ones stay while the next load. */
export function useTexts(before: string | null, after: string | null): ShownSides | undefined {
  const [texts, setTexts] = useState<ShownSides>();
  useEffect(() => {
    let wanted = true;
    void client
      .request('changes/texts', { before, after })
      .catch((error) => ({ reason: messageOf(error) }))
      .then((loaded) => wanted && setTexts(loaded));
    return () => {
      wanted = false;
    };
  }, [before, after]);
  return texts;
}

/** Calls `reload` when files may have changed: the session wrote, the user came back, or `also` changed. */
export function useOnWrite(reload: () => void, also?: unknown) {
  const write = useSession(({ events }) => events.findLast(isWrite));
  const known = useRef({ write, also });
  useEffect(() => {
    if (known.current.write !== write || known.current.also !== also) reload();
    known.current = { write, also };
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, [reload, write, also]);
}
