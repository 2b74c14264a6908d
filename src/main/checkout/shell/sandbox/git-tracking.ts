import { randomUUID } from 'node:crypto';
import { capture } from '../../../host/processes.ts';
import { branchFolderOf, type Checkout } from '../../checkout.ts';
import { findRepository } from '../../git/repository.ts';
import { placeFile } from './private-folders.ts';

/**
 * Git notes a branch's upstream in its settings, which no command may write. So a command that works with branches
 * gets a copy in their place, and only what it changed about branches is taken from that.
 */
export interface GitSettingsCopy {
  /** The repository's settings, and the file that the sandbox shows there. */
  path: string;
  copy: string;
  /** To be called once the command has ended. Says whether all its changes were kept. */
  keepTracking(): Promise<boolean>;
}

export const worksWithBranches = (line: string) =>
  /\bgit\b.*\b(?:switch|checkout|branch|push|pull|worktree)\b/s.test(line);

const mostBytes = 2 ** 20;

/** Each part starts with a section's header, except the first. */
const partsOf = (text: string) => text.replace(/(?<=[^\n])$/, '\n').split(/(?<=\n)(?=[ \t]*\[)/);
const branchOf = (part: string) => /^\[branch "([^"\\\n]+)"\]\r?\n/.exec(part)?.[1];
const settingsOf = (part: string) => part.split('\n').slice(1, -1);

function sectionsByBranch(text: string): Map<string | undefined, string> {
  const sections = new Map<string | undefined, string>();
  for (const part of partsOf(text)) sections.set(branchOf(part), (sections.get(branchOf(part)) ?? '') + part);
  return sections;
}

/** Carries the changes to branches between `before` and `after` over to `current`. A branch can track only a known remote. */
export function withTracking(
  { before, after, current }: Record<'before' | 'after' | 'current', string>,
  mayChange: (branch: string) => boolean,
): { text: string; isWhole: boolean } {
  const [was, now] = [sectionsByBranch(before), sectionsByBranch(after)];
  const remotes = ['.', ...(current.match(/(?<=^\[remote ")[^"\\\n]+(?="\])/gm) ?? [])];
  // A branch that is renamed takes its other settings along.
  const known = new Set(partsOf(before).filter(branchOf).flatMap(settingsOf));
  const isPlain = (line: string) =>
    (known.has(line) && !line.includes('\\')) ||
    remotes.some((remote) => line === `\tremote = ${remote}`) ||
    /^\t(?:merge = refs\/[^ \t\r\\"\0]+|rebase = true)$/.test(line);
  const changed = [...new Set([...was.keys(), ...now.keys()])].filter((name) => was.get(name) !== now.get(name));
  const kept = changed.filter(
    (name) =>
      name &&
      mayChange(name) &&
      partsOf(now.get(name) ?? '')
        .flatMap(settingsOf)
        .every(isPlain),
  );
  const others = partsOf(current).filter((part) => !kept.includes(branchOf(part)));
  const text = kept.length > 0 ? [...others, ...kept.map((name) => now.get(name) ?? '')].join('') : current;
  return { text, isWhole: kept.length === changed.length };
}

/** Writes in place, under git's lock: a new file would be writable in the sandboxes that are running. */
const finishScript = `
rm -f "$1"
[ $# = 1 ] && exit
text=$(cat && echo .) && (set -C; : > "$2.lock") || exit
printf %s "\${text%.}" > "$2"; code=$?
rm -f "$2.lock"; exit $code`;

/** Of a rehearsal, no change is kept. */
export async function copyGitSettings(
  { host, root, worktree }: Checkout,
  isRehearsal: boolean,
): Promise<GitSettingsCopy | undefined> {
  const repository = await findRepository(host, root);
  if (!repository) return undefined;
  const path = `${repository.commonFolder}/config`;
  const read = async (...paths: string[]) =>
    (await host.read(paths.map((one) => ({ path: one, length: mostBytes, keepLink: true })))).map(({ stat, bytes }) =>
      stat?.kind === 'file' && stat.size < mostBytes ? bytes?.toString('latin1') : undefined,
    );
  const [before] = await read(path);
  if (before === undefined) return undefined;
  const copy = await placeFile(host, `git-settings-${randomUUID()}`, Buffer.from(before, 'latin1'));
  const mayChange = (branch: string) =>
    !isRehearsal && (!worktree || branch.startsWith(`${branchFolderOf(worktree.id)}/`));

  async function keepTracking() {
    const [after, current] = await read(copy, path);
    const merged = before && after && current ? withTracking({ before, after, current }, mayChange) : undefined;
    const text = merged?.text === current ? undefined : merged?.text;
    const args = ['-c', finishScript, 'sh', copy, ...(text ? [path] : [])];
    const process = await host.spawn({ program: '/bin/sh', args, cwd: '/', stdin: true });
    process.stdin?.on('error', () => {}).end(Buffer.from(text ?? '', 'latin1'));
    const { code } = await capture(process, AbortSignal.timeout(30_000));
    return code === 0 && (merged?.isWhole ?? after === before);
  }
  return { path, copy, keepTracking };
}
