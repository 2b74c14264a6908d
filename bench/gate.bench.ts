/**
 * What the gate costs beyond the checks, in a git project of 2,000 files with 100 tests. Needs bubblewrap.
 *
 * - Overhead: from the model's last reply to the turn's end, less the same tests spawned bare; the median of 7.
 * - The first time includes the first checkpoint, unless the last reply takes a second and so leaves time to take it.
 *   Only the first of these two figures includes loading the gate's code, which is slow from source.
 * - Runs: how often the tests ran in the project and in the copy, as counted by the tests themselves.
 * - The copy: making it, and refreshing it after one edit, with 10,000 more files in node_modules.
 */
import { execFile } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { breakSum, countedSums, readSum, write } from '../e2e/support/gate-steps.ts';
import { type Step, startModelServer } from '../e2e/support/model-server.ts';
import { type Files, makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { sums } from '../e2e/support/sums.ts';
import { connect } from '../src/main/api/server.ts';
import { scratchCopiesOf } from '../src/main/checkout/copy/scratch-copy.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { followTurn } from '../src/shared/protocol/client.ts';
import { median, timed } from './measure.ts';

const many = (amount: number, file: (index: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: amount }, (_, index) => file(index)));

async function open(files: Files, shell: string) {
  const model = await startModelServer();
  const flags = { approval: 'auto', shell, disable: ['lsp'], gate: { enabled: true, checkers: ['test'] } };
  const engine = await createEngine({ env: testEnv(model.env), flags });
  const client = connect(engine);
  const root = makeProject(files, { commit: true });
  const { id: workspace } = await client.request('workspaces/open', { location: root });
  const { id: session } = await client.request('sessions/create', { workspace });
  const turn = async (...steps: Step[]) => {
    model.push(...steps);
    return (await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }))).end;
  };
  return { root, turn, checkout: await engine.checkout(workspace) };
}

const harmless = (round: number) => [readSum, write('sum.js', `// ${round}\n${sums.source('+')}`)];

async function measureTurns(rounds: number, replyMs: number) {
  const tests = Array.from({ length: 99 }, (_, index) => `test('t${index}', () => {});`).join('\n');
  const sources = many(2000, (index) => [`src/${index % 40}/f${index}.js`, `export const f = ${index};\n`.repeat(50)]);
  const files = { ...sources, ...sums.files, 'sum.test.js': `${sums.files['sum.test.js']}${tests}\n` };
  const { root, turn, checkout } = await open(files, 'sandboxed');
  const bare = () => promisify(execFile)('node', ['--test', '--test-reporter=tap'], { cwd: root });
  const added: number[] = [];
  for (let round = 0; round < rounds; round++) {
    let replied = 0;
    const { verdict } = await turn(...harmless(round), async () => {
      await delay(replyMs);
      replied = performance.now();
      return 'Done.';
    });
    if (verdict !== 'green') throw new Error(`The verdict is ${verdict}`);
    added.push(performance.now() - replied - (await timed(bare)));
  }
  return { added, root, checkout };
}

async function overhead() {
  const { added, root, checkout } = await measureTurns(8, 0);
  const [first = 0, ...later] = added;
  console.log(`The gate adds ${median(later).toFixed(0)} ms (target 300 ms); ${first.toFixed(0)} ms the first time`);
  console.log(`The first time after a reply of a second: ${median((await measureTurns(1, 1000)).added).toFixed(0)} ms`);

  writeFiles(
    root,
    many(10_000, (index) => [`node_modules/p${index % 500}/f${index}.js`, 'x'.repeat(4000)]),
  );
  const copy = () => scratchCopiesOf(checkout).use(new Map(), new AbortController().signal, async () => {});
  const made = await timed(copy);
  writeFiles(root, { 'sum.js': '' });
  console.log(
    `A copy of 12,000 files: made in ${made.toFixed(0)} ms, refreshed in ${(await timed(copy)).toFixed(0)} ms`,
  );
}

async function runsOf(name: string, target: string, before: Step[], steps: Step[]) {
  const { files, runs } = countedSums();
  const { turn } = await open(files, 'unsafe');
  await turn(...before);
  const earlier = runs().length;
  await turn(...steps);
  console.log(`${name}: ran in [${runs().slice(earlier).trim()}] (target ${target})`);
}

await overhead();
await runsOf('A turn that changed nothing', 'nowhere', harmless(0), []);
await runsOf('A harmless edit', 'the project once', [], harmless(0));
await runsOf('A bug, sent back three times', 'the copy once', [], breakSum);
await runsOf('A bug after a green turn', 'never the copy', harmless(0), breakSum);
process.exit();
