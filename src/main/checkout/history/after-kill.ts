import { existsSync } from 'node:fs';
import type { Checkout } from '../checkout.ts';
import { inUseMarker } from './paths.ts';

/** Completes the record of whatever a kill cut off, before the user works on. An ordinary start loads nothing for it. */
export async function completeAfterKill(checkout: Checkout): Promise<void> {
  if (!existsSync(inUseMarker(checkout))) return;
  const { historyOf } = await import('./history.ts');
  // Whatever needs the history next tries again, and reports the failure.
  historyOf(checkout)
    .catchUp()
    .catch(() => {});
}
