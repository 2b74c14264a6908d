import type { KeyboardEvent as ReactKeyboardEvent } from 'react';

const mac = navigator.platform.startsWith('Mac');

const symbols: Record<string, string> = mac
  ? { Mod: '⌘', Ctrl: '⌃', Shift: '⇧', Alt: '⌥', Enter: '↩', Backspace: '⌫', Escape: 'Esc' }
  : { Mod: 'Ctrl', Escape: 'Esc' };

/** A shortcut is spelled like `Mod+Shift+K`, where `Mod` is Command on macOS and Control elsewhere. */
export function shortcutLabel(shortcut: string): string {
  return shortcut
    .split('+')
    .map((part) => symbols[part] ?? part)
    .join(mac ? '' : '+');
}

const notLatin = /^[^\p{ASCII}\p{Script=Latin}]+$/u;
const punctuation: Record<string, string> = {
  Comma: ',',
  Period: '.',
  Backquote: '`',
  BracketLeft: '[',
  BracketRight: ']',
};

/** In a layout such as Russian or Greek, a shortcut is on the key that has its letter on a US keyboard. */
function keyOf({ key, code, ctrlKey, metaKey }: KeyboardEvent | ReactKeyboardEvent): string {
  return (ctrlKey || metaKey) && notLatin.test(key) ? (punctuation[code] ?? code.replace(/^Key|^Digit/, '')) : key;
}

/** A key that an input method is handling never counts as pressed. */
export function pressed(event: KeyboardEvent | ReactKeyboardEvent, shortcut: string): boolean {
  const parts = shortcut.split('+');
  const mod = parts.includes('Mod');
  return (
    !composing(event) &&
    keyOf(event).toLowerCase() === parts.at(-1)?.toLowerCase() &&
    event.metaKey === (mod && mac) &&
    event.ctrlKey === ((mod && !mac) || parts.includes('Ctrl')) &&
    event.shiftKey === parts.includes('Shift') &&
    event.altKey === parts.includes('Alt')
  );
}

/** Safari ends the composition before it sends the confirming key, which then only has the code 229. */
export function composing(event: KeyboardEvent | ReactKeyboardEvent): boolean {
  const native = 'nativeEvent' in event ? event.nativeEvent : event;
  return native.isComposing || native.keyCode === 229;
}
