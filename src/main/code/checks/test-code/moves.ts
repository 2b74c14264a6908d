import { posix } from 'node:path';
import { literal } from '../../../../shared/escape.ts';
import { syntaxOf } from './declared-tests.ts';
import type { TextVersions } from './test-edits.ts';

/** From old paths to new ones. */
export type Moves = ReadonlyMap<string, string>;

const withoutEnding = (path: string) => path.replace(/\.([cm]?[jt]sx?|py)$/, '').replace(/\/(index|__init__)$/, '');

/** A deleted file has moved if exactly one new file has its text, or else its name. */
export function movesAmong(files: TextVersions[]): Moves {
  const moves = new Map<string, string>();
  const code = files.filter(({ path }) => syntaxOf(path));
  const created = new Set(code.filter(({ before, after }) => before === null && after));
  const nameOf = (path: string) => posix.basename(withoutEnding(path));
  for (const { path, before } of code.filter(({ before, after }) => before && after === null)) {
    const sameKind = [...created].filter((file) => syntaxOf(file.path) === syntaxOf(path));
    const [target] =
      [
        sameKind.filter(({ after }) => after === before),
        sameKind.filter((file) => nameOf(file.path) === nameOf(path)),
      ].find(({ length }) => length === 1) ?? [];
    if (target && created.delete(target)) moves.set(path, target.path);
  }
  return moves;
}

const relativeImport = /(?<=\b(?:from|import|require|mock)\s*\(?\s*['"])\.\.?(?:\/[^'"\n]*)?(?=['"])/g;
const moduleOf = (path: string) =>
  withoutEnding(path)
    .replace(/^(.*\/)?src\//, '')
    .replaceAll('/', '.');

/** The text with each import leading to where its file is after `moves`, in a form that does not depend on `path`. */
export function withResolvedImports(path: string, text: string, moves: Moves = new Map()): string {
  if (syntaxOf(path) === 'python') {
    return [...moves].reduce((result, [from, to]) => {
      const line = new RegExp(`(?<=^[ \\t]*from )${literal(moduleOf(from))}(?= import )`, 'gm');
      return from.endsWith('.py') ? result.replace(line, () => moduleOf(to)) : result;
    }, text);
  }
  const targets = new Map([...moves].map(([from, to]) => [withoutEnding(from), withoutEnding(to)]));
  return text.replace(relativeImport, (specifier) => {
    const target = withoutEnding(posix.join(posix.dirname(path), specifier));
    return `/${targets.get(target) ?? target}`;
  });
}
