import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import type { Notice } from '../../shared/status.ts';

export interface Toast extends Notice {
  action?: { label: string; run(): unknown };
}

const infoToastMs = 5000;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToast(shown: Toast) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== shown) }));
}

/** Plain information goes away by itself; a problem or an offer stays until it is dismissed. */
export function toast(text: string, level: Notice['level'] = 'info', action?: Toast['action']) {
  const shown = { text, level, action };
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter((other) => other.text !== text).slice(-3), shown] }));
  if (level === 'info' && !action) setTimeout(() => dismissToast(shown), infoToastMs);
}

/** For work started by a click or a key: a failure becomes a toast, and the result `undefined`. */
export async function attempt<Value>(work: Promise<Value> | (() => Value | Promise<Value>)) {
  try {
    return await (typeof work === 'function' ? work() : work);
  } catch (error) {
    toast(messageOf(error), 'error');
    return undefined;
  }
}
