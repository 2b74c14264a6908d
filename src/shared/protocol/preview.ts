import { z } from 'zod';
import { inCheckout, method } from './method.ts';

export interface BlockedHost {
  /** As a `hosts` rule spells it. */
  name: string;
  /** False if a rule denies it, or asks in a way that a grant would not end. */
  canAllow: boolean;
}

export const previewRequests = {
  /** The loopback port of a proxy that lets a page reach the checkout's jobs, and what the session's `hosts` rules allow. */
  'preview/proxy': method(inCheckout).returns<number>(),
  /** Adds a `hosts` rule for the session or, without one, for the project. */
  'preview/allow': method({ ...inCheckout, name: z.string().regex(/^[^*\s]+$/) }),
};

export interface PreviewNotifications {
  'preview/blocked': { workspace: string } & BlockedHost;
}
