import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startBrowserMirror } from '../../../../e2e/support/browser-mirror.ts';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { findProgram, needs } from '../../../../e2e/support/needs.ts';
import { tempFolder, writeFiles } from '../../../../e2e/support/project.ts';
import { site } from '../../../../e2e/support/site.ts';

const form = `<title>Shop</title><img src="/none.png">
<label>Name <input onkeydown="if (event.key === 'Enter') out.textContent = 'Sent ' + this.value"></label>
<select aria-label="Size" onchange="out.textContent = 'Size ' + this.value"><option>S<option>M</select>
<button onclick="if (confirm('Sure?')) out.textContent = 'Saved'">Save</button>
<button onclick="missing()">Break</button><button>Twin</button><button>Twin</button>
<a href="/other.html" target="_blank">More</a><p id="out"></p>
<script>console.error('Cart is empty')</script>`;

async function withJob(files, options = {}) {
  const port = await freePort();
  const tenon = await startCalls({ files: { ...site, ...files }, ...options });
  await tenon.call('run_command', { command: `node server.cjs ${port}`, background: true });
  tenon.cards.length = 0;
  return {
    ...tenon,
    url: `http://localhost:${port}/`,
    text: async (name, args) => (await tenon.call(name, args)).text,
  };
}

const rules = ({ env }, all) => writeFiles(env.TENON_HOME, { 'permissions.json': JSON.stringify(all) });

describe.runIf(needs('chromium', 'bwrap'))('the browser', () => {
  test('takes the same picture of a page whichever secret value it shows', async () => {
    const keys = ['Zx81mQ4vB7nK2pL9wE5rT3yU', 'Aa27cD5eF8gH3jK6mN9pQ1sW'];
    const page = (key, title = 'Keys') => `<style>p, input { width: 300px }</style><h1>${title}</h1>
      <p><b>${key.slice(0, 9)}</b>${key.slice(9)}</p><input id="field"><div id="host"></div>
      <iframe srcdoc="<p>${key}</p>"></iframe>
      <script>field.value = '${key}'; host.attachShadow({ mode: 'open' }).innerHTML = '<p>${key}</p>'</script>`;
    const pages = { 'a.html': page(keys[0]), 'b.html': page(keys[1]), 'c.html': page(keys[0], 'Other') };
    const { call, url } = await withJob({ ...pages, '.env': `A_KEY=${keys[0]}\nB_KEY=${keys[1]}\n` });
    const pictures = [];
    for (const name of Object.keys(pages)) {
      await call('page_open', { url: url + name });
      const { text, images } = await call('page_screenshot', { width: 400, height: 400 });
      expect(text).toContain('A pink box covers');
      pictures.push(images[0].hash);
    }
    expect([pictures[1] === pictures[0], pictures[2] === pictures[0]]).toEqual([true, false]);
  });

  test("drives a job's page with no card, and reports each error once", async () => {
    const tenon = await withJob({ 'index.html': form, 'other.html': '<h1>Other</h1>' });
    const { text, url } = tenon;
    const act = (action, target, typed) => text('page_act', { action, target, text: typed });
    expect(await act('look')).toMatch(/^Error: No page is open/);
    expect(await text('page_open', { url: 'file:///etc/hostname' })).toMatch(/^Error: Only http/);

    const opened = await text('page_open', { url });
    expect(opened).toContain(`Shop\n${url}`);
    expect(opened).toContain(`Console error: Cart is empty (${url}:`);
    expect(opened).toContain(`Failed request: GET ${url}none.png (404)`);
    expect(await act('type', /textbox "Name" \[ref=(\w+)/.exec(opened)[1], 'Ada')).toContain('No new errors.');
    expect(await act('press', 'Name', 'Enter')).toContain('Sent Ada');
    expect(await act('select', 'select', 'M')).toContain('Size M');
    expect(await act('click', 'button "Save"')).toMatch(/dialog was accepted: Sure\?.*Saved/s);
    expect(await act('click', 'Break')).toContain('Uncaught ReferenceError: missing is not defined');
    expect(await act('click', 'Twin')).toMatch(/^Error: 2 elements match Twin.*button "Twin" \[ref=/s);
    expect(await act('click', 'More')).toContain('heading "Other"');

    const { images } = await tenon.call('page_screenshot', { width: 400, height: 300 });
    const png = tenon.engine.store.events.image(images[0].hash);
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([400, 300]);

    await tenon.client.request('sessions/configure', { session: tenon.session, patch: { mode: 'plan' } });
    expect(await act('click', 'Other')).toContain('not allowed in plan mode');
    expect(await act('look')).toContain('heading "Other"');
    rules(tenon, { browser: 'deny' });
    expect(await text('page_open', { url })).toContain('denies it');
    expect(tenon.cards).toEqual([]);
  });

  test('reaches another address only as hosts allows, be it a page, a script or a WebSocket', async () => {
    const script = (name) => serve((_, response) => response.end(`document.body.append('${name} loaded')`));
    const [ruled, approved, refused, socket] = await Promise.all(['ruled', 'approved', 'refused', ''].map(script));
    const page = `<body>${[ruled, approved, refused].map(({ url }) => `<script src="${url}/a.js"></script>`).join('')}
      <script>new WebSocket('ws://127.0.0.1:${socket.port}')</script>`;
    const approve = ({ proposal }) => proposal.kind === 'command' || proposal.target === `localhost:${approved.port}`;
    const tenon = await withJob({ 'index.html': page }, { approve, settings: { approval: 'auto' } });
    rules(tenon, { browser: 'allow', hosts: { [`localhost:${ruled.port}`]: 'allow' } });

    expect((await tenon.call('page_open', { url: refused.url })).status).toBe('denied');
    const text = await tenon.text('page_open', { url: tenon.url });
    expect(text).toContain('ruled loaded approved loaded');
    expect(text).toContain(`Blocked localhost:${refused.port}: The user denied`);
    const asked = tenon.cards.map(({ proposal }) => Number(proposal.target.split(':')[1]));
    expect(asked.sort()).toEqual([refused.port, approved.port, refused.port, socket.port].sort());
    expect([refused.requests, socket.requests]).toEqual([[], []]);
  });
});

describe.runIf(needs('chromium', 'zip') && process.platform === 'linux' && process.arch === 'x64')(
  'with no browser',
  () => {
    test('Chromium is downloaded only once that is allowed', async () => {
      const mirror = await startBrowserMirror();
      const page = await serve((_, response) => response.end('<h1>Here</h1>'));
      const PATH = tempFolder('bin');
      symlinkSync(findProgram('sh'), join(PATH, 'sh'));
      const env = { PATH, SHELL: '/bin/false', TENON_NO_DOWNLOAD: '', PLAYWRIGHT_DOWNLOAD_HOST: mirror.url };
      const tenon = await startCalls({ env });
      rules(tenon, { hosts: { [`localhost:${page.port}`]: 'allow' } });

      expect([(await tenon.tool('page_open', { url: page.url })).status, mirror.requests]).toEqual(['denied', []]);
      expect((await tenon.call('page_open', { url: page.url })).text).toContain('heading "Here"');
      expect(tenon.cards).toMatchObject([{ proposal: { detail: expect.stringContaining('Download Chromium') } }]);
    });
  },
);
