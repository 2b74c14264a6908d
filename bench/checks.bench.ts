/**
 * What `test_run` costs beyond the tests themselves. Needs a fresh build, and bubblewrap for the sandboxed figures.
 *
 * - Overhead: a whole call through the engine (detection, policy, checkpoint, sandbox, parsing, log) against the same
 *   command spawned bare from this process, alternating; the median of 15 differences, on Node's own runner.
 * - Floods: real runs with 5,000 failures, and with 100 MB and 300 MB of output. Memory is the growth of this process's
 *   resident set, sampled every 10 ms; it is flat if three times the output takes no more.
 */
import { execFile } from 'node:child_process';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { type Files, makeProject, testEnv } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);

async function open(test: string, shell = 'sandboxed') {
  const files: Files = {
    'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
    'a.test.js': `import { test } from 'node:test';\n${test}`,
  };
  const client = connect(await createEngine({ env: testEnv(), flags: { approval: 'auto', shell } }));
  const root = makeProject(files, { commit: true });
  const { id: workspace } = await client.request('workspaces/open', { location: root });
  const { id: session } = await client.request('sessions/create', { workspace });
  const testRun = async (args = {}) =>
    (await client.request('sessions/callTool', { session, name: 'test_run', arguments: JSON.stringify(args) })).text;
  return { root, testRun };
}

async function overhead(shell: string) {
  const { root, testRun } = await open("test('a', () => {});", shell);
  const first = await testRun();
  if (first !== 'node: 1 passed') throw new Error(first);
  const bare = () => promisify(execFile)('node', ['--test', '--test-reporter=tap'], { cwd: root });
  const added = [];
  for (let round = 0; round < 15; round++) added.push((await timed(testRun)) - (await timed(bare)));
  console.log(`test_run adds, ${shell}: ${median(added).toFixed(0)} ms (target 100 ms)`);
}

async function flood(name: string, test: string, args = {}) {
  const { testRun } = await open(test);
  await testRun({ command: 'true' });
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 10);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const text = await testRun(args);
  delay.disable();
  clearInterval(sampler);
  console.log(`${name}: "${text.split('\n')[0]}", ${text.length} characters (limit 30,000)`);
  console.log(`  memory grew ${megabytes(peak - before)} MB; main thread blocked ${(delay.max / 1e6).toFixed(0)} ms`);
}

await overhead('sandboxed');
await overhead('unsafe');
await flood('5,000 failures', "for (let n = 0; n < 5000; n++) test('t' + n, () => { throw new Error('no ' + n); });");
for (const bytes of [1e8, 3e8]) {
  const command = `yes 'a line that a test has logged, of the usual length or thereabouts' | head -c ${bytes}; node --test`;
  await flood(`${megabytes(bytes)} MB of output`, "test('a', () => { throw new Error('no'); });", { command });
}
await flood('100 MB in one line', '', { command: `head -c ${1e8} /dev/zero | tr '\\0' x; exit 1` });
process.exit();
