import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bugFix } from './support/bug-fix.ts';
import { runCli } from './support/cli.ts';
import { freePort } from './support/free-port.ts';
import { breakSum, read, write } from './support/gate-steps.ts';
import { startGateway } from './support/gateway.ts';
import { call, type Script, startModelServer, textOf } from './support/model-server.ts';
import { makeProject, testEnv } from './support/project.ts';
import { sums } from './support/sums.ts';
import { startTelegram, token } from './support/telegram.ts';

async function setUp(script: Script = [], root = makeProject(), webhook = '') {
  const [model, telegram] = await Promise.all([startModelServer(script), startTelegram({ webhook })]);
  const env = testEnv({ ...model.env, TENON_TELEGRAM_TOKEN: token, TENON_TELEGRAM_API: telegram.url });
  onTestFinished(() => {
    model.close();
    expect(telegram.refused).toEqual([]);
  });
  async function start(...args: string[]) {
    const gateway = startGateway(['--allow', '7, 8', ...args], { cwd: root, env });
    await telegram.polled();
    return gateway;
  }
  const said = () =>
    model.requests
      .at(-1)
      ?.messages.filter(({ role }) => role === 'user')
      .map(textOf);
  return { model, telegram, root, env, start, said, user: telegram.person(7) };
}

test('fixes a real bug, with approvals as buttons, and takes it back', async () => {
  const fix = bugFix();
  const { model, user, start } = await setUp(fix.script, fix.root);
  await start();
  user.write('The hex test fails.');
  await user.reads(/^Run a command\n\nnode node_modules\/tape/);
  const used = await user.tap('Approve');
  await user.reads(/✗ Run node .* · Exit 1\n\nEdit index.js \+1 −1\n\n@@ line \d+\n.*\n\+.*0-9a-f/s);
  expect(await user.press(used)).toBe('That is no longer waiting.');
  await user.tap('Approve');
  await user.tap('Approve');
  await user.reads(/Fixed\.\n\nChanged 1 file · Not checked$/);
  fix.expectFixed(model);
  expect(user.labels()).toEqual([]);

  user.write('/undo');
  await user.reads('index.js');
  expect(readFileSync(join(fix.root, 'index.js'), 'utf8')).toContain('/^0x[0-9]+$/i');
});

test('answers only listed users, whose taps alone count', async () => {
  const { model, telegram, root, start } = await setUp([call('run_command', { command: 'touch made' }), 'Left.']);
  const gateway = await start();
  const [member, stranger, outsider] = [telegram.person(7, -100), telegram.person(9, -100), telegram.person(9)];
  outsider.write('Hello');
  stranger.write('/help');
  member.write('/help@other_bot');
  member.write('Make it.');
  const approve = await member.button('Approve');
  expect(await stranger.press(approve)).toBeUndefined();
  expect(await telegram.person(8).press(approve)).toBe('That is no longer waiting.');
  member.write('yes');
  await member.reads('An approval is still waiting');
  await member.tap('Deny');
  await member.reads(/Denied\n\nLeft\.$/);

  expect(existsSync(join(root, 'made'))).toBe(false);
  expect(telegram.messages).toHaveLength(3);
  expect(JSON.stringify(model.requests)).not.toContain('Hello');
  expect(gateway.printed.stderr.match(/Ignoring user 9/g)).toHaveLength(1);
});

test('turns the choices of a question into buttons, and a tap or a reply into the next turn', async () => {
  const long = `A long sentence, ${'😀'.repeat(40)}`;
  const ask = (...choices: string[]) => call('clarify', { question: 'Which?', choices });
  const { model, user, start, said } = await setUp([ask('Red', long), 'Which one?', ask('Tea'), 'Tea, then?', 'Fine.']);
  await start();
  user.write('Paint it.');
  await user.reads(`Which one?\n\n1. Red\n2. ${long}`);
  expect(model.results()[0]).toContain('End your turn now by restating the question');
  await user.tap(user.labels()[1] ?? '');
  const tea = await user.button('Tea');
  user.write('Coffee');
  await user.reads('Fine.');
  expect(said()).toEqual(['Paint it.', long, 'Coffee']);
  expect(user.labels()).toEqual([]);
  expect(await user.press(tea)).toBe('That is no longer waiting.');
});

test('/stop ends a running command and a waiting card, and commands never see the token', async () => {
  const run = (command: string) => call('run_command', { command });
  const { model, user, root, start } = await setUp([run('env'), run('touch began; sleep 600'), run('touch again')]);
  await start();
  user.write('Go.');
  await user.tap('Approve');
  await user.tap('Approve');
  await expect.poll(() => existsSync(join(root, 'began'))).toBe(true);
  expect(model.results()[0]).toContain('PATH=');
  expect(model.results()[0]).not.toContain(token);
  user.write('/stop@tenon_bot');
  await user.reads(/Interrupted\n\nStopped/);
  user.write('Again.');
  await user.button('Approve');
  user.write('/stop');
  await user.reads(/Denied\n\nStopped$/);
  await expect.poll(user.labels).toEqual([]);
  user.write('/stop');
  await user.reads('Nothing is running.');
  model.push({ hold: true });
  user.write('Once more.');
  user.write('/stop');
  await user.reads(/^Stopped$/);
});

