/**
 * What edits cost, on real files through the local host. Medians of 21, after 3 to warm up.
 *
 * - Exact edit: `edit_file` reads the file, checks its hash, finds a line near the end and splices the bytes.
 *   "Written" adds the diff for the card, its entry in the history and the write, flushed to disk.
 * - Miss: the same with three lines of which one has a wrong word, through all five strategies, to the nearest lines.
 */
import { makeProject, testEnv } from '../e2e/support/project.ts';
import { describeChange } from '../src/main/checkout/changes/diff.ts';
import { KnownFiles } from '../src/main/checkout/files/edit/known-files.ts';
import { historyOf } from '../src/main/checkout/history/history.ts';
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
      return historyOf(checkout).write({ kind: 'edit', title: 'Edit' }, changes);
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

for (const length of [10_000, 100_000]) await edits(length);
await engine.close();
