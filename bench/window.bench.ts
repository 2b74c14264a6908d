/**
 * The desktop window beside an empty Electron one, on the same Electron. Linux only. Medians of 9, interleaved.
 * `npx tsx bench/window.bench.ts start` measures the start alone.
 *
 * - Start: from the spawn to the first paint with the focus in the message box; for the empty window, its first paint.
 * - Memory: the proportional set size of all the app's processes, 3 s later. Idle: their CPU time in the next 3 s.
 * - Opening: from a click on a session of 3,000 messages and 300 diffs to the paint of its last answer, in 5 new apps.
 * - Typing: from a key's own time stamp to the paint after it, while 200 chunks a second stream into that session.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { programOf, startApp } from '../e2e/support/app.ts';
import { storeLongSession, streamForEver } from '../e2e/support/long-session.ts';
import { startModelServer } from '../e2e/support/model-server.ts';
import { asRoot } from '../e2e/support/needs.ts';
import { descendants } from '../e2e/support/processes.ts';
import { makeProject, tempFolder, testEnv } from '../e2e/support/project.ts';
import { packagePath } from '../src/main/config/paths.ts';
import { median } from './measure.ts';

/** An Electron app that runs `body`, and prints a line once its page has painted with `condition` true. */
function timedApp(body: string, condition: string) {
  const ready = `new Promise(function look(done) { requestAnimationFrame(() => ${condition} ? setTimeout(done) : look(done)); })`;
  const main = `import { app, BrowserWindow } from 'electron';
    app.on('web-contents-created', (_, page) =>
      page.once('dom-ready', () => page.executeJavaScript(${JSON.stringify(ready)}).then(() => console.log('ready'))));
    ${body}`;
  const manifest = { name: 'timed', version: '1.0.0', type: 'module', main: 'main.js' };
  return makeProject({ 'package.json': JSON.stringify(manifest), 'main.js': main });
}

const onlyStart = process.argv[2] === 'start';
/** Chromium stores a script's compiled code on its second run. */
const warmUps = 2;

async function startOnce(folder: string, args: string[], env: NodeJS.ProcessEnv, pause: number) {
  const started = performance.now();
  const child = spawn(programOf('desktop') as string, [...asRoot, '--disable-gpu', folder, ...args], { env });
  await once(child.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
  const start = performance.now() - started;
  const total = (file: string, read: (text: string) => number) =>
    [child.pid as number, ...descendants(child.pid as number)]
      .map((pid) => read(readFileSync(`/proc/${pid}/${file}`, 'utf8')))
      .reduce((sum, each) => sum + each);
  const cpu = () =>
    total('stat', (text) => {
      const [user, system] = text.slice(text.lastIndexOf(')')).split(' ').slice(12, 14);
      return (Number(user) + Number(system)) * 10;
    });
  await delay(pause);
  const memory = onlyStart ? 0 : total('smaps_rollup', (text) => Number(/^Pss: +(\d+)/m.exec(text)?.[1]) / 1024);
  const before = onlyStart ? 0 : cpu();
  const idle = onlyStart ? 0 : await delay(pause).then(() => cpu() - before);
  child.kill();
  await once(child, 'exit');
  return { start, memory, idle };
}

async function starts() {
  const model = await startModelServer();
  const env = testEnv(model.env);
  const blank = makeProject({ 'index.html': '<!doctype html><title>Empty</title>' });
  const open = `new BrowserWindow({ width: 1280, height: 820 }).loadFile(${JSON.stringify(join(blank, 'index.html'))})`;
  const empty = timedApp(`app.whenReady().then(() => ${open});`, 'true');
  const tenon = timedApp(
    `import ${JSON.stringify(packagePath('out/main/desktop.cjs'))};`,
    "document.activeElement.id === 'message'",
  );
  const project = makeProject({ 'a.txt': 'one\n' }, { commit: true });
  const rounds = [];
  for (let round = 0; round < warmUps + 9; round++) {
    const pause = onlyStart && round >= warmUps ? 0 : onlyStart ? 1500 : 3000;
    rounds.push([await startOnce(empty, [], env, pause), await startOnce(tenon, [project], env, pause)] as const);
  }
  await model.close();
  const units = { start: 'ms', ...(!onlyStart && { memory: 'MiB', idle: 'ms of CPU in 3 s' }) };
  for (const [figure, unit] of Object.entries(units)) {
    const of = (side: 0 | 1) => median(rounds.slice(warmUps).map((round) => round[side][figure as 'start']));
    const ratio = figure === 'idle' ? '' : `: ${(of(1) / of(0)).toFixed(2)} times`;
    console.log(`${figure}: ${of(1).toFixed(0)} ${unit}; empty ${of(0).toFixed(0)}${ratio}`);
  }
}

async function openLongSession() {
  const [root, home] = [makeProject(), tempFolder()];
  const closers: (() => unknown)[] = [];
  storeLongSession(home, root);
  const app = await startApp({ root, env: { TENON_HOME: home }, script: [streamForEver(200)] }, closers);
  const { page } = app;
  await page.getByTitle('A long day').waitFor();
  const opening = await page.evaluate<number>(`(async () => {
    const started = performance.now();
    document.querySelector('[title="A long day"]').click();
    while (!document.body.textContent.includes('Answer 1500.')) await new Promise(requestAnimationFrame);
    await new Promise((done) => setTimeout(done));
    return performance.now() - started;
  })()`);
  async function close() {
    for (const closer of closers.reverse()) await closer();
  }
  return { ...app, opening, close };
}

async function longSession() {
  const openings = [];
  for (let round = 0; round < 4; round++) {
    const { opening, close } = await openLongSession();
    openings.push(opening);
    await close();
  }
  const { page, send, message, opening, close } = await openLongSession();
  console.log(
    `A long session opens for the first time in ${median([...openings, opening]).toFixed(0)} ms (target: under 500)`,
  );

  await send('More');
  await page.getByText(/word400\b/).waitFor();
  await page.evaluate(`window.lags = [];
    addEventListener('keydown', ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => lags.push(performance.now() - timeStamp))));`);
  await message.pressSequentially('typing on '.repeat(20), { delay: 70 });
  const lags = (await page.evaluate<number[]>('lags')).sort((a, b) => a - b);
  const [high, worst] = [lags[Math.floor(lags.length * 0.95)], lags.at(-1)].map((lag) => lag?.toFixed(0));
  console.log(`Key to paint: median ${median(lags).toFixed(0)} ms, 95% ${high}, worst ${worst} (target: under 50)`);
  await close();
}

if (!onlyStart) await longSession();
await starts();
