import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../src/main/config/paths.ts';
import { expect, test } from './support/app.ts';
import { call } from './support/model-server.ts';
import { expectAccessible } from './support/screen.ts';

const fixture = packagePath('e2e/fixtures/mcp/server.mjs');

test('an MCP server is added in Settings, shows its state, tools and log, and is called from a card', async ({
  launch,
}) => {
  const { page, button, send, model } = await launch({
    settings: { mcpServers: { broken: { command: 'node', args: [fixture, 'dead'] } } },
    files: { '.agents/skills/release/SKILL.md': '---\ndescription: Cut a release\n---\nTag it.' },
    script: [call('mcp__notes__write', { text: 'hello' }), 'Saved.'],
  });
  await button('Settings').click();
  await page.getByRole('tab', { name: 'Extensions' }).click();
  await expect(page.getByText('Cut a release')).toBeVisible();

  const broken = page.getByRole('article', { name: 'broken' });
  await expect(broken.getByText('Failed', { exact: true })).toBeVisible();
  await broken.getByText('Log', { exact: true }).click();
  await expect(broken.getByRole('log')).toContainText('no database');
  await broken.getByRole('switch').click();
  await expect(broken.getByText('Off', { exact: true })).toBeVisible();

  await button('Add server').click();
  await page.getByLabel('Name', { exact: true }).fill('notes');
  await page.getByLabel('Command or URL').fill(`node '${fixture}'`);
  await button('Add').click();
  const notes = page.getByRole('article', { name: 'notes' });
  await expect(notes.getByText('Connected')).toBeVisible();
  await notes.getByText('7 tools').click();
  await expect(notes.getByText('Does write.')).toBeVisible();

  await page.keyboard.press('Escape');
  await send('Save a note');
  await expect(page.getByText('Call write on notes')).toBeVisible();
  await button('Approve').click();
  await expect(page.getByText('Saved.')).toBeVisible();
  expect(model.results()).toEqual(['Wrote.']);
});

test("another assistant's files are listed, and its rules are imported from the first run's offer", async ({
  launch,
}) => {
  const hooks = {
    PostToolUse: [{ matcher: 'Edit|Write', hooks: [{ type: 'command', command: 'npm run format' }] }],
    Notification: [{ hooks: [{ type: 'command', command: 'say done' }] }],
  };
  const permissions = { allow: ['Bash(npm test:*)', 'Frobnicate(x)'], deny: ['Bash(git push:*)'] };
  const { page, button, root } = await launch({
    files: {
      'CLAUDE.md': 'Use tabs. @docs/style.md @.env',
      'docs/style.md': 'Short lines.',
      '.env': 'A=b',
      '.cursorrules': 'Short lines.',
      '.claude/agents/auditor.md': '---\nname: auditor\ndescription: Audits the code\n---\nBe strict.',
      '.claude/settings.json': JSON.stringify({ hooks, permissions }),
    },
  });
  const offer = page.getByRole('region', { name: 'Import' });
  await expect(offer).toContainText('Tenon can import 2 permission rules');
  await expectAccessible(page);
  await offer.getByRole('button', { name: 'Review' }).click();
  await page.getByRole('switch', { name: 'Import Bash(npm test:*)' }).click();
  await expectAccessible(page);
  await button('Import').click();
  await expect(offer).toBeHidden();
  expect(JSON.parse(readFileSync(join(root, '.tenon/permissions.json'), 'utf8'))).toEqual({
    deny: ['Bash(git push:*)'],
  });

  await button('Settings').click();
  await page.getByRole('tab', { name: 'Extensions' }).click();
  await expect(offer).toContainText('1 permission rule');
  await expect(page.getByText('Always, imported by CLAUDE.md')).toBeVisible();
  await expect(page.getByText('The same text as docs/style.md')).toBeVisible();
  await expect(page.getByText('Waits for trust')).toHaveCount(2);
  await page.getByText('Tenon has no event Notification').scrollIntoViewIfNeeded();
  await expectAccessible(page);
});
