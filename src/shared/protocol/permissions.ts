import { z } from 'zod';
import { type ToolGroupName, type WorkMode, workModes } from '../modes.ts';
import type { Verdict } from '../proposal.ts';
import { inWorkspace, method } from './method.ts';

export type Policy = Verdict['policy'];

/** Lowest first. `granted` and `session` hold what "always allow" on a card has added. */
export type RuleLayer = 'bundled' | 'user' | 'project' | 'granted' | 'session';

export interface Rule {
  /** A tool, a group, or one of `network`, `unsandboxed` and `protected`. */
  key: string;
  /** Matches a command, a path or a host, depending on the key. */
  pattern?: string;
  mode?: WorkMode;
  policy: Policy;
  layer: RuleLayer;
}

export interface RuleView extends Rule {
  /** `replaced` by a later layer's rule, or `untrusted`: an allow in a project that is not trusted. */
  inactive?: 'replaced' | 'untrusted';
}

export interface ToolPermission {
  tool: string;
  group: ToolGroupName;
  policy: Policy;
  /** What decides it: a rule, the approval table, or the work mode. */
  source: Rule | 'table' | 'mode';
}

export interface PermissionsView {
  rules: RuleView[];
  tools: ToolPermission[];
  problems: string[];
}

const where = { ...inWorkspace, session: z.string().optional() };
const mode = z.enum(workModes);

export const permissionRequests = {
  /** Every rule, and the policy for each built-in tool's usual call in a work mode. */
  'permissions/list': method({ ...where, mode }).returns<PermissionsView>(),
  /** `null` removes the rule. The `granted` and `session` layers accept only `null`. */
  'permissions/set': method({
    ...where,
    layer: z.enum(['user', 'project', 'granted', 'session']),
    key: z.string().min(1),
    pattern: z.string().min(1).optional(),
    mode: mode.optional(),
    policy: z.enum(['allow', 'ask', 'deny']).nullable(),
  }),
  /** Returns the policy's verdict on a command line without running it. */
  'permissions/try': method({ ...where, mode, command: z.string().max(10_000) }).returns<Verdict>(),
};