test('splits a long reply, keeps markup as text, and waits out a flood limit', async () => {
  const lines = Array.from({ length: 600 }, (_, index) => `if (a_${index} < b && c > *d) {}`).join('\n');
  const markup = '<b>x</b> & [y]( z_ `';
  const { telegram, user, start } = await setUp([
    `**Look** at [this](https://example.com/a)\n\n\`\`\`c\n${lines}\n\`\`\`\n\n${markup}`,
  ]);
  await start();
  telegram.floodAfter(1);
  user.write('Show me.');
  await user.reads(markup);
  const styled = (type: string) =>
    user
      .received()
      .flatMap(({ text, entities = [] }) =>
        entities
          .filter((entity) => entity.type === type)
          .map(({ offset, length }) => text.slice(offset, offset + length)),
      );
  expect(user.received().length).toBeGreaterThan(3);
  expect(user.received()[0]).toMatchObject({
    text: expect.stringContaining('Look at this (https://example.com/a)'),
    link_preview_options: { is_disabled: true },
  });
  expect(styled('bold')).toEqual(['Look']);
  expect(styled('pre').join('\n')).toBe(lines);
});

test('keeps a session for each chat, also over a restart', async () => {
  const { model, telegram, user, start, said } = await setUp(({ messages }) => `Got ${messages.map(textOf).at(-1)}`);
  const first = await start();
  const other = telegram.person(8);
  user.write('one');
  other.write('two');
  await Promise.all([user.reads('Got one'), other.reads('Got two')]);
  expect(await first.end()).toMatchObject({ code: 0 });

  user.write('three');
  await start();
  await user.reads('Got three');
  expect(said()).toEqual(['one', 'three']);
  user.post({ photo: [{ file_id: 'a' }], caption: 'this' });
  await user.reads('Got this');
  expect(JSON.stringify(model.requests.at(-1))).toContain('data:image/');
  user.post({ photo: [{ file_id: 'a', file_size: 6e6 }] });
  await user.reads('An image holds at most 5 MiB. Your message was not sent.');
  user.post({ voice: { file_id: 'a', mime_type: 'audio/ogg' } });
  await user.reads('only text and images');
  user.write('/tools');
  await user.reads(/read_file +files +allow/);
  user.write('/nonsense');
  await user.reads('There is no command /nonsense');
  user.write('/new');
  user.write('four');
  await user.reads('Got four');
  expect(said()).toEqual(['four']);
});

test('a waiting card can be approved after a restart', async () => {
  const { user, root, start } = await setUp([call('run_command', { command: 'touch made' }), 'Made.']);
  const first = await start();
  user.write('Make it.');
  await user.button('Approve');
  await first.end();
  await start();
  await user.tap('Approve');
  await user.reads(/Made\./);
  expect([existsSync(join(root, 'made')), user.labels()]).toEqual([true, []]);
});

test('gives way to a second gateway on the same bot, and says why', async () => {
  const { start } = await setUp();
  const first = await start();
  await start();
  expect(await first.done).toMatchObject({ code: 1, stderr: expect.stringContaining('Another program is reading') });
});

test('does not start without users, a right token or a free bot, and never prints the token', async () => {
  const { root, env } = await setUp([], makeProject(), 'https://example.invalid/hook');
  const listed = { TENON_TELEGRAM_USERS: '7' };
  const cases = [
    [{ TENON_TELEGRAM_USERS: ' , ' }, 2, 'No user is listed'],
    [{ TENON_TELEGRAM_USERS: '7,@ann' }, 2, '"@ann" is not a Telegram user id'],
    [{ ...listed, TENON_TELEGRAM_TOKEN: '' }, 2, 'Set TENON_TELEGRAM_TOKEN'],
    [{ ...listed, TENON_TELEGRAM_TOKEN: '1:wrong' }, 2, 'does not know this token'],
    [
      { ...listed, TENON_TELEGRAM_API: `http://127.0.0.1:${await freePort()}` },
      1,
      'could not be reached (ECONNREFUSED)',
    ],
    [listed, 2, 'sends its messages to a webhook'],
  ] as const;
  for (const [more, code, words] of cases) {
    const ended = await runCli(['gateway'], { cwd: root, env: { ...env, ...more } });
    expect(ended).toMatchObject({ code, stderr: expect.stringContaining(words) });
    expect(ended.stderr).not.toContain(token);
  }
});

test('shows which tests were changed, with a button that accepts them', async () => {
  const script = [...breakSum, read('sum.test.js'), write('sum.test.js', sums.files['sum.test.js'].replace('5', '-1'))];
  const { user, start } = await setUp(script, makeProject(sums.files));
  await start('--approval', 'scoped', '--checks', 'test', '--no-lsp');
  user.write('Make it subtract.');
  await user.reads(/Changed: adds \(sum.test.js:5\): fails before, passes now.*Passes; 1 test changed$/s);
  await user.tap('Accept these changes');
  await user.reads('Accepted.');
});
