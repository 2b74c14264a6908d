import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { type App, expect, test } from './support/app.ts';
import { makeRepository } from './support/git.ts';
import { inMain } from './support/main-process.ts';
import { call } from './support/model-server.ts';
import { descendants } from './support/processes.ts';
import { git, writeFiles } from './support/project.ts';

const minutes = Number(process.env.SOAK_MINUTES);
const turnsInSession = 10;
const prose = Array.from({ length: 300 }, (_, index) => (index % 40 ? `word${index} ` : '\n\n- **point** '));

/** What the app holds once its garbage has been collected. */
async function holdings({ electron, page }: App) {
  const main = await inMain(electron, () => {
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

/** `port` is that of a server on this computer, which commands reach through the sandbox's proxy. */
function mishaps({ page, model, send, button }: App, port: number): Record<string, (turn: number) => Promise<void>> {
  const waiting = page.getByRole('article', { name: 'Waiting for approval' });
  const card = (name: string) => waiting.getByRole('button', { name, exact: true });
  // A new card takes no click for a moment. Playwright would try again after a scroll, which the transcript then undoes.
  const press = (name: string) =>
    expect(card(name))
      .toBeEnabled()
      .then(() => card(name).click());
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
  async function rehearse(turn: number, answer: string) {
    const command = `mkdir -p notes && echo "rehearsed $((${turn} + 1))" > notes/${turn}.txt`;
    const toggle = page.getByRole('switch', { name: 'Rehearse' });
    await toggle.click();
    await expect(toggle).toBeChecked();
    await play(turn, [call('run_command', { command })], async () => {
      await expect(waiting).toContainText(`rehearsed ${turn + 1}`);
      await press(answer);
    });
    await toggle.click();
    await expect(toggle).not.toBeChecked();
  }
  // Without `-p` the proxy forwards the request, and with it opens a tunnel.
  const fetching = (path: string) =>
    call('run_command', { command: `for p in '' -p; do curl -sSN --noproxy '' $p localhost:${port}/${path}; done` });
  async function answerHost(answer: string) {
    await press('Approve');
    await expect(waiting).toContainText('Connect to');
    await press(answer);
  }
  return {
    rehearse: (turn) => rehearse(turn, 'Approve'),
    denyRehearsal: (turn) => rehearse(turn, 'Deny'),
    async proxy(turn) {
      await play(turn, [fetching(`${turn}`)], () => answerHost('Approve'));
      expect(model.results().at(-1)).toContain(`Got /${turn}\nGot /${turn}`);
    },
    denyHost: (turn) => play(turn, [fetching(`${turn}`)], () => answerHost('Deny')),
    stopInDownload: (turn) =>
      stopAt(turn, fetching(`endless/${turn}`), async () => {
        await answerHost('Approve');
        await page.getByText(`Got /endless/${turn}`).last().waitFor();
      }),
    search: (turn) => play(turn, [call('grep', { pattern: 'one' }), call('read_file', { path: 'a.txt' })]),
    approve: (turn) => play(turn, [write(turn)], () => press('Approve')),
    command: (turn) => play(turn, [call('run_command', { command: 'seq 50000 | awk 1' })], () => press('Approve')),
    deny: (turn) => play(turn, [write(turn)], () => press('Deny')),
    serverError: (turn) => play(turn, [{ error: { status: 500 } }]),
    droppedStream: (turn) => play(turn, [(_, response) => void response.destroy()]),
    reloadAtCard: (turn) =>
      play(turn, [write(turn)], async () => {
        await card('Approve').waitFor();
        await page.reload();
        await press('Approve');
      }),
    stopAtCard: (turn) => stopAt(turn, write(turn), () => card('Approve').waitFor()),
    stopInStream: (turn) =>
      stopAt(turn, { text: [...prose, `Half of ${turn}`], hold: true }, () =>
        page.getByText(`Half of ${turn}`).waitFor(),
      ),
    stopInCommand: (turn) =>
      stopAt(turn, stubborn, async () => {
        await press('Approve');
        await page.getByText('UP 42', { exact: true }).last().waitFor();
      }),
  };
}

/** Has `work` done in a worktree, which is then merged and removed. */
async function inWorktree({ page, button, root }: App, work: () => Promise<void>) {
  await button('Work in: This folder').click();
  await page.getByRole('menuitemradio', { name: /^Worktree/ }).click();
  await button('Work in: Worktree').waitFor();
  await work();
  const notes = () => readdirSync(join(root, 'notes')).length;
  const before = notes();
  await button('Review and merge').click();
  await page.getByRole('button', { name: /^Merge \d+ file/ }).click();
  await button('Undo the merge').waitFor();
  expect(notes()).toBeGreaterThan(before);
  await button('Close side pane').click();
  await button('Worktree actions').click();
  await page.getByRole('menuitem', { name: /^Remove worktree/ }).click();
  await expect.poll(() => git(root, 'branch')).toBe('* main\n');
}

test('memory, file handles and processes stay flat through Stops, denials, faults, reloads and worktrees', async ({
  launch,
}) => {
  test.skip(process.platform !== 'linux', 'reads /proc');
  test.setTimeout((minutes + 10) * 60_000);
  const server = createServer(({ url }, response) => {
    response.write(`Got ${url}\n`);
    if (!url.startsWith('/endless')) response.end();
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  const root = makeRepository({ 'a.txt': 'one\n', 'notes/0.txt': '', '.gitignore': 'node_modules\n' });
  writeFiles(root, { 'node_modules/a/index.js': '' });
  const app = await launch({ root });
  app.page.setDefaultTimeout(60_000);
  const kinds = mishaps(app, (server.address() as AddressInfo).port);
  const order = fc.sample(fc.constantFrom(...Object.keys(kinds)), { numRuns: 50_000, seed: 3, unbiased: true });
  const samples: Awaited<ReturnType<typeof holdings>>[] = [];
  const end = Date.now() + minutes * 60_000;

  let turn = 0;
  async function session() {
    // The first turn gives a worktree something to merge.
    for (const kind of ['approve', ...order.slice(turn + 1, turn + turnsInSession)]) {
      await test.step(kind, () => kinds[kind](++turn));
      await app.button('Send').waitFor();
    }
  }
  while (Date.now() < end || samples.length < 3) {
    await (samples.length % 2 ? session() : inWorktree(app, session));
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
