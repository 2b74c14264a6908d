import picomatch from 'picomatch';
import type { OutsidePath } from '../../shared/proposal.ts';
import type { Requirement } from './decide.ts';

/** A read outside the project. A pattern is absolute, starts with `~/` or `../`, or is a file's name. */
export function outsideReadRequirement({ path, aliases }: OutsidePath): Requirement {
  const spellings = [path, ...aliases];
  return {
    keys: [{ key: 'outside', rank: 2 }],
    matches(pattern, policy) {
      const glob = pattern.trim().replace(/(?<=.)\/$/, '');
      if (glob === '*' || glob === '/' || spellings.includes(glob)) return true;
      const anywhere = glob === '~' || glob === '..' || glob.includes('/') ? glob : `**/${glob}`;
      const options = { dot: true, nocase: policy !== 'allow' };
      return glob !== '' && spellings.some((one) => picomatch.isMatch(one, [anywhere, `${anywhere}/**`], options));
    },
    fallback: 'ask',
    reason: `${path} is outside the project.`,
    remedy: { key: 'outside', pattern: path, safe: !/[*?[{(!]/.test(path) },
  };
}
