import { z } from 'zod';
import type { SettingsView } from '../settings/index.ts';
import { method } from './method.ts';

const where = { workspace: z.string().optional() };

export const settingsRequests = {
  /** What is in effect for the user, a workspace or a session. */
  'settings/get': method({ ...where, session: z.string().optional() }).returns<SettingsView>(),
  /** Merges `patch` into a settings file, keeping its comments. `null` removes a key. */
  'settings/update': method({ ...where, layer: z.enum(['user', 'project']), patch: z.record(z.string(), z.unknown()) }),
  /** Stores a surface's own state, such as drafts, across restarts. `null` removes a key. */
  'settings/remember': method({ key: z.string(), value: z.unknown() }),
  'settings/recall': method({}).returns<Record<string, unknown>>(),
};

export interface SettingsNotifications {
  /** A settings file or the trust in a project changed. */
  'settings/changed': { workspace?: string };
}
