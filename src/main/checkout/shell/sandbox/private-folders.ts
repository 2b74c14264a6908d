import { posix } from 'node:path';
import { shortHash } from '../../../store/hash.ts';
import type { Checkout } from '../../checkout.ts';

/** A project's own temporary folder and caches: real paths, which are the same inside the sandbox and outside. */
export interface PrivateFolders {
  temporary: string;
  cache: string;
}

/** Makes them where they are missing, so they can be deleted at any time. */
export async function privateFolders({ host, root }: Checkout): Promise<PrivateFolders> {
  const name = shortHash(root, 12);
  const paths = ['tmp', 'cache'].map((leaf) => posix.join(host.machine.tenonHome, 'sandbox', name, leaf));
  const found = await host.read(paths.map((path) => ({ path, length: 0 })));
  const missing = paths.filter((_, index) => !found[index]?.stat);
  if (missing.length > 0) await host.arrangeFolders({ remove: [], make: missing });
  const [temporary = '', cache = ''] = found.map(({ realPath }) => realPath);
  return { temporary, cache };
}
