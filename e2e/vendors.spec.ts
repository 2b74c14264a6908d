import { expect, test } from './support/app.ts';
import { needs } from './support/needs.ts';
import { expectAccessible } from './support/screen.ts';
import { answerIn } from './support/vendor-formats.ts';
import { startVendorProxy } from './support/vendor-proxy.ts';
import { refusal } from './support/vendor-server.ts';

const size = { width: 900, height: 600 };
const hello = (request, response, id) =>
  request.raw ? answerIn(request, response, { text: 'Hello.' }) : { json: { data: [{ id }] } };

test.skip(!needs('openssl'), 'needs openssl');

test('the user signs in to an account, picks a model by its price, and signs out', async ({ launch }) => {
  const proxy = await startVendorProxy((request, response) =>
    request.path.endsWith('/auth/keys')
      ? { json: { key: 'minted' } }
      : hello(request, response, 'anthropic/claude-haiku-4.5'),
  );
  const { page, button, send } = await launch({ withModel: false, env: proxy.env, size });
  await page.evaluate(() => Object.assign(window, { open: () => null }));
  await page.getByRole('tab', { name: 'OpenRouter' }).click();
  await button('Sign in with OpenRouter').click();
  await button('Cancel').click();
  await button('Sign in with OpenRouter').click();
  const link = await page.getByRole('link', { name: 'Open the page again' }).getAttribute('href');
  await expectAccessible(page);
  await fetch(`${new URL(link).searchParams.get('callback_url')}?code=c`);
  await expect(page.getByText('Signed in to OpenRouter.')).toBeVisible();
  await expect(page.getByRole('group', { name: 'On this server' })).toContainText('$1 / $5 · 200K');
  await expectAccessible(page);
  await button('Use this model').click();
  await send('Hi');
  await expect(page.getByText('Hello.')).toBeVisible();
  expect(proxy.requests.find(({ path }) => path.includes('/messages')).headers['x-api-key']).toBe('minted');

  await button('Settings').click();
  await page.getByRole('tab', { name: 'Models' }).click();
  await expect(page.getByText('Signed in to OpenRouter')).toBeVisible();
  await expectAccessible(page);
  await button('Sign out of OpenRouter').click();
  await expect(page.getByText('Signed in to OpenRouter')).toBeHidden();
  proxy.close();
});

test('a key that belongs to no one workspace makes the form ask for it', async ({ launch }) => {
  const proxy = await startVendorProxy((request, response) =>
    request.headers['anthropic-workspace-id'] === 'wrkspc_1'
      ? hello(request, response, 'claude-haiku-4-5')
      : refusal('anthropic-workspace-id is required when authenticating with an identity-linked API key'),
  );
  const { page, button, send } = await launch({ withModel: false, env: proxy.env, size });
  await page.getByRole('tab', { name: 'Anthropic' }).click();
  await page.getByLabel('API key').fill('sk-ant-0123456789');
  await button('List models').click();
  await page.getByLabel('Workspace ID').fill('wrkspc_1');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await button('Use this model').click();
  await send('Hi');
  await expect(page.getByText('Hello.')).toBeVisible();
  proxy.close();
});
