import { count } from '../../../shared/format.ts';
import type { GitCommit } from '../../../shared/git.ts';
import { readGit } from './git.ts';
import { type OpenRepository, readEntries, stagedVersion } from './status.ts';
import { runGit } from './user-git.ts';

/** Newest first, and none before the first commit. */
export async function listCommits(repository: OpenRepository, limit: number, notIn?: string): Promise<GitCommit[]> {
  const range = ['--ignore-missing', 'HEAD', ...(notIn ? [`^${notIn}`] : [])];
  const printed = await readGit(repository, [
    'log',
    '-z',
    `--max-count=${limit}`,
    '--format=%h%n%s%n%b',
    ...range,
    '--',
  ]);
  return printed
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [id = '', subject = '', ...body] = record.split('\n');
      return { id, subject, body: body.join('\n').trim() };
    });
}

async function hasIdentity(repository: OpenRepository): Promise<boolean> {
  const asked = ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => runGit(repository, ['var', name]));
  const answers = await Promise.allSettled(asked);
  repository.signal.throwIfAborted();
  return answers.every(({ status }) => status === 'fulfilled');
}

/** Commits exactly what the user saw as staged. */
export async function commit(repository: OpenRepository, message: string, version: string) {
  const [entries, known] = await Promise.all([readEntries(repository), hasIdentity(repository)]);
  const { length: conflicts } = entries.conflicts;
  if (conflicts > 0) throw new Error(`Resolve the conflicts in ${count(conflicts, 'file')} first.`);
  if (stagedVersion(entries) !== version) {
    throw new Error('The branch or the staged files have changed since they were shown. Look at them again.');
  }
  // Git would otherwise drop a line such as "#12 is fixed" as a comment, depending on its settings.
  if (known) await runGit(repository, ['commit', '--quiet', '--cleanup=whitespace', '--file=-'], { input: message });
  return { needsIdentity: !known };
}

export async function setIdentity(repository: OpenRepository, name: string, email: string): Promise<void> {
  await runGit(repository, ['config', '--local', '--', 'user.name', name]);
  await runGit(repository, ['config', '--local', '--', 'user.email', email]);
}
