/**
 * Each job at a usual size and at ten times that. The figure is this process's CPU time, so it leaves out what git and
 * the commands themselves use. Each job first runs once at the usual size to warm up.
 *
 * A ratio near 10 means that it grows as its work does, and one near 1 that the size does not matter. A quadratic step
 * gives up to 100. Names on the command line choose jobs: `tsx bench/scale.bench.ts git`.
 */
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { makeRepository } from '../e2e/support/git.ts';
import { type Files, makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { historyOf } from '../src/main/checkout/history/history.ts';
import { Masker } from '../src/main/checkout/secrets/masker.ts';
import type { CheckRun } from '../src/main/code/checks/runs.ts';
import { testEditsOf } from '../src/main/code/checks/test-code/test-edits.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { verdictOf } from '../src/main/gate/verdict/verdict.ts';
import { HostProxy } from '../src/main/network/host-proxy.ts';
import { sha256 } from '../src/main/store/hash.ts';

type Measure = <Result>(step: string, work: () => Result | Promise<Result>) => Promise<Result>;

const times = <Item>(length: number, make: (at: number) => Item) => Array.from({ length }, (_, at) => make(at));

const sources = (length: number, text: string, folder = 'src'): Files =>
  Object.fromEntries(times(length, (at) => [`${folder}/${Math.floor(at / 20)}/${at}.txt`, `${text} ${at}\n`]));

const closers: (() => unknown)[] = [];

async function open(workspace: string, flags = {}) {
  const engine = await createEngine({
    env: testEnv(),
    flags: { approval: 'auto', disable: ['lsp', 'checks'], ...flags },
  });
  const { request, close } = connect(engine);
  closers.push(() => engine.close(), close);
  await request('workspaces/open', { location: workspace });
  const { id: session } = await request('sessions/create', { workspace });
  async function tool(name: string, args = {}) {
    const { text } = await request('sessions/callTool', { session, name, arguments: JSON.stringify(args) });
    if (/^(Error|Exit code [1-9])/.test(text)) throw new Error(text);
    return text;
  }
  return { engine, request, workspace, session, tool };
}

async function changedFiles(size: number, measure: Measure) {
  const { request, session, workspace, tool } = await open(makeProject(sources(size, 'old')));
  await tool('run_command', { command: 'touch first' });
  await measure('record a move', () => tool('run_command', { command: 'mv src lib && sed -i s/old/new/ lib/*0/*' }));
  await measure('list the changes', () => request('changes/list', { session }));
  const [{ id: entry }] = (await request('history/list', { workspace })).entries;
  await measure('show the entry', () => request('history/show', { workspace, entry }));
  const answer = { uncertain: Object.keys({ ...sources(size, ''), ...sources(size, '', 'lib') }), overwrite: [] };
  const { files } = await measure('undo', () => request('changes/undo', { session, answer }));
  if (files.length < size) throw new Error('Not all files were undone.');
  await measure('redo', () => request('changes/redo', { session }));
}

async function longHistory(size: number, measure: Measure) {
  const { engine, request, session, workspace, tool } = await open(makeProject(sources(100, 'old')));
  const checkout = await engine.checkout(workspace);
  const version = (at: number) => checkout.blobs.put(Buffer.from(`old ${at}\n`));
  checkout.blobs.together(() =>
    times(size, (at) => {
      const changes = [{ path: `other/${at % 100}`, before: version(at), after: version(at + 100) }];
      const source = { session: 'other', turn: Math.floor(at / 10), message: 0 };
      historyOf(checkout).table.add({ kind: 'edit', title: 'Edit', source, changes });
    }),
  );
  await request('changes/turns', { session });
  await measure('an edit', () => tool('write_file', { path: 'new.txt', content: 'new' }));
  await measure('a command', () => tool('run_command', { command: 'touch made' }));
  await measure("a session's turns", () => request('changes/turns', { session }));
  await measure('undo', () => request('changes/undo', { session }));
  const [{ id: entry }] = (await request('history/list', { workspace })).entries;
  await measure('restore', () => request('history/restore', { workspace, entry, side: 'before' }));
}

async function gate(size: number, measure: Measure) {
  const testFile = (body: string) =>
    times(size / 5, (at) => `test('case ${at}', () => { ${body}(${at}); });\n`).join('');
  const versions = [{ path: 'a.test.js', before: testFile('check'), after: testFile('verify') }];
  const edits = await measure('compare a test file', () => testEditsOf(versions));
  const run = (name: (at: number) => string, failEvery: number): CheckRun => {
    const tests = times(size, (at) => ({
      ...{ name: name(at), scope: 'a.test.js', file: 'a.test.js', line: at },
      outcome: at % failEvery ? ('passed' as const) : ('failed' as const),
    }));
    const failures = tests
      .filter(({ outcome }) => outcome === 'failed')
      .map(({ name: rule, file, line }) => ({ file, line, rule, severity: 'error' as const, message: 'Failed' }));
    const job = { name: 'node', folder: '.', line: 'node --test', summary: '', tail: '' };
    return { ...job, status: 'failed', tests, failures, unlisted: 0 };
  };
  const names = { 'the verdict': (at: number) => `case ${at}`, 'the verdict, with one name for all': () => 'works' };
  for (const [step, name] of Object.entries(names)) {
    const runs = { now: [run(name, 2)], base: [run(name, 4)], repeats: [], byModel: [] };
    const facts = { kind: 'tests' as const, ...runs, edits, refusals: [], declared: [], seen: [] };
    await measure(step, () => verdictOf([{ checker: 'test', blocking: true, facts }]));
  }
}

async function worktree(size: number, measure: Measure) {
  const root = makeRepository(sources(size, 'old'));
  writeFiles(root, sources(size / 2, 'uncommitted'));
  const { request, session, tool } = await open(root);
  const { worktree } = await request('worktrees/choose', { session, worktree: true });
  await measure('make', () => tool('time_now'));
  writeFiles(worktree.path, { ...sources(size / 2, 'new'), ...sources(size / 2, 'added', 'lib') });
  await measure('show the merge', () => request('worktrees/proposal', { session }));
  const { files } = await measure('merge', () => request('worktrees/merge', { session }));
  if (files.length !== size) throw new Error('Not all files were merged.');
  await measure('remove', () => request('worktrees/remove', { worktree: worktree.id }));
}

async function manySessions(size: number, measure: Measure) {
  const { engine, request, workspace, session } = await open(makeProject());
  const { store } = engine;
  store.together(() =>
    times(size, () => {
      const { id } = store.sessions.create(workspace);
      const row = store.worktrees.create(workspace, { parent: '/nowhere', name: 'project', prefix: '' });
      store.worktrees.update(row.id, { state: 'present' });
      store.sessions.setWorktree(id, row.id);
      store.drafts.set(id, 'message.text', 'Half a sentence');
    }),
  );
  await measure('list sessions', () => request('sessions/list', {}));
  await measure('list worktrees', () => request('worktrees/list', {}));
  await measure('100 keys in one draft', async () => {
    for (let at = 0; at < 100; at++) {
      await request('drafts/set', { owner: session, key: 'message.text', value: `${at}` });
      await request('drafts/list', { owner: session });
    }
  });
}

async function rehearsal(size: number, measure: Measure) {
  const { tool } = await open(makeRepository(sources(size, 'old')), { rehearse: true });
  await tool('run_command', { command: 'touch first' });
  const commands = {
    edit: 'sed -i s/old/new/ src/*/*',
    rename: "perl -e 'rename $_, qq($_.md) for <src/*/*0.txt>'",
    delete: 'rm src/*/*',
  };
  for (const [step, command] of Object.entries(commands)) {
    const text = await measure(step, () => tool('run_command', { command }));
    if (!text.includes('Applied')) throw new Error(`It was not rehearsed: ${text}`);
  }
}

async function gitPane(size: number, measure: Measure) {
  const { request, workspace } = await open(makeRepository(sources(size, 'old')));
  writeFiles(workspace, sources(size, 'new'));
  await measure('status', () => request('git/status', { workspace }));
  await measure('one diff', () => request('git/diff', { workspace, path: 'src/0/0.txt', of: 'unstaged' }));
  for (const verb of ['stage', 'unstage', 'discard'] as const)
    await measure(`${verb} all`, () => request(`git/${verb}`, { workspace, selection: { all: true } }));
}

async function filesPane(size: number, measure: Measure) {
  const { request, workspace } = await open(makeProject(Object.fromEntries(times(size, (at) => [`${at}.txt`, '']))));
  await measure('list a folder', () => request('files/list', { workspace, path: '.' }));
  await measure('quick open', () => request('files/find', { workspace, query: '7tx' }));
  const text = (word: string) => times(size, (at) => `${at % 10 ? 'line' : word} ${at}\n`).join('');
  writeFiles(workspace, { '0.txt': `first\n${text('old')}` });
  const edit = { workspace, path: '0.txt', base: text('old'), text: text('new'), overwrite: false };
  await measure('save that many lines', () => request('files/save', edit));
}

async function masking(size: number, measure: Measure) {
  const secrets = times(size, (at) => ({ value: `sk_live_${sha256(Buffer.from(`${at}`))}`, label: `KEY_${at}` }));
  const masker = await measure('prepare', () => new Masker(secrets));
  await measure('a text with all of them', () => masker.text(secrets.map(({ value }) => `key=${value}\n`).join('')));
  await measure('100 pieces of output', () => times(100, () => masker.piece('a test passes\n'.repeat(100))));
}

async function proxy(size: number, measure: Measure) {
  const server = createServer((_, response) => response.end('answer')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const hostProxy = new HostProxy({ env: {}, authorize: async () => {} });
  closers.push(
    () => hostProxy.close(),
    () => server.close(),
  );
  const path = `http://localhost:${(server.address() as AddressInfo).port}/`;
  const through = { host: '127.0.0.1', port: await hostProxy.listen(), path, agent: false };
  async function ask() {
    const [response] = await once(get(through), 'response');
    if (response.statusCode !== 200) throw new Error(`The proxy answered ${response.statusCode}.`);
    await once(response.resume(), 'end');
  }
  await measure('all at once', () => Promise.all(times(size, ask)));
}

async function hooks(size: number, measure: Measure) {
  const PreToolUse = times(size, (at) => ({ matcher: `Other${at}.*`, hooks: [{ type: 'command', command: 'true' }] }));
  const { tool } = await open(makeProject({ a: '' }), { hooks: { PreToolUse } });
  await measure('20 reads that match none', async () => {
    for (let at = 0; at < 20; at++) await tool('read_file', { path: 'a' });
  });
}

const jobs: [name: string, usual: number, unit: string, run: (size: number, measure: Measure) => Promise<void>][] = [
  ['History', 100, 'changed files', changedFiles],
  ['History', 1000, 'entries of other sessions', longHistory],
  ['Gate', 1000, 'tests', gate],
  ['Worktree', 100, 'files', worktree],
  ['Sessions', 200, 'with a worktree and a draft', manySessions],
  ['Rehearsal', 100, 'files', rehearsal],
  ['Git', 100, 'changed files', gitPane],
  ['Files', 500, 'files', filesPane],
  ['Masking', 300, 'secrets', masking],
  ['Proxy', 40, 'requests', proxy],
  ['Hooks', 20, 'hooks', hooks],
];

const chosen = process.argv.slice(2).map((name) => name.toLowerCase());
for (const [name, usual, unit, run] of jobs) {
  if (chosen.length > 0 && !chosen.includes(name.toLowerCase())) continue;
  const steps = new Map<string, number[]>();
  const measure: Measure = async (step, work) => {
    const before = process.cpuUsage();
    const result = await work();
    const { user, system } = process.cpuUsage(before);
    steps.set(step, [...(steps.get(step) ?? []), (user + system) / 1000]);
    return result;
  };
  for (const size of [usual, usual, 10 * usual]) {
    await run(size, measure);
    for (const close of closers.splice(0)) await close();
  }
  console.log(`${name}: ${usual} and ${10 * usual} ${unit}`);
  for (const [step, [, small, large]] of steps) {
    const figures = [small, large].map((ms) => `${ms.toFixed(1)} ms`.padStart(12)).join('');
    console.log(`  ${step.padEnd(36)}${figures}${(large / small).toFixed(1).padStart(8)} times`);
  }
}
