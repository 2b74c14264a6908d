import { execFileSync } from 'node:child_process';
import { expect } from '@playwright/test';
import { onTestFinished, test } from 'vitest';
import { programOf, startApp } from './support/app.ts';
import { freePort } from './support/free-port.ts';
import { inPreview } from './support/main-process.ts';
import { call, textOf } from './support/model-server.ts';
import { available, needs } from './support/needs.ts';
import { writeFiles } from './support/project.ts';

const canRun = needs('npm', 'bwrap', 'chromium') && available('Electron and a display', Boolean(programOf('desktop')));

test.runIf(canRun)(
  'with only the registry allowed, a Vite app is scaffolded, installed, started, fixed, pictured and previewed',
  { timeout: 600_000 },
  async () => {
    const registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();
    const port = await freePort();
    const url = `http://localhost:${port}/`;
    const main =
      "const items = ['Tea', 'Jam'];\ndocument.querySelector('#app').innerHTML = `<h1>${itmes.length} items</h1>`;\n";
    const script = [
      call('run_command', { command: 'npm create --yes vite@latest . -- --template vanilla --no-interactive' }),
      call('run_command', { command: 'npm install', timeout_seconds: 300 }),
      call('read_file', { path: 'src/main.js' }),
      call('write_file', { path: 'src/main.js', content: main }),
      call('run_command', { command: `npm run dev -- --port ${port}`, background: true }),
      call('page_open', { url }),
      call('edit_file', { path: 'src/main.js', old_string: 'itmes', new_string: 'items' }),
      call('page_open', { url }),
      call('page_screenshot'),
      'The page works.',
    ];
    const closers = [];
    onTestFinished(async () => {
      for (const close of closers.reverse()) await close();
    });
    const env = { npm_config_registry: registry };
    const app = await startApp(
      { script, env, settings: { approval: 'auto' }, size: { width: 1920, height: 1080 } },
      closers,
    );
    writeFiles(app.env.TENON_HOME, {
      'permissions.json': JSON.stringify({ hosts: { [new URL(registry).host]: 'allow' } }),
    });

    // Nobody answers a card here, so the turn ends only if none is shown.
    await app.send('Make a Vite app.');
    await expect(app.page.getByText('The page works.')).toBeVisible({ timeout: 200_000 });
    const { messages } = app.model.requests.at(-1);
    const [scaffold, install, , , , broken, , fixed] = messages.filter(({ role }) => role === 'tool').map(textOf);
    for (const result of [scaffold, install]) expect(result).toContain('Exit code 0');
    expect(broken).toMatch(/ReferenceError: itmes is not defined\n.*src\/main\.js/);
    expect(fixed).toMatch(/^(?!Error).*No new errors.*heading "2 items"/s);
    expect(JSON.stringify(messages)).toContain('data:image/png;base64,');

    await app.button('Preview job 1').click();
    await expect.poll(() => inPreview(app, 'document.body.innerText'), { timeout: 30_000 }).toBe('2 items');
    // A saved file reaches the page over Vite's WebSocket.
    writeFiles(app.root, { 'src/main.js': "document.querySelector('#app').innerHTML = '<h1>Saved</h1>';\n" });
    await expect.poll(() => inPreview(app, 'document.body.innerText'), { timeout: 30_000 }).toBe('Saved');
    if (process.env.SCREENSHOTS) await app.page.screenshot({ path: `${process.env.SCREENSHOTS}/vite-app.png` });
  },
);
