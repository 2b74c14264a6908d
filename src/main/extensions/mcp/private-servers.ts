import type { Checkout } from '../../checkout/checkout.ts';
import { isRecord, type Patch, parseJsonc } from '../../config/jsonc.ts';

export type Place = Pick<Checkout, 'id' | 'config'>;

/** The user's servers for one project each. Their entries may hold keys, so they are not kept in the project. */
export const privateServersFile = 'project-servers.json';

/** Throws if the file does not parse. */
export function privateServers({ id, config }: Place): Patch {
  const servers = parseJsonc(config.userFiles.get(privateServersFile) ?? '', privateServersFile)[id];
  return isRecord(servers) ? servers : {};
}

export const updatePrivateServers = ({ id, config }: Place, patch: Patch) =>
  config.update('user', { [id]: patch }, privateServersFile);
