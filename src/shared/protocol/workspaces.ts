import { z } from 'zod';
import type { Trust, WorkspaceSummary } from '../project.ts';
import type { Health, Notice, Progress } from '../status.ts';
import { inCheckout, inWorkspace, method } from './method.ts';

export const workspaceRequests = {
  /** The folder that Tenon was started on, if any, and what went wrong at the start. */
  'workspaces/startup': method({}).returns<{
    workspace?: WorkspaceSummary;
    /** In place of `workspace`, an `ssh://` address. It is not open yet, because ssh may have questions. */
    address?: string;
    notices: Notice[];
    damagedDatabase?: string;
  }>(),
  /** Checks the database, and recovers it if it is damaged. `sessions` is how many outlived its latest damage, if it had any. */
  'workspaces/recover': method({}).returns<{ sessions: number | null }>(),
  'workspaces/recent': method({}).returns<WorkspaceSummary[]>(),
  /** `location` is a folder or an `ssh://` address. `recent` puts it on the list of recent projects. */
  'workspaces/open': method({ location: z.string(), recent: z.boolean().default(true) }).returns<WorkspaceSummary>(),
  /** Takes it off the recent list. Its sessions stay. */
  'workspaces/forget': method(inWorkspace),
  /** Points the history of a project that has moved at its new place. */
  'workspaces/relocate': method({ ...inWorkspace, location: z.string() }).returns<WorkspaceSummary>(),
  'workspaces/trust': method(inWorkspace).returns<Trust>(),
  /** With `fingerprint`, it is refused if the files are no longer those that the user was shown. */
  'workspaces/setTrust': method({
    ...inWorkspace,
    trusted: z.boolean(),
    fingerprint: z.string().optional(),
  }).returns<Trust>(),
  /** The folders inside `location` on this computer, for choosing one where there is no native dialog. */
  'workspaces/browse': method({ location: z.string().optional() }).returns<{
    location: string;
    parent?: string;
    folders: string[];
  }>(),
  /** Fuzzy completion of `@` mentions. A folder ends in a slash. */
  'workspaces/complete': method({ ...inCheckout, query: z.string() }).returns<string[]>(),
  'workspaces/doctor': method(inCheckout).returns<{ section: string; lines: Health[] }[]>(),
};

export interface WorkspaceNotifications {
  'workspaces/progress': { workspace?: string } & Progress;
  'workspaces/notice': { workspace?: string } & Notice;
  /** The cause of the notice with this text is gone. */
  'workspaces/resolved': { text: string };
  /** Tenon was started again on this folder, and the running app should show it. */
  'workspaces/opened': WorkspaceSummary;
}
