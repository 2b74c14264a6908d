import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { UsageError } from '../../../shared/errors.ts';
import type { Host } from '../host.ts';
import { parseAddress } from './address.ts';
import { type Contact, sshHost } from './index.ts';

/**
 * A path is taken as typed. Only if there is no such folder is it read as a URL's, with `%20` for a space. That path is
 * usually the real one, so `begin` can read there in the same round trip. `begun` is its result, if the path was right.
 */
export async function locate<Begun>(
  address: string,
  env: NodeJS.ProcessEnv,
  contact: Contact,
  begin: (host: Host, likelyRoot: string) => Begun,
) {
  const { path: typed, ...destination } = parseAddress(address);
  const host = await sshHost(destination, env, contact);
  try {
    const path = posix.resolve(typed.replace(/^~/, () => host.machine.home));
    const begun = begin(host, path);
    const reads = await host.read([path, percentDecoded(path)].map((one) => ({ path: one, length: 0 })));
    const found = reads.find(({ stat }) => stat);
    const where = `${path} on ${destination.name}`;
    if (!found)
      throw new UsageError(`The folder ${where} ${reads[0]?.error ? 'cannot be entered' : 'does not exist'}.`);
    if (found.stat?.kind !== 'folder') throw new UsageError(`${where} is a file, not a folder.`);
    const root = found.realPath;
    return { id: `ssh://${destination.name}${root}`, root, host, begun: root === path ? begun : undefined };
  } catch (error) {
    await host.close();
    throw error;
  }
}
