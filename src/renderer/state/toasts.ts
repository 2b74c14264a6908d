import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import type { Notice } from '../../shared/status.ts';

export interface Toast extends Notice {
  action?: { label: string; run(): unknown };
  /** It tells how one click or key failed, so it goes away with the next. */
  passing?: boolean;
}

const infoToastMs = 5000;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToasts(chosen: (toast: Toast) => unknown) {
  const { toasts } = useToasts.getState();
  if (toasts.some(chosen)) useToasts.setState({ toasts: toasts.filter((toast) => !chosen(toast)) });
}

export function dismissToast(shown: Toast) {
  dismissToasts((other) => other === shown);
}

function show(shown: Toast) {
  const others = useToasts.getState().toasts.filter(({ text }) => text !== shown.text);
  useToasts.setState({ toasts: [...others.slice(-3), shown] });
}

function onNextAction(event: MouseEvent | KeyboardEvent) {
  const { target } = event;
  const clicked =
    target instanceof Element && target.closest('button, [role^="menuitem"]') && !target.closest('.toasts');
  if ('key' in event ? event.key === 'Enter' : clicked) dismissToasts(({ passing }) => passing);
}

for (const type of ['click', 'keydown'] as const) addEventListener(type, onNextAction, true);

/** Plain information goes away by itself; a problem or an offer stays until it is dismissed or resolved. */
export function toast(text: string, level: Notice['level'] = 'info', action?: Toast['action']) {
  const shown = { text, level, action };
  show(shown);
  if (level === 'info' && !action) setTimeout(() => dismissToast(shown), infoToastMs);
}

/** For work started by a click or a key: a failure becomes a toast, and the result `undefined`. */
export async function attempt<Value>(work: Promise<Value> | (() => Value | Promise<Value>)) {
  try {
    return await (typeof work === 'function' ? work() : work);
  } catch (error) {
    show({ text: messageOf(error), level: 'error', passing: true });
    return undefined;
  }
}
