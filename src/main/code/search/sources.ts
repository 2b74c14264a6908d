import { posix } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';

/** Larger files are data or generated code: they are neither parsed nor indexed. */
export const largestSource = 2 ** 20;

/** What a worker gets of a file. Without bytes, it is too large, gone or unreadable. */
export interface SourceFile {
  path: string;
  bytes?: Uint8Array;
}

export async function readSources(checkout: Checkout, paths: string[]): Promise<SourceFile[]> {
  const { host, root } = checkout;
  const files = await host.read(paths.map((path) => ({ path: posix.join(root, path), length: largestSource })));
  return paths.map((path, index) => {
    const file = files[index];
    // A path that has become a symlink since it was listed could lead anywhere.
    const usable = file?.stat && file.stat.size <= largestSource && filesOf(checkout).relative(file.realPath) === path;
    return { path, bytes: usable ? file.bytes : undefined };
  });
}

export function* inBatches<Item>(items: Item[], size: number): Iterable<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
