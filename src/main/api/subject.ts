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
  const checkout = found?.checkout ?? (await engine.checkout(workspace));
  return { checkout, settings: found?.settings ?? checkout.config.settings };
}
