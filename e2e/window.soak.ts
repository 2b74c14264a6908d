import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { type App, expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { descendants } from './support/processes.ts';

const minutes = Number(process.env.SOAK_MINUTES);
const turnsInSession = 20;
const prose = Array.from({ length: 300 }, (_, index) => (index % 40 ? `word${index} ` : '\n\n- **point** '));

/** What the app holds once its garbage has been collected. */
async function holdings({ electron, page }: App) {
  const main = await electron.evaluate(() => {
    process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
    process.getBuiltinModule('node:vm').runInNewContext('gc')();
    return { pid: process.pid, ...process.memoryUsage() };
  });
  const tools = await page.context().newCDPSession(page);
  await tools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await tools.send('Runtime.getHeapUsage');
  await tools.detach();
  const mebibytes = (bytes: number) => Math.round(bytes / 2 ** 20);
  return {
    mainRss: mebibytes(main.rss),
    mainHeap: mebibytes(main.heapUsed),
    windowHeap: mebibytes(usedSize),
    handles: readdirSync(`/proc/${main.pid}/fd`).length,
    processes: descendants(main.pid).length,
  };
}

function mishaps({ page, model, send, button }: App): Record<string, (turn: number) => Promise<void>> {
  const card = (name: string) =>
    page.getByRole('article', { name: 'Waiting for approval' }).getByRole('button', { name, exact: true });
  const write = (turn: number) => call('write_file', { path: `notes/${turn}.txt`, content: prose.join('') });
  const stubborn = call('run_command', { command: `trap '' TERM; echo "UP $((6 * 7))"; sleep 600 & sleep 600` });
  async function play(turn: number, steps: Parameters<typeof model.push>, meanwhile?: () => Promise<unknown>) {
    model.push(...steps, { text: [...prose, `End of ${turn}.`] });
    await send(`Turn ${turn}`);
    await meanwhile?.();
    await expect(page.getByText(`End of ${turn}.`)).toBeVisible();
  }
  async function stopAt(turn: number, step: Parameters<typeof model.push>[0], reached: () => Promise<unknown>) {
    model.push(step);
    await send(`Turn ${turn}`);
    await reached();
    await button('Stop').click();
  }
  return {
    search: (turn) => play(turn, [call('grep', { pattern: 'one' }), call('read_file', { path: 'a.txt' })]),
    approve: (turn) => play(turn, [write(turn)], () => card('Approve').click()),
    command: (turn) =>
      play(turn, [call('run_command', { command: 'seq 50000 | awk 1' })], () => card('Approve').click()),
    deny: (turn) => play(turn, [write(turn)], () => card('Deny').click()),
    serverError: (turn) => play(turn, [{ error: { status: 500 } }]),
    droppedStream: (turn) => play(turn, [(_, response) => void response.destroy()]),
    reloadAtCard: (turn) =>
      play(turn, [write(turn)], async () => {
        await card('Approve').waitFor();
        await page.reload();
        await card('Approve').click();
      }),
    stopAtCard: (turn) => stopAt(turn, write(turn), () => card('Approve').waitFor()),
    stopInStream: (turn) =>
      stopAt(turn, { text: [...prose, `Half of ${turn}`], hold: true }, () =>
        page.getByText(`Half of ${turn}`).waitFor(),
      ),
    stopInCommand: (turn) =>
      stopAt(turn, stubborn, async () => {
        await card('Approve').click();
        await page.getByText('UP 42', { exact: true }).last().waitFor();
      }),
  };
}

test('memory, file handles and processes stay flat through Stops, denials, faults and reloads', async ({ launch }) => {
  test.skip(process.platform !== 'linux', 'reads /proc');
  test.setTimeout((minutes + 10) * 60_000);
  const app = await launch({ files: { 'a.txt': 'one\n' } });
  const kinds = mishaps(app);
  const order = fc.sample(fc.constantFrom(...Object.keys(kinds)), { numRuns: 50_000, seed: 3, unbiased: true });
  const samples: Awaited<ReturnType<typeof holdings>>[] = [];
  const end = Date.now() + minutes * 60_000;

  let turn = 0;
  while (Date.now() < end) {
    for (const kind of order.slice(turn, turn + turnsInSession)) {
      await kinds[kind](++turn);
      await app.button('Send').waitFor();
    }
    await app.page.keyboard.press('ControlOrMeta+N');
    app.model.requests.length = 0;
    samples.push(await holdings(app));
  }

  // The first third is left out: code and caches are still being loaded then.
  const third = Math.ceil(samples.length / 3);
  const median = (part: typeof samples, key: string) => part.map((each) => each[key]).sort((a, b) => a - b)[third >> 1];
  const [middle, last] = [samples.slice(third, 2 * third), samples.slice(-third)];
  const slack = { mainRss: 30, mainHeap: 8, windowHeap: 8, handles: 5, processes: 0 };
  console.log(`${turn} turns`);
  for (const [key, allowed] of Object.entries(slack)) {
    console.log(`${key}: ${median(middle, key)} in the middle third, ${median(last, key)} in the last`);
    expect.soft(median(last, key), key).toBeLessThanOrEqual(median(middle, key) + allowed);
  }
  expect(app.model.refused).toEqual([]);
});
