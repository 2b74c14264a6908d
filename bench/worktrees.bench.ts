/**
 * Worktree sessions in a git project of 2,000 files with a node_modules of 500 MB in 10,000 files. The engine
 * runs in this process, and memory is its heap and buffers after a collection.
 *
 * - First request: from choosing a worktree to the model's first request, in an engine that has made none.
 * - Eight at once, which takes 4 GB of disk. Each edits a file and runs a command. Meanwhile the session list is
 *   asked for every 20 ms.
 */
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { startModelServer, type WireRequest } from '../e2e/support/model-server.ts';
import { makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { followTurn } from '../src/shared/protocol/client.ts';
import { median, timed } from './measure.ts';

setFlagsFromString('--expose-gc');
const collect: () => void = runInNewContext('gc');

function memory(): number {
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

const sources = Array.from({ length: 2000 }, (_, at) => [
  `src/${at % 40}/f${at}.js`,
  `export const f = ${at};\n`.repeat(50),
]);
const root = makeProject({ ...Object.fromEntries(sources), '.gitignore': 'node_modules\n' }, { commit: true });
const filler = randomBytes(50_000);
for (let at = 0; at < 10_000; at++) writeFiles(root, { [`node_modules/p${at % 500}/${at}.js`]: filler });

// Otherwise the disk would still be busy with them.
execFileSync('sync', ['-f', root]);

const calls = [
  { name: 'write_file', args: { path: 'new.js', content: 'export {};\n' } },
  { name: 'run_command', args: { command: 'test -f node_modules/p49/9549.js && touch ready' } },
];
let askedAt = 0;
const model = await startModelServer(({ messages }: WireRequest) => {
  askedAt ||= performance.now();
  return messages.at(-1)?.role === 'tool' ? 'Done.' : { calls };
});
const engine = await createEngine({ env: testEnv(model.env), flags: { approval: 'auto', disable: ['lsp'] } });
const client = connect(engine);
const { id: workspace } = await client.request('workspaces/open', { location: root });

async function work(): Promise<string> {
  const { id: session } = await client.request('sessions/create', { workspace });
  await client.request('worktrees/choose', { session, worktree: true });
  const { end } = await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }));
  if (!end.changedFiles.includes('ready'))
    throw new Error(`The command did not find the dependencies. ${end.message ?? ''}`);
  return session;
}

const show = (name: string, value: number, unit: string) =>
  console.log(`${name.padEnd(48)}${value.toFixed(0).padStart(7)} ${unit}`);

const began = performance.now();
const session = await work();
show('First request (target: under 2,000)', askedAt - began, 'ms');
show('First turn, with the copy of node_modules', performance.now() - began, 'ms');
show('Merge', await timed(() => client.request('worktrees/merge', { session })), 'ms');
await client.request('changes/undo', { workspace });
const [{ id: worktree = '' } = {}] = await client.request('worktrees/list', {});
show('Removal', await timed(() => client.request('worktrees/remove', { worktree, discard: true })), 'ms');

const before = { kept: memory(), resident: process.memoryUsage.rss() };
let peak = before.resident;
const watching = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 100);
const answers: number[] = [];
let isOver = false;
const eight = timed(() => Promise.all(Array.from({ length: 8 }, work))).finally(() => {
  isOver = true;
});
while (!isOver) answers.push((await timed(() => sleep(20).then(() => client.request('sessions/list', {})))) - 20);
show('Eight at once, until all have ended', await eight, 'ms');
show('An answer meanwhile, median', median(answers), 'ms');
show('An answer meanwhile, slowest', Math.max(...answers), 'ms');
clearInterval(watching);
show('Memory for each (target: under 30)', (memory() - before.kept) / 8, 'MiB');
show('Growth of resident memory at its peak, for each', (peak - before.resident) / 8 / 2 ** 20, 'MiB');

await engine.close();
client.close();
model.close();
