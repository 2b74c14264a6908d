import { worktreeRequests } from '../../shared/protocol/worktrees.ts';
import { listAttempts } from '../session/attempts.ts';
import { merge, mergeProposal, resolveConflicts } from '../session/merge.ts';
import { chooseWorktree, removeWorktree, worktreeSize } from '../session/worktrees.ts';
import { worktreeSummary } from '../store/worktrees.ts';
import { subject } from './subject.ts';

export default subject(worktreeRequests, {
  async 'worktrees/choose'({ session, worktree, attempts }, engine) {
    await chooseWorktree(await engine.session(session), worktree, attempts);
    return engine.sessions.announce(session);
  },

  'worktrees/refresh': async ({ session }, engine) => {
    await (await engine.session(session)).worktree?.refresh();
  },

  'worktrees/proposal': async ({ session }, engine) => mergeProposal(await engine.session(session)),

  'worktrees/merge': async ({ session, version }, engine) => merge(await engine.session(session), version),

  'worktrees/resolve': async ({ session, audience }, engine) =>
    resolveConflicts(await engine.session(session), audience),

  'worktrees/attempts': async ({ session }, engine) => listAttempts(await engine.session(session)),

  'worktrees/list': ({ workspace }, { store, sessions }) => {
    const oldestFirst = store.sessions.list(workspace).sort((a, b) => a.createdAt - b.createdAt);
    const latestIn = new Map(oldestFirst.map((row) => [row.worktree, row]));
    return store.worktrees.list(workspace).flatMap((row) => {
      if (row.state !== 'present') return [];
      const latest = latestIn.get(row.id);
      const session = latest && { id: latest.id, title: latest.title || sessions.summary(latest).title };
      return { ...worktreeSummary(row), workspace: row.workspace, session };
    });
  },

  'worktrees/size': async ({ worktree }, { sessions }) => worktreeSize(await sessions.worktree(worktree)),

  'worktrees/open': ({ worktree }, { store, sessions }) => {
    const { workspace, branch = '' } = store.worktrees.get(worktree);
    const [latest] = sessions.inWorktree(worktree);
    if (latest) return latest;
    const { id } = store.sessions.create(workspace);
    store.sessions.setWorktree(id, worktree);
    store.sessions.rename(id, branch);
    return sessions.announce(id);
  },

  'worktrees/remove': async ({ worktree, ...choice }, { sessions }) =>
    removeWorktree(await sessions.worktree(worktree), sessions, choice),
});
