import { z } from 'zod';
import { type ToolGroupName, type WorkMode, workModes } from '../modes.ts';
import type { Verdict } from '../proposal.ts';
import { inWorkspace, method } from './method.ts';

export type Policy = Verdict['policy'];

/**
 * Lowest first. `inherited` is from a folder above the project, and `claude` the restrictions in a `.claude/`.
 * Both can only restrict. `granted` and `session` hold
 * what "always allow" on a card has added.
 */
export type RuleLayer = 'bundled' | 'user' | 'inherited' | 'claude' | 'project' | 'granted' | 'session';

export interface Rule {
  /** A tool, a group, or one of the keys in `reachLabels`. */
  key: string;
  /** Matches a command, a path or a host, depending on the key. */
  pattern?: string;
  mode?: WorkMode;
  policy: Policy;
  layer: RuleLayer;
  /** For a path pattern that starts in another folder than the project's: the path from there to the project. */
  prefix?: string;
  /** The entry of an `allow`, `ask` or `deny` list that it was read from. No allow overrides such a restriction. */
  listed?: string;
}

export interface RuleView extends Rule {
  /** `untrusted` and `inherited` are allows in a file that can only restrict. `unknown` is a key that Tenon does not know. */
  inactive?: 'replaced' | 'untrusted' | 'inherited' | 'unknown' | 'otherServer';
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
