import { z } from 'zod';
import type { StoredDraft } from '../drafts.ts';
import { method } from './method.ts';

export const draftRequests = {
  /** Of every owner, unless one is named. */
  'drafts/list': method({ owner: z.string().optional() }).returns<StoredDraft[]>(),
  /** Answers once it is stored. `null` removes the draft. */
  'drafts/set': method({ owner: z.string(), key: z.string().min(1), value: z.unknown() }),
};

export interface DraftNotifications {
  'drafts/changed': StoredDraft;
}
