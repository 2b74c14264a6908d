import { perCheckout } from '../checkout/checkout.ts';

/** Tells the surfaces what happens to a project's extensions. */
export const announcerOf = perCheckout((checkout) => {
  let pending: NodeJS.Timeout | undefined;
  checkout.onClose(() => clearTimeout(pending));
  return {
    /** A busy log causes at most ten notifications a second. */
    changed() {
      pending ??= setTimeout(() => {
        pending = undefined;
        checkout.notify('extensions/changed', { workspace: checkout.id });
      }, 100).unref();
    },
    warn(text: string) {
      checkout.notify('workspaces/notice', { workspace: checkout.id, level: 'warning', text });
    },
  };
});
