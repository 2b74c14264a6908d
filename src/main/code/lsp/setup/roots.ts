import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout.ts';
import type { Stat } from '../../../host/files.ts';
import type { Language } from './language.ts';

/** A folder and those above it, nearest first. A relative one ends with `.`. */
export function foldersUp(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUp(parent)];
}

/** Those of `names` that exist in a folder of the project or above it: by name, then nearest first. */
export async function findUp({ host, root }: Pick<Checkout, 'host' | 'root'>, start: string, names: string[]) {
  const places = names.flatMap((name) => foldersUp(start).map((folder) => ({ folder, name })));
  const requests = places.map(({ folder, name }) => ({ path: posix.join(root, folder, name), length: 0 }));
  const reads = requests.length > 0 ? await host.read(requests) : [];
  return places.flatMap((place, index): { folder: string; name: string; stat: Stat }[] => {
    const stat = reads[index]?.stat;
    return stat ? [{ ...place, stat }] : [];
  });
}

/** The folder that the server for a file in `folder` works in, relative to the project. */
export async function rootOf(
  checkout: Pick<Checkout, 'host' | 'root'>,
  language: Language,
  folder: string,
): Promise<string> {
  return (await findUp(checkout, folder, language.roots))[0]?.folder ?? '.';
}
