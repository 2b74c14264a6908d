import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HostProxy } from '../src/main/network/host-proxy.ts';
import { runCli } from './support/cli.ts';
import { startDiscord } from './support/discord.ts';
import { png } from './support/documents.ts';
import { startGateway } from './support/gateway.ts';
import { call, startModelServer } from './support/model-server.ts';
import { makeProject, testEnv } from './support/project.ts';
import { startSlack } from './support/slack.ts';

const soon = (read) => expect.poll(read, { interval: 10 });

describe.each([
  ['Slack', startSlack],
  ['Discord', startDiscord],
])('%s', (name, startService) => {
  async function setUp(script) {
    const [model, service] = await Promise.all([startModelServer(script), startService(png(8, 8))]);
    const place = { cwd: makeProject(), env: testEnv({ ...model.env, ...service.env }) };
    onTestFinished(() => {
      model.close();
      expect(service.refused).toEqual([]);
    });
    async function start() {
      await soon(service.connected).toBe(false);
      const gateway = startGateway(['--allow', service.users.listed], place);
      await soon(service.connected).toBe(true);
      return gateway;
    }
    const reads = (thread, text) => soon(() => service.texts(thread).join('\n')).toContain(text);
    async function button(label) {
      const find = () => service.buttons().find((each) => each.label === label)?.token;
      await soon(find).toBeDefined();
      return find();
    }
    return { model, service, place, start, reads, button, ...service.users };
  }

  test('a thread is a session, only listed users count, and its buttons outlast a restart and a crash', async () => {
    const { model, service, place, start, reads, button, listed, stranger } = await setUp([
      call('write_file', { path: 'made.txt', content: 'made\n' }),
      call('clarify', { question: 'Which?', choices: [...'ABCDEF'] }),
      'Which one?',
      'F it is.',
      'A picture.',
      'Another thread.',
    ]);
    const first = await start();
    await service.write(stranger, 'Not listed', { mention: true });
    await service.write(listed, 'Not for the bot');
    const thread = await service.write(listed, 'Make it.', { mention: true });
    const approve = await button('Approve');
    await reads(thread, '+made');
    await service.tap(stranger, thread, approve);
    expect(await first.end()).toMatchObject({ code: 0 });
    expect(existsSync(join(place.cwd, 'made.txt'))).toBe(false);

    const second = await start();
    await service.tap(listed, thread, approve);
    const choice = await button('F');
    expect(existsSync(join(place.cwd, 'made.txt'))).toBe(true);
    await service.tap(listed, thread, approve);
    await soon(() => service.hints).toEqual(['That is no longer waiting.']);
    await second.end('SIGKILL');

    await start();
    await service.tap(listed, thread, choice);
    await reads(thread, 'F it is.');
    await service.write(listed, 'Look', { thread, withPicture: true });
    await reads(thread, 'A picture.');
    const asked = JSON.stringify(model.requests.at(-1).messages);
    expect(asked).toMatch(/Make it\..*"F".*Look.*data:image\/png/);
    expect(asked).not.toMatch(/Not listed|Not for the bot/);

    await reads(await service.write(listed, 'New', { mention: true }), 'Another thread.');
    expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('Make it.');
    expect(model.requests).toHaveLength(6);
  });

  test('a long reply arrives whole and in order through a rate limit, and pings nobody', async () => {
    const lines = Array.from({ length: 400 }, (_, index) => `if (a_${index} < b && c > *d) {}`);
    const pings = '<!channel> <@U9> <@9> @everyone';
    const { service, start, reads, listed } = await setUp([
      `Hi ${pings}\n\n\`\`\`c\n${lines.join('\n')}\n\`\`\`\n\nEnd.`,
    ]);
    await start();
    service.limitAfter(1);
    const thread = await service.write(listed, 'Show me.', { mention: true });
    await reads(thread, 'End.');
    expect(service.texts(thread)[0]).toContain(pings);
    expect(service.texts(thread).flatMap((text) => text.match(/if \(.*?\}/g) ?? [])).toEqual(lines);
  });

  test('a wrong token is named, and never printed', async () => {
    const { place, listed } = await setUp([]);
    const variable = `TENON_${name.toUpperCase()}_TOKEN`;
    const wrong = `${place.env[variable]}wrong`;
    const ended = await runCli(['gateway', name, '--allow', listed], {
      ...place,
      env: { ...place.env, [variable]: wrong },
    });
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringMatching(new RegExp(`${name} .* token`)) });
    expect(ended.stderr).not.toContain(wrong);
  });
});

test('a Discord bot that may not read messages is told which switch to turn on', async () => {
  const discord = await startDiscord(undefined, { contentIntent: false });
  const env = testEnv({ ...discord.env, TENON_BASE_URL: discord.env.TENON_DISCORD_API, TENON_MODEL: 'unused' });
  const ended = await runCli(['gateway', '--allow', '7'], { cwd: makeProject(), env });
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('Switch on Message Content Intent') });
});

test("Discord's event connection goes through the user's proxy", async () => {
  const [model, service] = await Promise.all([startModelServer(), startDiscord(null, { socketHost: 'events.test' })]);
  const lookup = async () => [{ address: '127.0.0.1', family: 4 }];
  const proxy = new HostProxy({ env: {}, authorize: async () => {}, lookup });
  onTestFinished(() => [model, proxy].forEach((each) => void each.close()));
  const address = `127.0.0.1:${await proxy.listen()}`;
  const env = testEnv({ ...model.env, ...service.env, http_proxy: address, no_proxy: 'other.test' });
  const gateway = startGateway(['--allow', service.users.listed], { cwd: makeProject(), env });
  await soon(service.connected).toBe(true);
  expect(await gateway.end()).toMatchObject({ code: 0 });
});
