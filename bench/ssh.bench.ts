/**
 * What a tool call costs over SSH, against a real OpenSSH server on loopback. Needs a fresh build.
 *
 * - A call is timed inside a turn, from the scripted model's reply to its next request, so it includes policy,
 *   checkpoint and log. Each figure is the median of 7, through a relay that adds 50 ms to each round trip.
 * - Its round trips are counted request by request (`e2e/support/round-trips.ts`).
 * - The model answers at once, which leaves no time to warm anything. So a grep, a new file and a command are also measured
 *   as the very first call in a new project, after a reply that takes 2 s.
 * - Opening includes the round trips of ssh itself, which only a clock can see. It is timed again with 350 ms added, and
 *   the difference in time, over that in delay, is their number. `ssh HOST true` is measured in the same way.
 */
import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { call, startModelServer } from '../e2e/support/model-server.ts';
import { type Files, makeProject, testEnv } from '../e2e/support/project.ts';
import { countRoundTrips } from '../e2e/support/round-trips.ts';
import { busyBoxOnly, startSshd } from '../e2e/support/sshd.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { followTurn } from '../src/shared/protocol/client.ts';
import { median, timed } from './measure.ts';

const rounds = Array.from({ length: 7 }, (_, round) => round);
const sources = Object.fromEntries(
  Array.from({ length: 2000 }, (_, at) => [`src/${at % 40}/f${at}.txt`, `value${at} = old\n${'filler\n'.repeat(300)}`]),
);
const files: Files = { ...sources, '.env': 'API_KEY=abcdefgh12345678\n' };
const pathOf = (at: number) => `src/${at % 40}/f${at}.txt`;

const read = (path: string) => call('read_file', { path });
const edit = (path: string) => call('edit_file', { path, old_string: 'old', new_string: 'new' });

const calls = {
  'a read (target 2)': (at: number) => read(pathOf(at * 40)),
  'a read in a new folder, with the search for its AGENTS.md (target 2)': (at: number) => read(pathOf(at + 1)),
  'an edit (target 4)': (at: number) => edit(pathOf(at * 40)),
  'a new Python file, with its syntax check in the sandbox (target 4)': (at: number) =>
    call('write_file', { path: `new${at}.py`, content: 'x = 1\n' }),
  'a grep (target 2)': (at: number) => call('grep', { pattern: `value${at} ` }),
  'a command that writes, in the sandbox and between two checkpoints (target 3)': (at: number) =>
    call('run_command', { command: `echo ${at} >> made.txt` }),
};
type Name = keyof typeof calls;

async function measure(names: Name[], env?: NodeJS.ProcessEnv) {
  const server = await startSshd({ delayMs: 50, env });
  const steps = names.flatMap((name) => rounds.map(calls[name]));
  const marks: { ms: number; trips: number }[] = [];
  const model = await startModelServer(
    () => steps[marks.push({ ms: performance.now(), trips: roundTrips.soFar() }) - 1] ?? 'Done.',
  );
  const engine = await createEngine({
    env: testEnv({ ...model.env, ...server.env }),
    flags: { approval: 'auto', maxSteps: 100 },
  });
  const client = connect(engine);
  const { id: workspace, host, root } = await engine.checkout(server.address(project));
  const { id: session } = await client.request('sessions/create', { workspace });
  await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }));
  const failed = model.results().find((result) => result.startsWith('Error'));
  if (failed || marks.length <= steps.length) throw new Error(failed ?? 'The turn ended early.');
  for (const [at, name] of names.entries()) {
    const own = marks.slice(at * rounds.length);
    const [ms, trips] = (['ms', 'trips'] as const).map((unit) =>
      rounds.map((one) => own[one + 1][unit] - own[one][unit]),
    );
    const first = `the first takes ${ms[0].toFixed(0)} ms and ${trips[0]}`;
    console.log(`  ${name}: ${median(ms).toFixed(0)} ms, ${median(trips)} round trips; ${first}`);
  }
  const bulk = await timed(() => host.read(Object.keys(files).map((path) => ({ path: `${root}/${path}` }))));
  console.log(`  reading all 2,000 files at once: ${bulk.toFixed(0)} ms`);

  await engine.close();
  model.close();
  server.close();
}

async function firstCall(name: Name) {
  const server = await startSshd({ delayMs: 50 });
  const marks: { ms: number; trips: number }[] = [];
  const mark = () => marks.push({ ms: performance.now(), trips: roundTrips.soFar() });
  const model = await startModelServer(async () => {
    if (mark() > 2) return 'Done.';
    await delay(2000);
    mark();
    return calls[name](rounds.length);
  });
  const engine = await createEngine({ env: testEnv({ ...model.env, ...server.env }), flags: { approval: 'auto' } });
  const client = connect(engine);
  const { id: workspace } = await engine.checkout(server.address(project));
  const { id: session } = await client.request('sessions/create', { workspace });
  mark();
  await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }));
  const [result = 'Error: the turn ended early.'] = model.results();
  if (result.startsWith('Error')) throw new Error(result);
  const cost = (at: number) =>
    `${(marks[at + 1].ms - marks[at].ms).toFixed(0)} ms, ${marks[at + 1].trips - marks[at].trips} round trips`;
  console.log(`  ${name}: ${cost(2)}; from the message to the first request, ${cost(0)}`);
  await engine.close();
  model.close();
  server.close();
}

async function opening(delayMs: number) {
  const server = await startSshd({ delayMs });
  const engine = await createEngine({ env: testEnv(server.env) });
  const bare = await timed(() => promisify(execFile)('ssh', ['-F', server.env.TENON_SSH_CONFIG, 'box', 'true']));
  const ours = await timed(() => connect(engine).request('workspaces/open', { location: server.address(project) }));
  await engine.close();
  server.close();
  return { bare, ours };
}

const project = makeProject(files, { commit: true });
const roundTrips = countRoundTrips();
console.log('With the GNU tools and ripgrep');
await measure(Object.keys(calls) as Name[]);
console.log('With only BusyBox');
await measure(['a grep (target 2)'], busyBoxOnly());
console.log('As the first call, after a reply of 2 s');
for (const name of (Object.keys(calls) as Name[]).slice(-3)) await firstCall(name);
const [near, far] = [await opening(50), await opening(350)];
const cost = (who: 'bare' | 'ours') =>
  `${near[who].toFixed(0)} ms, ${((far[who] - near[who]) / 300).toFixed(1)} round trips`;
console.log(`Opening the project (target 6): ${cost('ours')}; ssh alone takes ${cost('bare')}`);
process.exit();
