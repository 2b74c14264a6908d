import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { CommandProposal } from '../../shared/proposal.ts';
import type { Reach } from '../checkout/history/attribution.ts';
import { describeGap } from '../checkout/history/differences.ts';
import { foldersAbove } from '../checkout/history/paths.ts';
import type { PathVersion } from '../checkout/history/versions.ts';
import { isWithin } from '../host/paths.ts';
import { analyse, dialectOf } from '../policy/command/analyse.ts';
import { programOf, type Word } from '../policy/command/script.ts';

/** These write only to their output. */
const readers = /^(sleep|echo|printf|cat|ls|pwd|true|false|:|test|\[|grep|head|tail|wc|date|cmp|diff|seq|tr|cut|exit)$/;

/** These change only the files that they name. */
const removers = /^(rm|unlink|shred|truncate|tee)$/;
const copiers = /^(mv|cp)$/;
const otherWriters = /^(rmdir|mkdir|touch|chmod|ln|sed)$/;

/** These edit files in place, or run a script that is written out in the line. */
const editors = /^(sed|perl|ruby) (.* )?(-[a-zA-Z0-9]*i|--in-place)/;
const inlineScripts = /^(python[\d.]*|node|perl|ruby)( (.* )?(-|-c|-e)( |$)|$)/;

const wildcard = /[*?[{]/;

export interface CommandReach extends Reach {
  /** What it removes, with all that is inside, and what it writes over. Both may have wildcards. */
  removes: string[];
  overwrites: string[];
  /** Where it removes what git ignores. */
  cleans: string[];
}

function matcher(patterns: string[]): (path: string) => boolean {
  const matches = picomatch(patterns.filter((pattern) => wildcard.test(pattern)));
  return (path) => patterns.includes(path) || matches(path);
}

/** Whether one of the `patterns` is the folder, holds it or lies in it. */
function overlaps(patterns: string[], folder: string): boolean {
  const starts = patterns.map((pattern) => pattern.split('/', folder.split('/').length).join('/'));
  return patterns.length > 0 && ['.', folder, ...foldersAbove(folder)].some(matcher(starts));
}

/** What a command's line tells of the files that it will change. */
export async function reachOf(proposal: CommandProposal, root: string): Promise<CommandReach> {
  const { parts, writes, understood } = await analyse(proposal.line, dialectOf(proposal));
  let complete = understood;
  // After a `cd`, a name is no longer from the command's own folder.
  const isPlaced = !parts.some(({ words }) => /^(cd|pushd)$/.test(programOf(words)));
  const inProject = (words: Word[]) =>
    words.flatMap(({ text, dynamic }) => {
      if (/[$`~]/.test(text) || (dynamic && !wildcard.test(text))) complete = false;
      const path = posix.relative(root, posix.resolve(root, proposal.folder, text)) || '.';
      return path === '..' || path.startsWith('../') || /[\0\n]/.test(path) ? [] : path;
    });

  const [named, removes, overwrites]: [string[], string[], string[]] = [[], [], inProject(writes)];
  const cleans: string[] = [];
  let editsUnnamed = false;
  for (const { words } of parts) {
    const program = programOf(words);
    const operands = () => inProject(words.slice(1).filter(({ text }) => !text.startsWith('-')));
    const hasFlag = (flag: RegExp) => words.some(({ text }) => flag.test(text));
    if (
      program === 'git' &&
      words[1]?.text === 'clean' &&
      hasFlag(/^-[a-z]*[xX]/) &&
      !hasFlag(/^(-\w*[ne]|--dry|--excl)/)
    ) {
      cleans.push(...(operands().length > 1 ? operands().slice(1) : inProject([{ ...words[1], text: '.' }])));
    }
    if (program === 'sed' && hasFlag(/^(-[a-zA-Z]*i|--in-place)$/)) overwrites.push(...operands());
    const line = [program, ...words.slice(1).map(({ text }) => text)].join(' ');
    const isPlain = program === 'sed' && isPlaced && !words.some(({ text, dynamic }) => dynamic || text === '{}');
    editsUnnamed ||= editors.test(line) ? !isPlain : inlineScripts.test(line);
    if (removers.test(program)) removes.push(...operands());
    else if (copiers.test(program) || otherWriters.test(program)) named.push(...operands());
    else if (!readers.test(program)) complete = false;
    if (copiers.test(program)) overwrites.push(...operands().slice(-1));
  }
  const withoutWildcards = (path: string) => [path, ...foldersAbove(path)].find((one) => !wildcard.test(one)) ?? '.';
  const paths = [...named, ...removes, ...overwrites].flatMap((path) => [path, withoutWildcards(path)]);
  return {
    paths: [...new Set(paths)].slice(0, 200),
    complete: complete && paths.length <= 200,
    git: parts.some(({ words }) => programOf(words) === 'git'),
    editsUnnamed: editsUnnamed || (!isPlaced && overwrites.length > 0),
    empties: (folder) => overlaps([...removes, ...cleans], folder),
    ...(isPlaced ? { removes, overwrites, cleans } : { removes: [], overwrites: [], cleans: [] }),
  };
}

/** What the command would destroy of the `files` that are not kept, in words for the user. */
export function foreseenLosses(
  { removes, overwrites, cleans }: CommandReach,
  files: ReadonlyMap<string, PathVersion>,
): string[] {
  if (removes.length + overwrites.length + cleans.length === 0) return [];
  const [isRemoved, isOverwritten] = [matcher(removes), matcher(overwrites)];
  const losses: string[] = [];
  for (const version of files.values()) {
    const { path, kind, gap } = version;
    if (!gap || gap === 'cache') continue;
    // A single file that it names in a folder which is not kept has just been stored.
    const isEntered = gap !== 'repository' && removes.some((one) => one.startsWith(`${path}/`) && wildcard.test(one));
    const isLost =
      [path, ...foldersAbove(path)].some(isRemoved) || isEntered || (kind === 'file' && isOverwritten(path));
    const isCleaned =
      version.ignored && gap !== 'repository' && cleans.some((one) => one === '.' || isWithin(path, one));
    if (isLost || isCleaned) losses.push(describeGap(version));
  }
  return losses;
}
