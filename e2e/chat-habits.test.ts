import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pathsIn } from '../src/main/surfaces/chat/attach.ts';
import { keyDecoder } from '../src/main/surfaces/chat/keys.ts';
import { runCli } from './support/cli.ts';
import { call, startModelServer, textOf } from './support/model-server.ts';
import { makeProject, testEnv } from './support/project.ts';
import { keys, startChat } from './support/terminal.ts';

const png = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);
const lastSent = ({ requests }) => requests.at(-1).messages.at(-1);

test.for([
  ['\u001b[27;2;13~', 'newline'],
  ['\u001b[27;5;13~', 'newline'],
  ['\u001b[13;2u', 'newline'],
  ['\u001b[27;2;9~', 'shift+tab'],
  ['\u001b[99;5u', 'ctrl+c'],
])('%j is one key, and types no digits', async ([bytes, name]) => {
  const names = [];
  keyDecoder((key) => names.push(key.name))(`${bytes}\r`);
  await expect.poll(() => names).toEqual([name, 'return']);
});

test("a dropped file's path is read in each terminal's spelling", () => {
  const dropped = String.raw`/a/my\ shot.png '/a/it'\''s.png' "/a/b c.png" file:///a/d%20e.png `;
  expect(pathsIn(dropped)).toEqual(['/a/my shot.png', "/a/it's.png", '/a/b c.png', '/a/d e.png']);
});

test('takes a prompt, pictures and the editor, and writes the version that the user has edited', async () => {
  const outside = makeProject({
    'my shot.png': png,
    editor: '#!/bin/sh\nprintf "Add what? "; read words; echo "$words" >> "$1"\n',
  });
  chmodSync(join(outside, 'editor'), 0o755);
  const chat = await startChat({
    args: ['Write it.', '--image', join(outside, 'my shot.png')],
    env: { VISUAL: join(outside, 'editor') },
    script: [call('write_file', { path: 'a.txt', content: 'model\n' })],
  });
  const pictures = ({ content }) => content.filter(({ type }) => type === 'image_url').length;
  await chat.sees('Approve? Create a.txt');
  expect([chat.raw().includes('\u0007'), pictures(lastSent(chat.model))]).toEqual([true, 1]);
  chat.enter('e');
  await chat.sees(/Add what\?$/);
  chat.enter('mine');
  await chat.sees(/2 \+ mine.*Approve your version\? Create a.txt \+2/s);
  expect(existsSync(join(chat.root, 'a.txt'))).toBe(false);
  chat.enter('y');
  await chat.idle('Changed 1 file');
  expect(readFileSync(join(chat.root, 'a.txt'), 'utf8')).toBe('model\nmine\n');

  chat.press(keys.paste(`${outside}/my\\ shot.png `));
  await chat.sees('Attached: my shot.png');
  chat.press(keys.ctrl('g'));
  await chat.sees(/Add what\?$/);
  chat.enter('is wrong');
  await chat.sees(/Attached.*shot.png is\s+wrong/s);
  chat.enter('');
  await chat.idle('(1 image)\n\nDone.');
  await expect.poll(() => textOf(lastSent(chat.model))).toMatch(/is wrong$/);
  expect(pictures(lastSent(chat.model))).toBe(1);
});

test('runs a typed command, and has the history, the jobs, a search and a fresh start', async () => {
  const chat = await startChat({ script: [call('run_command', { command: 'sleep 600', background: true })] });
  await chat.idle();
  chat.enter('!seq 10 | tee made');
  await chat.idle('Changed 1 file');
  expect(chat.screen()).toMatch(/│ 1\n.*│ 10\n/s);
  for (const [typed, shown] of [
    ['Serve it.\r', 'Approve? Run sleep 600'],
    ['y\r', /Done\..*› Message/s],
    ['/jobs\r', /1\. .*sleep 600 · running/],
    ['1\r', 'Stop this job?'],
    ['y\r', 'The job was stopped.'],
    ['/history\r', 'Which entry'],
    ['made\r', /10 \+ 10.*Take something back/s],
    ['2\r', '› Message'],
  ]) {
    chat.press(typed);
    await chat.sees(shown);
  }
  await expect.poll(() => existsSync(join(chat.root, 'made'))).toBe(false);
  expect(chat.model.requests[0].messages.map(textOf).join()).toMatch(/!seq 10.*9\n10.*Serve it/s);
  chat.enter('/clear');
  await chat.sees(/^A new session/);
  chat.press(keys.ctrl('r'), 'serv', keys.enter);
  await chat.sees(/› Serve it\.$/);
  chat.enter('');
  await chat.idle('Done.');
  expect(chat.model.requests.at(-1).messages).toHaveLength(2);
});

test('the terminal wraps long code, and a resize repeats and loses nothing', async () => {
  const parts = Array.from({ length: 12 }, (_, index) => `Part ${index} ${'word '.repeat(14)}end.`);
  const code = `curl ${'x'.repeat(150)}`;
  const chat = await startChat({
    args: ['Go.'],
    rows: 20,
    script: [`${parts.join('\n\n')}\n\n\`\`\`\n${code}\n\`\`\``],
  });
  await chat.idle('tokens');
  for (const [columns, rows] of [
    [40, 20],
    [120, 45],
    [70, 12],
    [200, 30],
  ]) {
    chat.resize(columns, rows);
    await chat.sees(new RegExp(`\\n─.{${columns - 2}}─\\n› Message.*$`));
    const all = chat.everything();
    expect(all.match(/Part \d+/g)).toEqual(parts.map((_, index) => `Part ${index}`));
    expect([all.match(/ tokens/g).length, all.match(/% context/g).length]).toEqual([1, 1]);
  }
  expect(chat.everything()).toContain(code);
});

test("tenon run does not hand a reply's escape codes to the terminal", async () => {
  const run = await startChat({ command: 'run', args: ['Go.'], script: ['A\u001b]0;taken\u0007\u001b[2JB\u009b'] });
  expect(await run.exited).toBe(0);
  await expect.poll(run.raw).toBe('AB\r\n');
});

test('the first run asks for a model, and then sends the prompt', async () => {
  const chat = await startChat({ args: ['Hi.'], script: ['Hello.'], withoutModel: true });
  for (const [shown, typed] of [
    ['Where does the model run?', 'any server'],
    ["The server's address", chat.model.url],
    ['The API key', 'sk-typed'],
    ['1. scripted', '1'],
  ]) {
    await chat.sees(shown);
    chat.enter(typed);
  }
  await chat.idle('Hello.');
  expect(chat.raw()).not.toContain('sk-typed');
  expect(readFileSync(join(chat.env.TENON_HOME, 'config.json'), 'utf8')).toMatch(/"model": ".*:scripted"/);
});

test('a piped line is answered, a piped command still asks, and a failure shows in the exit code', async () => {
  const model = await startModelServer(['Hello.', { error: { status: 400 } }]);
  onTestFinished(model.close);
  const options = { cwd: makeProject(), env: testEnv(model.env) };
  const answered = await runCli(['chat'], { ...options, input: 'hello\n' });
  expect(answered).toMatchObject({ code: 0, stdout: expect.stringContaining('Hello.') });
  const failed = await runCli(['chat', 'Go.'], { ...options, input: '!touch made\n' });
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('Approve? Run touch made') });
});
