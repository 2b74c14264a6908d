import { pathsOf } from '../../host/paths.ts';
import { capture } from '../../host/processes.ts';
import { retention } from '../../store/blobs.ts';
import { shortHash } from '../../store/hash.ts';
import type { Checkout } from '../checkout.ts';
import { nameOf } from './paths.ts';

type Place = Pick<Checkout, 'host' | 'root'>;

const asideFolder = ({ host }: Place) => `${host.machine.tenonHome}/moved-aside`;

/** Where a large file is kept once Tenon has taken it out of the project. */
export function asidePath(place: Place, path: string, hash: string | null): string {
  return `${asideFolder(place)}/${shortHash(`${place.root}\0${path}\0${hash}`, 16)}/${nameOf(path)}`;
}

/** A file keeps its own times when it is moved, so those of its folder tell how long it has been there. */
export async function pruneMovedAside(place: Place): Promise<void> {
  const { host } = place;
  const { platform, home } = host.machine;
  const expiry = Date.now() - retention.days * 86_400_000;
  const entries = await host.scan(asideFolder(place), { depth: 1 });
  const old = entries.filter(({ path, mtimeMs }) => /^[0-9a-f]{16}$/.test(path) && mtimeMs < expiry);
  if (old.length === 0) return;
  const [program = '', ...flags] = platform === 'win32' ? ['cmd', '/c', 'rd', '/s', '/q'] : ['rm', '-rf', '--'];
  const paths = old.slice(0, 50).map(({ path }) => pathsOf(platform).join(asideFolder(place), path));
  await capture(await host.spawn({ program, args: [...flags, ...paths], cwd: home }), AbortSignal.timeout(30_000));
}
