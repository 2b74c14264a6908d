import { useShallow } from 'zustand/react/shallow';
import { checkoutId, useCheckout } from '../state/checkout.ts';
import { useStoredDrafts } from '../state/stored-drafts.ts';

/** An edit is two drafts, so that the text which it started from is not stored again with every key. */
export const editKeys = { base: 'file.base:', text: 'file.text:' };

/** The paths of the files that have edits which are not saved. */
export function useUnsavedPaths(): string[] {
  const owner = checkoutId(useCheckout());
  return useStoredDrafts(
    useShallow(({ [owner]: drafts = {} }) =>
      Object.keys(drafts)
        .filter((key) => key.startsWith(editKeys.text))
        .map((key) => key.slice(editKeys.text.length))
        .filter((path) => drafts[editKeys.text + path] !== drafts[editKeys.base + path]),
    ),
  );
}
