import { useEffect, useEffectEvent } from 'react';
import { pressed } from '../ui/keys.ts';

export const diffKeys = {
  nextHunk: 'Alt+ArrowDown',
  previousHunk: 'Alt+ArrowUp',
  nextFile: 'Alt+PageDown',
  previousFile: 'Alt+PageUp',
  keep: 'Mod+Shift+K',
  drop: 'Mod+Shift+X',
  comment: 'Mod+Shift+M',
  apply: 'Mod+Enter',
};

/** Keys that work while the focus is anywhere in the side pane, ahead of the editor's own. */
export function useDiffKeys(actions: Partial<Record<keyof typeof diffKeys, () => unknown>>) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.target instanceof Element) || !event.target.closest('.side-pane')) return;
    const name = (Object.keys(actions) as (keyof typeof diffKeys)[]).find((each) => pressed(event, diffKeys[each]));
    if (!name) return;
    event.preventDefault();
    event.stopPropagation();
    // A key that is held down may keep moving, but must not keep, drop or apply one thing after another.
    if (!event.repeat || /^(next|previous)/.test(name)) actions[name]?.();
  });
  useEffect(() => {
    addEventListener('keydown', onKey, true);
    return () => removeEventListener('keydown', onKey, true);
  }, []);
}

/** The selected file, and the keys that go from one to the next. */
export function useFileKeys<File extends { path: string }>(
  files: File[],
  path: string | undefined,
  choose: (path: string) => void,
): File | undefined {
  const chosen = files.find((file) => file.path === path) ?? files[0];
  const step = (by: number) => {
    const next = chosen && files.at((files.indexOf(chosen) + by) % files.length);
    if (!next || next === chosen) return;
    // The editor that has the focus is about to unmount, and the keys work only while the focus is in the pane.
    document.querySelector('.file-list')?.children[files.indexOf(next)]?.querySelector('button')?.focus();
    choose(next.path);
  };
  useDiffKeys({ nextFile: () => step(1), previousFile: () => step(-1) });
  return chosen;
}
