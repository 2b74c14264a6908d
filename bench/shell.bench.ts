/**
 * What running a command costs. Needs bubblewrap.
 *
 * - Overhead: whole `run_command` calls of `:`, with their checkpoints, through the engine, sandboxed and unsafe alternating, in a repository;
 *   medians of 60. The difference is the sandbox's.
 * - Stop: from the request to its answer, which comes once no process is left; the median of 7. Stubborn processes
 *   ignore SIGTERM and leave their process group.
 * - Memory: the growth of this process's resident set under one line of 700 MB, sampled every 5 ms.
 */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

async function open(shell: string) {
  const client = connect(await createEngine({ env: testEnv(), flags: { approval: 'auto', shell, disable: ['lsp'] } }));
  const root = makeProject({ 'a.txt': 'a\n' }, { commit: true });
  const { id: workspace } = await client.request('workspaces/open', { location: root });
  const { id: session } = await client.request('sessions/create', { workspace });
  const run = (command: string) =>
    client.request('sessions/callTool', { session, name: 'run_command', arguments: JSON.stringify({ command }) });
  const { text } = await run('true && true');
  if (text !== 'Exit code 0') throw new Error(text);
  return { shell, root, run, stop: () => client.request('sessions/stop', { session }) };
}

const [sandboxed, unsafe] = [await open('sandboxed'), await open('unsafe')];

async function overhead() {
  const [inside, outside]: [number[], number[]] = [[], []];
  for (let round = 0; round < 60; round++) {
    inside.push(await timed(() => sandboxed.run(':')));
    outside.push(await timed(() => unsafe.run(':')));
  }
  const [confined, plain] = [median(inside), median(outside)];
  console.log(`A command: ${confined.toFixed(1)} ms sandboxed, ${plain.toFixed(1)} ms unsafe`);
  console.log(`  the sandbox adds ${(confined - plain).toFixed(1)} ms (target 20 ms)`);
}

async function stopping({ shell, root, run, stop }: typeof unsafe, kind: string, line: string, target: string) {
  const times = [];
  for (let round = 0; round < 7; round++) {
    const ended = run(line);
    while (!existsSync(join(root, 'ready'))) await delay(10);
    times.push(await timed(() => Promise.all([stop(), ended])));
    rmSync(join(root, 'ready'));
  }
  console.log(`Stop, ${kind}, ${shell}: ${median(times).toFixed(0)} ms (target ${target})`);
}

async function flood() {
  const before = process.memoryUsage.rss();
  let peak = before;
  const sampler = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 5);
  const took = await timed(() => sandboxed.run(String.raw`head -c 700000000 /dev/zero | tr '\0' x`));
  clearInterval(sampler);
  console.log(
    `700 MB of output: memory grew ${((peak - before) / 1e6).toFixed(0)} MB (target 50 MB), in ${took.toFixed(0)} ms`,
  );
}

await flood();
await overhead();
for (const tenon of [sandboxed, unsafe]) {
  await stopping(tenon, 'ordinary', 'sleep 60 & touch ready; sleep 60', '200 ms');
  await stopping(tenon, 'stubborn', `setsid sh -c 'trap "" TERM; touch ready; sleep 60' & wait`, '2 s');
}
process.exit();
