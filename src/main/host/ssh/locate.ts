import { posix } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { UsageError } from '../../../shared/errors.ts';
import { parseAddress } from './address.ts';
import { type Contact, sshHost } from './index.ts';

/** A path is taken as typed. Only if there is no such folder is it read as a URL's, with `%20` for a space. */
export async function locate(address: string, env: NodeJS.ProcessEnv, contact: Contact) {
  const { path: typed, ...destination } = parseAddress(address);
  const host = await sshHost(destination, env, contact);
  try {
    const path = posix.resolve(typed.replace(/^~/, () => host.machine.home));
    const reads = await host.read([path, percentDecoded(path)].map((one) => ({ path: one, length: 0 })));
    const found = reads.find(({ stat }) => stat);
    const where = `${path} on ${destination.name}`;
    if (!found)
      throw new UsageError(`The folder ${where} ${reads[0]?.error ? 'cannot be entered' : 'does not exist'}.`);
    if (found.stat?.kind !== 'folder') throw new UsageError(`${where} is a file, not a folder.`);
    return { id: `ssh://${destination.name}${found.realPath}`, root: found.realPath, host };
  } catch (error) {
    await host.close();
    throw error;
  }
}
