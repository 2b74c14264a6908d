import { z } from 'zod';
import type { FileDiff, Restoration } from '../changes.ts';
import type { EntryDetail, HistoryPage } from '../history.ts';
import { restoreChoice } from './changes.ts';
import { inCheckout, method } from './method.ts';

const anEntry = { ...inCheckout, entry: z.string() };

export const historyRequests = {
  /** The entries of every session and process, from just before the entry `before`. */
  'history/list': method({
    ...inCheckout,
    before: z.string().optional(),
    limit: z.number().int().min(1).default(100),
  }).returns<HistoryPage>(),
  'history/show': method(anEntry).returns<EntryDetail>(),
  /** What an entry did to one file. Absent if a version is not stored. */
  'history/diff': method({ ...anEntry, path: z.string() }).returns<FileDiff | null>(),
  /** Takes one entry back, and spares what has happened since. */
  'history/undo': method({ ...anEntry, ...restoreChoice }).returns<Restoration>(),
  /** Puts one file or folder, or else the whole checkout, as it was just before or after an entry. */
  'history/restore': method({
    ...anEntry,
    side: z.enum(['before', 'after']).default('after'),
    path: z.string().optional(),
    ...restoreChoice,
  }).returns<Restoration>(),
};

export interface HistoryNotifications {
  'history/changed': { workspace: string };
}
