import { count } from '../../../shared/format.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { readGit, section } from './git.ts';
import { decodeName, type GitEntry } from './porcelain.ts';
import { fileOf, type OpenRepository } from './status.ts';

/** Gives each file an equal share of the room, and what a short one leaves to the others. */
function fitted(patches: string[], room: number): string[] {
  const lengths = patches.map(({ length }) => length).sort((a, b) => a - b);
  let [left, share] = [room, room];
  for (const [index, length] of lengths.entries()) {
    share = Math.floor(left / (lengths.length - index));
    if (length > share) break;
    left -= length;
  }
  return patches.map((patch) => {
    if (patch.length <= share) return patch;
    const kept = patch.slice(0, patch.lastIndexOf('\n', share) + 1);
    return `${kept}[… ${count(patch.slice(kept.length).split('\n').length - 1, 'more line')} not shown]\n`;
  });
}

/**
 * Changes for a model to read: the list of files, then their diffs in about `room` characters. `range` holds the
 * arguments of `git diff` that lead to `entries`. The content of secret files, and of those that `mayShow`
 * refuses, is left out.
 */
export async function describeChanges(
  repository: OpenRepository,
  entries: GitEntry[],
  range: string[],
  room: number,
  mayShow: (path: string) => boolean,
) {
  function whyHidden(entry: GitEntry): string | undefined {
    const { path, from = path } = fileOf(repository, entry);
    if ([path, from].some(isSecretFile)) return 'it may hold secrets';
    return mayShow(path) && mayShow(from) ? undefined : 'a rule denies reading it';
  }
  const listed = entries.map((entry) => {
    const { kind, path, from } = fileOf(repository, entry);
    const cause = whyHidden(entry);
    const note = cause ? ` (not shown, as ${cause})` : '';
    return `${kind} ${from ? `${from} -> ` : ''}${path}${note}`;
  });
  const shown = entries.filter((entry) => entry.kind !== 'untracked' && !whyHidden(entry));
  const named = shown.slice(0, Math.min(200, room / 200));
  const pathspecs = named.flatMap(({ path, from }) => (from ? [from, path] : path));
  const options = ['--no-ext-diff', '--no-textconv', '--find-renames', '--no-prefix'];
  const args = ['diff', ...options, ...range, '--', ...pathspecs.map((path) => `:(literal)${decodeName(path)}`)];
  const printed = named.length > 0 ? await readGit(repository, args) : '';
  const patches = printed.replace(/^index [0-9a-f]+\.\.[0-9a-f]+.*\n/gm, '').split(/^(?=diff --git )/m);
  const more =
    shown.length > named.length ? `[… the diffs of ${count(shown.length - named.length, 'more file')} not shown]` : '';
  return `${section('Files', listed).join('\n')}\n\n${fitted(patches, room).join('')}${more}`;
}
