import { posix } from 'node:path';
import type { Host } from '../../../host/host.ts';
import { sha256, shortHash } from '../../../store/hash.ts';
import type { Checkout } from '../../checkout.ts';

/** A project's own temporary folder and caches: real paths, which are the same inside the sandbox and outside. */
export interface PrivateFolders {
  temporary: string;
  cache: string;
}

/** Makes them where they are missing, so they can be deleted at any time. A worktree shares its project's caches. */
export async function privateFolders(
  checkout: Pick<Checkout, 'host' | 'root' | 'original' | 'worktree'>,
): Promise<PrivateFolders> {
  const { host, root, original = root, worktree } = checkout;
  const folder = posix.join(host.machine.tenonHome, 'sandbox', shortHash(worktree?.mainRoot ?? original, 12));
  const paths = [posix.join(worktree?.data ?? folder, 'tmp'), posix.join(folder, 'cache')];
  const [temporary = '', cache = ''] = await makeFolders(host, paths);
  return { temporary, cache };
}

/** Makes those that are missing, and returns the real path of each. It looks first, as a look can be made ahead. */
export async function makeFolders(host: Host, paths: string[]): Promise<string[]> {
  const found = await host.read(paths.map((path) => ({ path, length: 0 })));
  const missing = paths.filter((_, index) => !found[index]?.stat);
  if (missing.length > 0) await host.arrangeFolders({ remove: [], make: missing });
  return found.map(({ realPath }) => realPath);
}

/** Puts a file on the host that a sandbox sees only if a rule names it. Returns its real path. */
export async function placeFile(host: Host, name: string, content: string | Buffer): Promise<string> {
  const path = posix.join(host.machine.tenonHome, 'sandbox', 'files', name);
  const bytes = Buffer.from(content);
  const isThere = async () => (await host.read([{ path }]))[0]?.bytes?.equals(bytes);
  const [present] = await host.read([{ path }]);
  if (!present?.bytes?.equals(bytes)) {
    const expected = present?.bytes ? sha256(present.bytes) : null;
    // Another command may be writing the same.
    await host.write([{ path, bytes, expected, mode: 0o100600 }]).catch(async (error) => {
      if (!(await isThere())) throw error;
    });
  }
  return present?.realPath ?? path;
}
