import { randomUUID } from 'node:crypto';
import { count } from '../../shared/format.ts';
import { gitRequests } from '../../shared/protocol/git.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { createBranch, listBranches, openPullRequest, push, switchBranch } from '../checkout/git/branches.ts';
import { commit, listCommits, setIdentity } from '../checkout/git/commits.ts';
import type { GitContext } from '../checkout/git/git.ts';
import { readDiff } from '../checkout/git/sides.ts';
import { planDiscard, stage, unstage } from '../checkout/git/staging.ts';
import {
  compareEntries,
  listFiles,
  type OpenRepository,
  openRepository,
  repositoryStatus,
  requireRepository,
  startOf,
} from '../checkout/git/status.ts';
import { changeRepository, gitActionsOf, runGit } from '../checkout/git/user-git.ts';
import { historyOf } from '../checkout/history/history.ts';
import type { Engine } from '../engine/engine.ts';
import { clearFindings } from '../session/findings.ts';
import { sendMessage } from '../session/turn.ts';
import { type CheckoutParams, checkoutOf, subject } from './subject.ts';

/** Reads end by themselves, and Cancel is not meant for them. */
const neverAborted = new AbortController().signal;

async function contextOf(params: CheckoutParams, engine: Engine): Promise<GitContext> {
  return { ...(await checkoutOf(params, engine)), signal: neverAborted };
}

async function reading(params: CheckoutParams, engine: Engine): Promise<OpenRepository> {
  return requireRepository(await contextOf(params, engine));
}

async function changing<Result>(
  params: CheckoutParams,
  engine: Engine,
  work: (repository: OpenRepository) => Promise<Result>,
) {
  return changeRepository(await contextOf(params, engine), work);
}

/** A turn would go on with files that are not those it has read. */
function requireNoTurn(checkout: Checkout, { store, sessions }: Engine): void {
  const running = store.sessions
    .list(checkout.id)
    .map((row) => sessions.summary(row))
    .find(({ status, worktree }) => status !== 'idle' && worktree?.id === checkout.worktree?.id);
  if (running)
    throw new Error(`"${running.title || 'A session'}" is working in these files. Stop it first, or wait for it.`);
}

export default subject(gitRequests, {
  async 'git/status'(params, engine) {
    const repository = await openRepository(await contextOf(params, engine));
    return repository ? repositoryStatus(repository) : null;
  },
  async 'git/compare'(params, engine) {
    const repository = await reading(params, engine);
    return listFiles(repository, await compareEntries(repository, await startOf(repository, params.against)));
  },
  'git/diff': async (params, engine) => readDiff(await reading(params, engine), params, params.of),
  'git/branches': async (params, engine) => listBranches(await reading(params, engine)),
  'git/commits': async (params, engine) => listCommits(await reading(params, engine), params.limit, params.notIn),

  async 'git/init'(params, engine) {
    const context = await contextOf(params, engine);
    await gitActionsOf(context.checkout).run(async (signal) => {
      if (!(await openRepository(context))) await runGit({ ...context, signal }, ['init', '--quiet']);
    });
  },
  'git/stage': (params, engine) => changing(params, engine, (repository) => stage(repository, params.selection)),
  'git/unstage': (params, engine) => changing(params, engine, (repository) => unstage(repository, params.selection)),
  'git/discard': ({ selection, ...params }, engine) =>
    changing(params, engine, async (repository) => {
      const changes = await planDiscard(repository, selection);
      const files = changes.length === 1 ? changes[0]?.path : count(changes.length, 'file');
      const title = `Discarded ${'hunk' in selection ? 'a hunk of' : 'the changes to'} ${files}`;
      return { entry: (await historyOf(repository.checkout).write({ kind: 'user', title }, changes)).id, title };
    }),
  async 'git/draftMessage'(params, engine) {
    const { draftCommitMessage } = await import('../agent/git-changes.ts');
    const session = params.session === undefined ? undefined : await engine.session(params.session);
    session?.checkDestination();
    const repository = await reading(params, engine);
    const { signal } = gitActionsOf(repository.checkout);
    const rules = (await engine.project(repository.checkout.id)).permissions.rules(session);
    const { message, usage } = await draftCommitMessage({ ...repository, signal }, rules, params.session);
    session?.record({ type: 'spent', usage });
    if (!message) throw new Error('The model gave an empty reply.');
    return message;
  },
  'git/commit': (params, engine) =>
    changing(params, engine, (repository) => commit(repository, params.message, params.version)),
  'git/setIdentity': (params, engine) =>
    changing(params, engine, (repository) => setIdentity(repository, params.name, params.email)),
  'git/switch': ({ branch, create, ...params }, engine) =>
    changing(params, engine, async (repository) => {
      if (create) return createBranch(repository, branch);
      requireNoTurn(repository.checkout, engine);
      await switchBranch(repository, branch);
    }),
  'git/push': (params, engine) => changing(params, engine, push),
  'git/openPullRequest': (params, engine) =>
    changing(params, engine, (repository) => openPullRequest(repository, params)),
  'git/cancel': async (params, engine) => gitActionsOf((await checkoutOf(params, engine)).checkout).cancel(),

  async 'git/review'({ session: id, against, audience }, engine) {
    const { reviewRequest } = await import('../agent/git-changes.ts');
    const session = await engine.session(id);
    const repository = await reading({ workspace: session.project.id, session: id }, engine);
    const request = await reviewRequest(repository, session.permissions.rules(), against);
    if (session.status !== 'idle') throw new Error('This session is still running. Stop it first, or wait for it.');
    await sendMessage(session, { id: randomUUID(), ...request }, audience);
    clearFindings(engine.store.drafts, id);
  },
});
