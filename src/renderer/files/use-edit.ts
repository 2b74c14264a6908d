import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { OpenedFile, SaveResult } from '../../shared/protocol/files.ts';
import { client } from '../app/client.ts';
import { checkoutId, useCheckout } from '../state/checkout.ts';
import { storedDraft, useStoredDraft } from '../state/stored-drafts.ts';
import { editKeys } from './unsaved.ts';

export type Edit = ReturnType<typeof useEdit>;

/** The user's edit of a file. It is a stored draft until it is saved, and never follows the disk by itself. */
export function useEdit(path: string, file: OpenedFile | undefined, reload: () => void) {
  const checkout = useCheckout();
  const owner = checkoutId(checkout);
  const [base, setBase] = useStoredDraft<string>(owner, editKeys.base + path);
  const [typed, setTyped] = useStoredDraft<string>(owner, editKeys.text + path);
  const [outcome, setOutcome] = useState<SaveResult['outcome']>();
  const saving = useRef(Promise.resolve());
  const onDisk = file?.kind === 'text' ? file.text : undefined;
  const unsaved = typed !== undefined && typed !== base;
  const latest = (part: keyof typeof editKeys) => storedDraft<string>(owner, editKeys[part] + path);

  function discard() {
    setTyped(undefined);
    setBase(undefined);
    setOutcome(undefined);
  }

  const onRead = useEffectEvent(() => {
    if (outcome === 'saved') setOutcome(undefined);
    if (unsaved && typed !== onDisk) return;
    setTyped(undefined);
    setBase(undefined);
  });
  useEffect(() => file && onRead(), [file]);

  function type(text: string) {
    if (text === onDisk && (latest('base') ?? onDisk) === onDisk) return discard();
    setBase(latest('base') ?? onDisk);
    setTyped(text);
    if (outcome === 'merged') setOutcome(undefined);
  }

  async function write(overwrite: boolean) {
    const [from = '', text] = [latest('base'), latest('text')];
    if (text === undefined || text === from) return;
    const result = await client.request('files/save', { ...checkout, path, base: from, text, overwrite });
    setOutcome(result.outcome);
    // The saved text stays on screen until the file has been read again. What was typed meanwhile is a new edit.
    if (result.outcome !== 'conflict' && latest('text') !== undefined) {
      const untouched = latest('text') === text;
      setBase(untouched ? result.text : text);
      if (untouched) setTyped(result.text);
    }
    reload();
  }

  /** A save waits for the one before it, whose text is its base. */
  function save(overwrite = false) {
    const done = saving.current.then(() => write(overwrite));
    saving.current = done.catch(() => {});
    return done;
  }

  const changedOnDisk = unsaved && file !== undefined && onDisk !== base && outcome !== 'saved';
  return { text: typed ?? onDisk, unsaved, outcome, changedOnDisk, gone: onDisk === undefined, type, save, discard };
}
