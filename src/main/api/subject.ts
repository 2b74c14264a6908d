import type { z } from 'zod';
import type { Method, ResultOf } from '../../shared/protocol/method.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Engine } from '../engine/engine.ts';

type Handlers<Requests extends Record<string, Method>> = {
  [Name in keyof Requests]: (
    params: z.output<Requests[Name]['params']>,
    engine: Engine,
  ) => ResultOf<Requests[Name]> | Promise<ResultOf<Requests[Name]>>;
};

export interface Subject {
  requests: Record<string, Method>;
  handlers: Record<string, (params: never, engine: Engine) => unknown>;
}

/** Pairs a subject's requests with their handlers; the type checker sees to it that none is missing. */
export function subject<Requests extends Record<string, Method>>(
  requests: Requests,
  handlers: Handlers<Requests>,
): Subject {
  return { requests, handlers };
}

export interface CheckoutParams {
  workspace: string;
  session?: string;
}

/** Looks up what `inCheckout` names, with the settings that hold there. */
export async function checkoutOf(
  { workspace, session }: CheckoutParams,
  engine: Pick<Engine, 'session' | 'checkout'>,
): Promise<{ checkout: Checkout; settings: Settings }> {
  const found = session === undefined ? undefined : await engine.session(session);
  const checkout = found?.checkoutOnDisk ?? (await engine.checkout(workspace));
  return { checkout, settings: found?.settings ?? checkout.config.settings };
}

/** As `checkoutOf`, for a request that starts a program there. A new worktree gets its dependencies first. */
export async function preparedCheckoutOf(...args: Parameters<typeof checkoutOf>) {
  const found = await checkoutOf(...args);
  await found.checkout.worktree?.preparing();
  return found;
}

/** For after an undo or a redo. In the project's own folder, that may have been of a merge. */
export async function recountUnmerged(
  { id, worktree }: Checkout,
  { store, sessions }: Pick<Engine, 'store' | 'sessions'>,
) {
  const affected = worktree
    ? [store.worktrees.get(worktree.id)]
    : store.worktrees.list(id).filter(({ merges }) => merges[0]);
  for (const row of affected) await (await sessions.worktree(row.id)).refresh();
}
