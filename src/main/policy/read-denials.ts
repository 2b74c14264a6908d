import { posix } from 'node:path';
import type { WorkMode } from '../../shared/modes.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import type { ReadDenials } from '../checkout/shell/sandbox/denied-files.ts';
import { expandTilde } from '../config/paths.ts';
import { isWithin } from '../host/paths.ts';
import { pathMatcher } from './requirements.ts';
import type { RuleSet } from './rules.ts';

/** No program would start without these. */
const system = /^\/(?:(?:usr|s?bin|lib\w*|etc|dev|proc)(?:\/|$)|tmp$)/;

/** What the `read` and `outside` rules deny by path. A rule for every path only switches the reading tools off. */
export function readDenialsOf({ rules, tightening }: RuleSet, mode: WorkMode, { host, root }: Checkout): ReadDenials {
  const denialsUnder = (name: string) =>
    [rules, ...tightening].flat().flatMap(({ key, policy, pattern = '*', prefix, layer, mode: only = mode }) => {
      const applies = key === name && policy === 'deny' && only === mode;
      return applies && /[^\s*/.~]/.test(pattern) ? { pattern: pattern.trim(), prefix, layer } : [];
    });
  const inside = denialsUnder('read');
  const outside = denialsUnder('outside')
    .filter(({ pattern }) => /^(?:~|\.\.)?\//.test(pattern))
    .map(({ pattern }) => expandTilde(pattern.replace(/(?:\/\*+)+\/?$/, ''), () => host.machine.home))
    .map((path) => posix.resolve(root, path))
    .filter((path) => !isWithin(root, path) && !isWithin(path, root) && !system.test(path));
  // Many projects deny Claude Code their `.env`, and still expect their programs to load it. Its values are masked.
  const denies = (path: string) =>
    inside.some(
      ({ pattern, prefix, layer }) =>
        pathMatcher(path)(pattern, 'deny', prefix) && !(layer === 'claude' && isSecretFile(path)),
    );
  return { outside, ...(inside.length > 0 && { denies }) };
}
