/**
 * What edits and checkpoints cost, on real files through the local host. Medians of 21, after 3 to warm up.
 *
 * - Exact edit: `edit_file` reads the file, checks its hash, finds a line near the end and splices the bytes.
 *   "Written" adds the diff for the card, both versions in the blob store and the write, flushed to disk.
 * - Miss: the same with three lines of which one has a wrong word, through all five strategies, to the nearest lines.
 * - Checkpoint: a committed tree of 20 files a folder. One file is changed, then `git status --porcelain` and a
 *   checkpoint take turns. The first checkpoint stores every file.
 */
import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { type Files, makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { describeChange } from '../src/main/checkout/changes/diff.ts';
import { Snapshot } from '../src/main/checkout/checkpoints/snapshot.ts';
import { KnownFiles } from '../src/main/checkout/files/edit/known-files.ts';
import { filesOf } from '../src/main/checkout/files/files.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { sha256 } from '../src/main/store/hash.ts';
import { editFile } from '../src/main/tools/edit/edit-file.ts';
import type { PreparedChanges, ToolContext } from '../src/main/tools/tool.ts';
import { median, timed } from './measure.ts';

const engine = await createEngine({ env: testEnv() });
const ms = (time: number) => `${time.toFixed(1)} ms`;

/** The median of each of the times that a round returns. */
async function rounds(round: (index: number) => Promise<number[]>): Promise<number[]> {
  const all: number[][] = [];
  for (let index = 0; index < 24; index++) all.push(await round(index));
  return all[0].map((_, column) => median(all.slice(3).map((times) => times[column])));
}

async function edits(length: number) {
  const line = (index: number) => `${'  '.repeat(index % 4)}const value${index} = compute(${index}, 'text');`;
  const text = `${Array.from({ length }, (_, index) => line(index)).join('\n')}\n`;
  const checkout = await engine.checkout(makeProject({ 'big.ts': text }));
  const seen = { 'big.ts': sha256(Buffer.from(text)) };
  const known = () => new KnownFiles([{ type: 'user', text: '', seen, seq: 1, at: 0 }]);
  const prepare = async (old_string: string, new_string: string) =>
    editFile.prepare({ path: 'big.ts', old_string, new_string }, { checkout, known } as ToolContext);

  const [exact, written, miss] = await rounds(async (index) => {
    const old = line(length - 50 + index);
    let prepared: PreparedChanges;
    const exact = await timed(async () => {
      prepared = (await prepare(old, `${old} // changed`)) as PreparedChanges;
    });
    const { changes } = prepared;
    const writing = await timed(() => {
      describeChange(changes[0], changes, checkout.blobs);
      return filesOf(checkout).write(changes);
    });
    seen['big.ts'] = sha256(changes[0].after);
    const wrong = [line(100), line(101).replace('compute', 'invent'), line(102)].join('\n');
    const miss = await timed(() =>
      prepare(wrong, 'x').then(
        () => Promise.reject(new Error('The miss matched.')),
        () => {},
      ),
    );
    return [exact, exact + writing, miss];
  });
  const scale = length / 10_000;
  console.log(
    `${length} lines: exact edit ${ms(exact)} (target: under ${10 * scale}), written ${ms(written)}; miss ${ms(miss)} (target: under ${100 * scale})`,
  );
}

async function checkpoints(length: number) {
  const pathOf = (index: number) => `src/module${Math.floor(index / 20)}/file${index}.ts`;
  const files: Files = {};
  for (let index = 0; index < length; index++) files[pathOf(index)] = `export const value${index} = 1;\n`.repeat(30);
  const root = makeProject(files);
  const git = (line: string) => execFileSync('git', ['-c', 'gc.auto=0', ...line.split(' ')], { cwd: root });
  // Git rereads every file that is not older than its index.
  await setTimeout(1100);
  for (const line of ['init -q', 'add .', '-c user.name=B -c user.email=b@example.invalid commit -qm Start']) git(line);

  const snapshot = new Snapshot(await engine.checkout(root));
  const first = await timed(() => snapshot.advance());
  const [status, warm] = await rounds(async (index) => {
    writeFiles(root, { [pathOf(index)]: 'changed\n' });
    return [await timed(() => git('status --porcelain')), await timed(() => snapshot.advance())];
  });
  console.log(
    `${length} files: warm checkpoint ${ms(warm)}, git status ${ms(status)}, ${(warm / status).toFixed(2)} times (target: within 2); first checkpoint ${ms(first)}`,
  );
}

for (const length of [10_000, 100_000]) await edits(length);
for (const length of [2000, 50_000]) await checkpoints(length);
await engine.close();
