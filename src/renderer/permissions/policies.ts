import type { Params } from '../../shared/protocol/index.ts';
import type { Policy, RuleLayer } from '../../shared/protocol/permissions.ts';
import { client } from '../app/client.ts';
import { currentProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import type { Option } from '../ui/Menu.tsx';

export const policyWords = {
  allow: { label: 'Allow', tone: 'success' },
  ask: { label: 'Ask', tone: 'warning' },
  deny: { label: 'Deny', tone: 'danger' },
} as const;

export const policyOptions: Option<Policy>[] = (['allow', 'ask', 'deny'] as const).map((value) => ({
  value,
  ...policyWords[value],
}));

export const layerWords: Record<RuleLayer, string> = {
  bundled: 'Built in',
  user: 'Your rules',
  inherited: 'Rules from outside this project',
  claude: 'Claude Code’s settings in .claude',
  project: 'This project’s rules',
  granted: 'Always allowed in this project',
  session: 'Always allowed in this session',
};

export type RuleId = Pick<Params<'permissions/set'>, 'layer' | 'key' | 'pattern' | 'mode'>;

/** `null` removes the rule. */
export function setRule({ layer, key, pattern, mode }: RuleId, policy: Policy | null) {
  const where = { workspace: currentProjectId(), session: useSession.getState().id };
  return client.request('permissions/set', { ...where, layer, key, pattern, mode, policy });
}
