/**
 * Quick open and the Git pane in the desktop window, in a repository of 50,000 files of which 200 have changed.
 *
 * - Quick open, once the files are listed: the engine's answer, and from a key's own time stamp to the paint of it.
 * - Git pane: from a click on its tab to the paint of its rows, beside `git status` in the same repository.
 */
import { startApp } from '../e2e/support/app.ts';
import { git, makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

const words = 'cart order user price view model store route token parser cache queue report search theme'.split(' ');
const word = (number: number) => words[Math.floor(number) % words.length];
const paths = Array.from(
  { length: 50_000 },
  (_, at) => `packages/${word(at / 3375)}/src/${word(at / 225)}/${word(at / 15)}-${word(at)}${at % 97}.ts`,
);
const root = makeProject(Object.fromEntries(paths.map((path) => [path, 'export {};\n'])));
for (const args of [['init'], ['add', '.'], ['commit', '--quiet', '-m', 'Start']]) git(root, ...args);
writeFiles(root, Object.fromEntries(paths.filter((_, at) => at % 250 === 0).map((path) => [path, 'changed\n'])));

const queries = ['cart-order', 'src/view/token', 'pkgusrprc', 'theme cache', 'nothing here'];

function printSpread(title: string, times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const [high, worst] = [sorted[Math.floor(sorted.length * 0.95)], sorted.at(-1)].map((time) => time?.toFixed(0));
  console.log(`${title}: median ${median(times).toFixed(0)} ms, 95% ${high}, worst ${worst} (target: under 50)`);
}

const engine = await createEngine({ env: testEnv() });
const client = connect(engine);
await client.request('files/index', { workspace: root });
const answers = [];
for (const query of queries.flatMap((whole) => [...whole].map((_, at) => whole.slice(0, at + 1))))
  answers.push(await timed(() => client.request('files/find', { workspace: root, query })));
printSpread('Quick open answers', answers);
await engine.close();
client.close();

const closers: (() => unknown)[] = [];
const { page, message } = await startApp({ root }, closers);
await message.waitFor();
await page.keyboard.press('ControlOrMeta+J');
await page.getByText('No changes').waitFor();

const [plain, opened]: [number[], number[]] = [[], []];
for (let round = 0; round <= 5; round++) {
  plain.push(await timed(() => git(root, 'status')));
  await page.getByRole('tab', { name: 'Review', exact: true }).click();
  opened.push(
    await page.evaluate<number>(`(async () => {
      const started = performance.now();
      document.querySelector('[role="tab"][aria-label="Git"]').dispatchEvent(new MouseEvent('mousedown', { bubbles: true }));
      while (!document.querySelector('.git-list [role="treeitem"]')) await new Promise(requestAnimationFrame);
      await new Promise((done) => setTimeout(done));
      return performance.now() - started;
    })()`),
  );
}
const [status, pane] = [median(plain), median(opened.slice(1))];
const target = `git status ${status.toFixed(0)}, so the target is under ${(1.5 * status + 100).toFixed(0)}`;
console.log(`The Git pane opens in ${pane.toFixed(0)} ms, the first time in ${opened[0]?.toFixed(0)} (${target})`);

await page.getByRole('tab', { name: 'Review', exact: true }).click();
const answered = page.locator('.picker[aria-busy="false"]');
const listing = await timed(async () => {
  await page.keyboard.press('ControlOrMeta+P');
  await page.getByRole('option').first().waitFor();
});
await page.evaluate(`window.lags = [];
  addEventListener('input', async ({ timeStamp }) => {
    do await new Promise(requestAnimationFrame);
    while (document.querySelector('.picker').ariaBusy === 'true');
    setTimeout(() => lags.push(performance.now() - timeStamp));
  });`);
for (const query of queries) {
  for (const key of query) {
    await page.keyboard.type(key, { delay: 60 });
    await answered.waitFor();
  }
  await page.getByRole('combobox').fill('');
}
console.log(`Quick open lists the files in ${listing.toFixed(0)} ms the first time`);
printSpread('Quick open, key to paint', await page.evaluate<number[]>('lags'));
for (const close of closers.reverse()) await close();
