import { expect, test } from './support/app.ts';
import { expectAccessible } from './support/screen.ts';

test('a silent server is named, and Retry and Switch model act at once', async ({ launch }) => {
  test.slow();
  const silence = () => undefined;
  const { page, model, send, button } = await launch({ script: [silence, silence, 'Here.'] });
  const activity = page.locator('.activity');
  await send('Hello');
  await expect(activity).toContainText(/Working…\d+s/);
  await expectAccessible(page);

  await expect(activity).toContainText(/scripted at 127.0.0.1:\d+ has sent nothing for \d+s/, { timeout: 30_000 });
  await expectAccessible(page);
  await button('Retry').click();
  await expect.poll(() => model.requests.length).toBe(2);
  await expect(activity).toContainText('Working…');

  await button('Switch model').click({ timeout: 30_000 });
  await page.getByRole('dialog').getByRole('combobox').fill('other');
  await page.getByRole('option', { name: /other/ }).click();
  await expect(page.getByLabel('Conversation').getByText('Here.', { exact: true })).toBeVisible();
  expect(model.requests.map((request) => request.model)).toEqual(['scripted', 'scripted', 'other']);
});
