import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from './support/app.ts';
import { freePort } from './support/free-port.ts';
import { inPreview } from './support/main-process.ts';
import { call } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';
import { site } from './support/site.ts';

const settings = { approval: 'auto' };
const serving = (port) => [call('run_command', { command: `node server.cjs ${port}`, background: true }), 'It runs.'];

test("Preview shows a job's page with no bridge, and blocks a host until it is allowed", async ({ launch }) => {
  const requests = [];
  const other = createServer(({ url }, response) => {
    requests.push(url);
    response.end('document.body.append("Widget")');
  }).unref();
  await once(other.listen(0, '127.0.0.1'), 'listening');
  const port = await freePort();
  const host = `localhost:${other.address().port}`;
  const html = `<body style="font-family: sans-serif"><h1>Shop</h1><script src="http://${host}/a.js"></script><script>missing()</script>`;
  const files = { ...site, 'index.html': html, 'cart.html': '<h1>Cart</h1>' };
  const app = await launch({ files, settings, script: serving(port), size: { width: 900, height: 600 } });
  const { page, button } = app;

  await app.send('/preview');
  await expect(page.getByText('No page to preview')).toBeVisible();
  await app.send('Start it.');
  await expect.poll(() => inPreview(app, 'document.body.innerText')).toBe('Shop');
  expect(await inPreview(app, '[typeof tenon, typeof require, typeof process].join()')).toBe(
    'undefined,undefined,undefined',
  );
  const problems = page.getByRole('list', { name: 'Problems of the page' });
  await expect(problems).toContainText(`Blocked ${host}`);
  await expect(problems).toContainText('missing is not defined');
  expect(requests).toEqual([]);
  await expectAccessible(page);

  await button('Add the errors to the message').click();
  await expect(page.getByText('Console errors')).toBeVisible();
  await button('Allow for this session').click();
  await expect.poll(() => inPreview(app, 'document.body.innerText')).toContain('Widget');
  await expect(problems).not.toContainText('Blocked');

  const address = page.getByRole('textbox', { name: 'Address' });
  // Only a click takes the keyboard back from the page.
  await address.click();
  await address.fill('/cart.html');
  await address.press('Enter');
  await expect.poll(() => inPreview(app, 'document.body.innerText')).toBe('Cart');
  await button('Back').click();
  await expect(address).toHaveValue(`http://localhost:${port}/`);
  await button('Kill job 1').click();
  await expect(page.getByText('No page to preview')).toBeVisible();
  other.close();
});

test('in the browser host, Preview offers the page in a tab of its own', async ({ launch }) => {
  const port = await freePort();
  const files = { ...site, 'index.html': '<h1>Shop</h1>' };
  const app = await launch({ files, settings, script: serving(port), surface: 'browser' });
  await app.send('Start it.');
  await app.button('Preview job 1').click();
  await expect(app.page.getByText('your rules for hosts do not apply')).toBeVisible();
  await expectAccessible(app.page);
  const opening = app.page.context().waitForEvent('page');
  await app.button(`Open localhost:${port}`).click();
  await expect((await opening).getByRole('heading')).toHaveText('Shop');
});
