import { posix } from 'node:path';
import { lineEdits, splitLines } from '../../../../shared/line-diff.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { outline } from '../../search/syntax/syntax.ts';
import { filesWith, globOf, wordPattern } from '../mentions.ts';
import type { Group } from '../servers.ts';
import type { Revision } from './report.ts';

const mostFiles = 8;
const mostNames = 50;

export const stemOf = (path: string) => posix.parse(path).name;

/** The symbols that the change cuts into. For other lines, such as exports, the name that the file is imported by. */
async function touchedNames({ path, before, after }: Revision): Promise<string[]> {
  if (!before) return [];
  const symbols = await outline(path, before).catch(() => undefined);
  if (!symbols || after === undefined) return [stemOf(path), ...(symbols ?? []).map(({ name }) => name)];
  return lineEdits(splitLines(before), splitLines(after)).flatMap(({ from, to }) => {
    const touched = symbols.filter(({ line, endLine }) => line <= to && endLine > from);
    return touched.length > 0 || from === to ? touched.map(({ name }) => name) : [stemOf(path)];
  });
}

function sharedFolders(one: string, other: string): number {
  const folders = other.split('/');
  return one.split('/').findIndex((name, index) => name !== folders[index]);
}

/** The nearest other files that may use what was changed. A guess from names, which the server then judges. */
export async function dependantsOf(checkout: Checkout, group: Group, revisions: Revision[], signal: AbortSignal) {
  const names = [...new Set((await Promise.all(revisions.map(touchedNames))).flat())].slice(0, mostNames);
  if (names.length === 0) return [];
  const scope = { path: group.keeper.root, glob: globOf(group.language), limit: 200, signal };
  const [near = ''] = group.paths;
  return (await filesWith(checkout, wordPattern(names), scope))
    .filter((path) => !group.paths.includes(path))
    .sort((a, b) => sharedFolders(b, near) - sharedFolders(a, near))
    .slice(0, mostFiles);
}
