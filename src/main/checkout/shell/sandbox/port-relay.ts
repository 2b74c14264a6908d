import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { packagePath } from '../../../config/paths.ts';
import type { Host } from '../../../host/host.ts';
import type { ProcessLaunch } from '../../../host/processes.ts';
import { sha256 } from '../../../store/hash.ts';

/** Puts the relay on the host, and returns how to start it. It needs Node.js there. */
export async function installRelay(host: Host): Promise<[node: string, script: string] | undefined> {
  const [onPath] = await host.which(['node']);
  const node = onPath ?? (host.remote || process.versions.electron ? undefined : process.execPath);
  if (!node || host.machine.platform !== 'linux') return undefined;
  const bytes = readFileSync(packagePath('resources', 'port-relay.cjs'));
  const path = posix.join(host.machine.tenonHome, 'downloads', `port-relay-${sha256(bytes).slice(0, 8)}.cjs`);
  const [present] = await host.read([{ path, length: 0 }]);
  if (!present?.stat) await host.write([{ path, bytes, expected: null }]);
  return [node, present?.realPath ?? path];
}

export interface RelayRoles {
  /** Lets other commands reach the ports that this one listens on. */
  share?: boolean;
  /** Brings the ports that others share onto this command's loopback. */
  visit?: boolean;
}

export function throughRelay<Full extends ProcessLaunch>(
  [node, script]: [string, string],
  roles: RelayRoles,
  launch: Full,
): Full {
  const names = [roles.share && 'share', roles.visit && 'visit'].filter(Boolean).join();
  return { ...launch, program: node, args: [script, names, launch.program, ...launch.args] };
}
