import { expect, test } from 'vitest';
import { makeProject } from '../../../e2e/support/project.ts';
import { nobody, startTenon } from '../../../e2e/support/tenon.ts';
import { SessionLog } from '../session/log.ts';
import { Session } from '../session/session.ts';
import { callTurn } from '../session/turn.ts';

test("a second checkout has its own files and its project's rules", async () => {
  const rules = JSON.stringify({ run_command: { 'rm *': 'deny' } });
  const { engine, workspace, ...tenon } = await startTenon({
    files: { 'a.txt': 'main', '.tenon/permissions.json': rules },
  });
  const project = await engine.project(workspace);
  const checkout = project.addCheckout(makeProject({ 'a.txt': 'second' }));
  const log = new SessionLog(engine.store.sessions.create(workspace).id, engine.store, () => {});
  const session = new Session(log, project, checkout, () => {});
  const run = (command) => callTurn(session, 'run_command', JSON.stringify({ command }), nobody);

  expect((await run('cat a.txt; touch new.txt')).text).toContain('second');
  expect((await run('rm a.txt')).status).toBe('denied');
  expect(log.events.find(({ type }) => type === 'changed').files).toMatchObject([{ path: 'new.txt' }]);
  expect([tenon.exists('new.txt'), checkout.dataFolder === project.main.dataFolder]).toEqual([false, false]);
});
