import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Trust } from '../../shared/project.ts';
import type { WatchedFiles } from './folder.ts';
import { parseJsonc } from './jsonc.ts';

export const trustFile = 'trust.json';

const trustedContent = z.union([
  z.object({ fingerprint: z.string(), files: z.array(z.tuple([z.string(), z.string()])).optional() }),
  // As 0.1.0 stored it.
  z.string().transform((fingerprint) => ({ fingerprint, files: undefined })),
]);

/** What a project's settings files held when they were trusted: their fingerprint, and a hash of each. */
export type TrustedContent = z.output<typeof trustedContent>;

const hashOf = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 12);

export function contentOf({ fingerprint, files }: WatchedFiles): TrustedContent {
  return { fingerprint, files: [...files].map(([path, text]) => [path, hashOf(text)]) };
}

export function storedTrust(text: string | undefined, project: string): TrustedContent | undefined {
  try {
    return trustedContent.parse(parseJsonc(text ?? '', trustFile)[project]);
  } catch {
    return undefined;
  }
}

/** The trust in a project's files as they are now, given what the user has trusted. */
export function trustIn(now: WatchedFiles, given: TrustedContent[]): Trust {
  const { fingerprint } = now;
  const files = [...now.files.keys()];
  if (given.some((content) => content.fingerprint === fingerprint)) return { state: 'trusted', files, fingerprint };
  if (!given[0]) return { state: 'untrusted', files, fingerprint };
  const [before, after] = [new Map(given[0].files), new Map(contentOf(now).files)];
  const changed = [...new Set([...files, ...before.keys()])].filter((path) => before.get(path) !== after.get(path));
  return { state: 'changed', files, fingerprint, changed };
}
