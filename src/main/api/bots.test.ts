import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';

const bot = (name, tools = {}) => ({ name, description: '', instructions: 'Be brief.', tools });

async function withBots(files, options = {}) {
  const tenon = await startTenon(options);
  const folder = join(tenon.env.TENON_HOME, 'bots');
  writeFiles(folder, files);
  return { ...tenon, folder, ask: (name, params = {}) => tenon.client.request(`bots/${name}`, params) };
}

test('a file with a mistake is listed, is not overwritten by a new bot, and can be repaired', async () => {
  const text = '---\ntools:\n  edit: allow\n  delet_file: deny\n---\nMy long instructions.';
  const { ask, folder } = await withBots({ 'Scribe.md': text });
  expect((await ask('list')).broken).toMatchObject([
    { name: 'Scribe', text, problem: expect.stringContaining('"delet_file"') },
  ]);
  await expect(ask('save', { bot: bot('scribe'), isNew: true })).rejects.toThrow('already');
  await expect(ask('repair', { name: 'Scribe', text: '---\ntools: 3\n---' })).rejects.toThrow(
    'tools must be an object',
  );
  expect(readFileSync(join(folder, 'Scribe.md'), 'utf8')).toBe(text);
  await ask('repair', { name: 'Scribe', text: text.replace('delet_', 'delete_') });
  expect((await ask('list')).broken).toEqual([]);
});

test('a bot is edited and deleted whatever the case of its file, and an unknown tool is refused', async () => {
  const { ask, folder } = await withBots({ 'Caps.md': 'Hello.', 'bad name.md': '' });
  await expect(ask('save', { bot: bot('caps', { red_file: { build: 'allow' } }) })).rejects.toThrow(
    'no tool or group "red_file"',
  );
  await ask('save', { bot: bot('caps', { Bash: { build: 'ask' } }) });
  expect(readFileSync(join(folder, 'Caps.md'), 'utf8')).toContain('run_command');
  await expect(ask('delete', { name: '../config' })).rejects.toThrow('no bot');
  for (const name of ['caps', 'bad name']) await ask('delete', { name });
  expect(readdirSync(folder)).toEqual([]);
});

test('the assistant never answers for a bot that is mistyped or deleted', async () => {
  let release = () => {};
  const hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { ask, turn, model, client, session, events } = await withBots(
    { 'scribe.md': 'Write.' },
    { script: [{ text: 'Hello.', hold }] },
  );
  for (const text of ['@reviewr look', '@reviewr: look', '@reviewr?'])
    await expect(turn(text)).rejects.toThrow(/no bot or file @reviewr\. The bots are .*@reviewer/);

  await client.request('sessions/send', { session, text: 'Hi.' });
  await expect.poll(() => model.requests).toHaveLength(1);
  await client.request('sessions/send', { session, text: '@scribe note it' });
  await ask('delete', { name: 'scribe' });
  release();
  const ends = () => events.filter(({ type }) => type === 'turn_ended');
  await expect
    .poll(ends)
    .toMatchObject([{ status: 'done' }, { status: 'failed', message: expect.stringContaining('@scribe') }]);
  expect(model.requests).toHaveLength(1);
});
