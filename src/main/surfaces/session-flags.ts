import { approvalModes } from '../../shared/modes.ts';
import type { Client } from '../../shared/protocol/client.ts';
import type { Patch } from '../config/jsonc.ts';

/** The settings that belong to a session. The step limit and the debug log are given for one run. */
const sessionKeys = ['approval', 'mode', 'shell', 'rehearse', 'disable', 'model', 'baseUrl', 'api', 'maxCost'] as const;

/**
 * Makes the flags of this run the session's own settings, so that they hold when it is resumed. The environment only
 * gives defaults, but a restriction in it holds too. With `addsUp`, tool groups that were off stay off unless the
 * flag's list is empty.
 */
export async function keepFlags(
  client: Client,
  where: { workspace: string; session: string },
  flags: Patch = {},
  addsUp = true,
): Promise<void> {
  const { settings: launched, origins } = await client.request('settings/get', { workspace: where.workspace });
  const { settings: own, origins: ownOrigins } = await client.request('settings/get', where);
  const patch: Patch = {};
  for (const key of sessionKeys) if (flags[key] !== undefined) patch[key] = launched[key];
  if (flags.gate !== undefined) patch.gate = flags.gate;
  // The other flags are for this run, and take the place of what was chosen for the session.
  for (const path of Object.keys(origins).filter(
    (each) => origins[each] === 'launch' && ownOrigins[each] === 'session',
  )) {
    const [key = ''] = path.split('.');
    if (flags[key] !== undefined) patch[key] ??= null;
  }
  const stricter = approvalModes.indexOf(launched.approval) < approvalModes.indexOf(own.approval);
  if (origins.approval === 'launch' && stricter) patch.approval = launched.approval;
  if (addsUp && origins.disable === 'launch' && launched.disable.length > 0)
    patch.disable = [...new Set([...own.disable, ...launched.disable])];
  // The session's model may name another provider than the server that is given now.
  if (patch.baseUrl !== undefined && Object.hasOwn(own.providers, own.model?.split(':')[0] ?? '')) patch.model ??= null;
  if (Object.keys(patch).length > 0) await client.request('sessions/configure', { session: where.session, patch });
}
