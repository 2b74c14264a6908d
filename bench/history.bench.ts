/**
 * What the history costs, on real files through the local host. Medians of 11, after 2 to warm up.
 *
 * - Checkpoint: a committed tree of 20 files a folder. One file is changed, then `git status --porcelain` and a
 *   checkpoint take turns. The checkpoint takes the lock, scans, and stores the file and its entry. It is measured
 *   again beside an ignored folder of 1 GB in 5,000 files.
 * - History: the request that the pane and `tenon history` open with, and the first entry's files, in a new engine
 *   whose project has 10,000 entries.
 */
import { execFileSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Files, makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { historyOf } from '../src/main/checkout/history/history.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

const env = testEnv();
const ms = (time: number) => `${time.toFixed(1)} ms`;

async function checkpoints(length: number) {
  const pathOf = (index: number) => `src/module${Math.floor(index / 20)}/file${index}.ts`;
  const files: Files = { '.gitignore': 'data\n' };
  for (let index = 0; index < length; index++) files[pathOf(index)] = `export const value${index} = 1;\n`.repeat(30);
  const root = makeProject(files);
  const git = (line: string) => execFileSync('git', ['-c', 'gc.auto=0', ...line.split(' ')], { cwd: root });
  // Git rereads every file that is not older than its index.
  await setTimeout(1100);
  for (const line of ['init -q', 'add .', '-c user.name=B -c user.email=b@example.invalid commit -qm Start']) git(line);

  const engine = await createEngine({ env });
  const history = historyOf(await engine.checkout(root));
  async function measure(what: string) {
    const first = await timed(() => history.checkpoint());
    const [statuses, scans]: number[][] = [[], []];
    for (let round = 0; round < 13; round++) {
      writeFiles(root, { [pathOf(round)]: `${what}\n` });
      statuses.push(await timed(() => git('status --porcelain')));
      scans.push(await timed(() => history.checkpoint()));
    }
    const [status, warm] = [statuses, scans].map((times) => median(times.slice(2)));
    const ratio = `${(warm / status).toFixed(2)} times (target: within 2)`;
    console.log(
      `${what}: warm checkpoint ${ms(warm)}, git status ${ms(status)}, ${ratio}; first checkpoint ${ms(first)}`,
    );
  }
  await measure(`${length} files`);
  for (let index = 0; index < 5000; index++) {
    const path = `data/${index % 50}/${index}.bin`;
    writeFiles(root, { [path]: '' });
    truncateSync(join(root, path), 200_000);
  }
  await measure(`${length} files beside 1 GB`);
  await engine.close();
}

async function opening(length: number) {
  const workspace = makeProject();
  const filling = await createEngine({ env });
  const checkout = await filling.checkout(workspace);
  const version = (index: number) => checkout.blobs.put(Buffer.from(`version ${index}\n`));
  checkout.blobs.together(() => {
    for (let index = 0; index < length; index++) {
      const changes = [{ path: `src/file${index % 100}.ts`, before: version(index), after: version(index + 100) }];
      const source = { session: 'bench', turn: Math.floor(index / 10), message: 0 };
      historyOf(checkout).table.add({ kind: 'edit', title: `Edit ${index}`, source, changes });
    }
  });
  await filling.close();

  const times: number[] = [];
  for (let round = 0; round < 13; round++) {
    const engine = await createEngine({ env });
    const client = connect(engine);
    await client.request('workspaces/open', { location: workspace });
    const open = async () => {
      const { entries } = await client.request('history/list', { workspace });
      await client.request('history/show', { workspace, entry: entries[0].id });
    };
    times.push(await timed(open));
    await engine.close();
    client.close();
  }
  console.log(`History with ${length} entries opens in ${ms(median(times.slice(2)))} (target: under 300)`);
}

for (const length of [2000, 50_000]) await checkpoints(length);
await opening(10_000);
