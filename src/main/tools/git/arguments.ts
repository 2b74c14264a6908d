import { z } from 'zod';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';

/** A branch, tag, commit or range. It can never be read as an option, nor as `REVISION:file`. */
export const revision = z
  .string()
  .trim()
  .regex(/^[^-\s:][^\s:]*$/, 'is not the name of a branch, tag or commit');

/** Confines paths to the project, and keeps git from reading them as patterns. A symlink stands for itself. */
export async function pathspecs(checkout: Checkout, paths: string[]): Promise<string[]> {
  const files = filesOf(checkout);
  const resolved = await Promise.all(paths.map((path) => files.resolve(path)));
  return resolved.map(({ path }, at) => {
    const given = paths[at] ?? path;
    const relative = /^(?:[/\\~]|\w:)/.test(given) ? path || '.' : given;
    return /[*?[:\\]/.test(relative) ? `:(literal)${relative}` : relative;
  });
}
