import { type GitBranch, type GitBranches, isPublished } from '../../../shared/git.ts';
import { readGit } from './git.ts';
import { type OpenRepository, readEntries } from './status.ts';
import { runAsUser, runGit } from './user-git.ts';

const usualBases = ['main', 'master', 'trunk', 'develop'];

const lines = (text: string) => text.split('\n').filter(Boolean);
const shortName = (ref: string) => ref.replace(/^refs\/(?:heads|remotes)\//, '');

async function readRefs(repository: OpenRepository) {
  const format = ['HEAD', 'refname', 'symref', 'push:remotename', 'subject'].map((field) => `%(${field})`).join('%00');
  const args = ['for-each-ref', '--sort=-committerdate', `--format=${format}`, 'refs/heads', 'refs/remotes'];
  return lines(await readGit(repository, args)).map((line) => {
    const [head, ref = '', target = '', pushRemote = '', subject = ''] = line.split('\0');
    const branch: GitBranch = { name: shortName(ref), remote: ref.startsWith('refs/remotes/'), subject };
    return { branch, current: head === '*', target: shortName(target), pushRemote };
  });
}

const readRemotes = async (repository: OpenRepository) => lines(await readGit(repository, ['remote']));

export async function listBranches(repository: OpenRepository): Promise<GitBranches> {
  const [refs, remotes, [gh]] = await Promise.all([
    readRefs(repository),
    readRemotes(repository),
    repository.checkout.host.which(['gh']),
  ]);
  const real = refs.filter(({ target }) => !target);
  // In a fork, `upstream` is where pull requests go.
  const onRemotes = [...new Set(['upstream', 'origin', ...remotes])].flatMap((remote) => [
    refs.find(({ branch }) => branch.name === `${remote}/HEAD`)?.target,
    ...usualBases.map((name) => `${remote}/${name}`),
  ]);
  const base = [...onRemotes, ...usualBases].find((name) =>
    real.some(({ branch, current }) => branch.name === name && !current),
  );
  return { branches: real.map(({ branch }) => branch), base, pullRequests: gh !== undefined && remotes.length > 0 };
}

export async function createBranch(repository: OpenRepository, name: string): Promise<void> {
  await runGit(repository, ['switch', '--quiet', '--no-track', '--create', name]);
}

/** Uncommitted changes come along. Git refuses if the other branch would overwrite them. */
export async function switchBranch(repository: OpenRepository, name: string): Promise<void> {
  const refs = await readRefs(repository);
  const wanted = refs.filter(({ branch }) => branch.name === name);
  if (wanted.length === 0) throw new Error(`There is no branch ${name}.`);
  if (!refs.some(({ current }) => current)) {
    // This fails before the first commit, when there is nothing to lose.
    const stranded = await readGit(repository, ['rev-list', '-1', 'HEAD', '--not', '--glob=refs/*']).catch(() => '');
    if (stranded) throw new Error('The latest commit is on no branch and would be lost. Create a branch here first.');
  }
  const track = wanted.every(({ branch }) => branch.remote) ? ['--track'] : [];
  await runGit(repository, ['switch', '--quiet', '--no-overwrite-ignore', ...track, name]);
}

function chooseRemote(remotes: string[], preferred: string | undefined): string {
  const remote = [preferred, 'origin', remotes.length === 1 && remotes[0]].find(
    (name) => name && remotes.includes(name),
  );
  if (remote) return remote;
  throw new Error(
    remotes.length === 0
      ? 'This repository has no remote to push to. Add one in the terminal: git remote add origin ADDRESS'
      : `There are several remotes (${remotes.join(', ')}). Choose one in the terminal: git push --set-upstream REMOTE HEAD`,
  );
}

function explainPushFailure(output: string, target: string): string {
  if (/^!\t.*\[rejected\]/m.test(output)) {
    return `${target} has commits that this branch lacks, so nothing was pushed. Pull them in the terminal, then push again.`;
  }
  const asksUser = /terminal prompts disabled|Permission denied \(|Host key verification failed/.test(output);
  const advice = asksUser
    ? '\nGit needs a password or a confirmation. Push once in the terminal, where it can ask.'
    : '';
  return output.replace(/^Done$\n?/m, '').trim() + advice;
}

/** Returns the branch on the remote, such as `origin/main`. */
export async function push(repository: OpenRepository): Promise<string> {
  const [head, refs, remotes] = await Promise.all([
    readEntries(repository),
    readRefs(repository),
    readRemotes(repository),
  ]);
  if (!head.commit) throw new Error('There is no commit to push yet.');
  if (!head.branch) throw new Error('HEAD is on no branch. Create a branch here, then push that.');
  const remote = chooseRemote(remotes, refs.find(({ current }) => current)?.pushRemote);
  const ref = `refs/heads/${head.branch}`;
  const target = `${remote}/${head.branch}`;
  const args = ['push', '--porcelain', ...(isPublished(head) ? [] : ['--set-upstream']), '--', remote, `${ref}:${ref}`];
  await runGit(repository, args, { signedIn: true }).catch((error: Error) => {
    throw new Error(explainPushFailure(error.message, target));
  });
  return target;
}

interface PullRequest {
  title: string;
  body: string;
  /** A local or remote branch. */
  base: string;
  draft: boolean;
}

/** Returns its address. */
export async function openPullRequest(repository: OpenRepository, request: PullRequest): Promise<string> {
  const { title, body, draft } = request;
  const [[gh], remotes, refs] = await Promise.all([
    repository.checkout.host.which(['gh']),
    readRemotes(repository),
    readRefs(repository),
  ]);
  if (!gh) throw new Error("GitHub's gh program is not installed, or not on the PATH.");
  const remote = remotes.find((name) => request.base.startsWith(`${name}/`));
  const base = remote ? request.base.slice(remote.length + 1) : request.base;
  // Otherwise the push would put the commits on the base before anyone has reviewed them.
  if (refs.some(({ branch, current }) => current && branch.name === base)) {
    throw new Error(`This is ${base} itself. Create a branch for the pull request first.`);
  }
  await push(repository);
  const args = ['pr', 'create', `--title=${title}`, `--base=${base}`, '--body-file=-', ...(draft ? ['--draft'] : [])];
  return lines(await runAsUser(repository, gh, args, { input: body, signedIn: true })).at(-1) ?? '';
}
