import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { call, type ModelServer, startModelServer, textOf } from './support/model-server.ts';
import { makeProject, testEnv } from './support/project.ts';
import { hasSshd, startSshd } from './support/sshd.ts';
import { startTenon } from './support/tenon.ts';
import { keys, startChat } from './support/terminal.ts';

const run = (command: string) => call('run_command', { command });
const ask = (question: string, ...choices: string[]) => call('clarify', { question, choices });
const said = (model: ModelServer) =>
  model.requests
    .at(-1)
    ?.messages.filter(({ role }) => role === 'user')
    .map(textOf);
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
const auto = ['--approval', 'auto'];

test('approves, denies, answers, stops and leaves', async () => {
  const questions = [ask('Colour?', 'Red', 'Blue'), ask('Size?', 'S'), ask('Shape?', 'Round'), ask('Weight?')];
  const script = [run('touch one'), run('touch two'), run('touch three'), ...questions, run('echo began; sleep 600')];
  const chat = await startChat({ script, env: { CI: 'true' } });
  const made = () => ['one', 'two', 'three'].filter((name) => existsSync(join(chat.root, name)));
  await chat.idle();
  chat.enter('Go.');
  await chat.sees('Approve? Run touch one');
  chat.enter('');
  await chat.sees('Nothing is chosen');
  expect(made()).toEqual([]);
  for (const [shown, typed] of [
    ['Approve? Run touch one', 'y\r'],
    ['Approve? Run touch two', 'n\r'],
    ['Approve? Run touch three', 'yes, but later\r'],
    [/Colour\?\n +1\. Red\n +2\. Blue/, '2\r'],
    ['1. S', 'Enormous\r'],
    ['1. Round', keys.ctrl('c')],
    ['Your answer', keys.ctrl('d')],
    ['Approve? Run echo began', `${keys.down}\r`],
    ['│ began', keys.ctrl('c')],
  ] as const) {
    await chat.sees(shown);
    chat.press(typed);
  }
  await chat.idle('■ Stopped');
  expect(made()).toEqual(['one']);
  expect(chat.model.results().slice(1)).toEqual([
    'Error: The user denied this call. Do not retry it.',
    expect.stringContaining('Their note: yes, but later'),
    'The user answered: Blue',
    'The user answered: Enormous',
    expect.stringContaining('skipped'),
    expect.stringContaining('skipped'),
  ]);

  chat.press(keys.ctrl('c'));
  await chat.sees('Press Ctrl+C again to leave');
  chat.press(keys.ctrl('c'));
  expect(await chat.exited).toBe(0);
  await chat.sees(/To continue: tenon chat --session \w+/);
  expect(chat.terminal.modes.bracketedPasteMode).toBe(false);
});

test('writes only the hunks that are kept, and undo asks before it overwrites later work', async () => {
  const before = numbered(30).replaceAll('\n', '\r\n');
  const content = numbered(30).replace('line 2\n', 'second\n').replace('line 25\n', 'late\n');
  const script = [call('read_file', { path: 'a.txt' }), call('write_file', { path: 'a.txt', content })];
  const chat = await startChat({ script, files: { 'a.txt': before }, rows: 40 });
  const file = join(chat.root, 'a.txt');
  await chat.idle();
  chat.enter('Go.');
  await chat.sees(/ 2 - line 2\n.* 2 \+ second\n.*Approve\? Edit a.txt \+2 −2/s);
  expect(chat.raw()).toContain('\u001b[32msecond');
  chat.enter('r');
  await chat.sees('Keep hunk 1 of 2?');
  chat.enter('n');
  await chat.sees('Keep hunk 2 of 2?');
  chat.enter('y');
  await chat.idle('Changed 1 file');
  expect(readFileSync(file, 'utf8')).toBe(before.replace('line 25', 'late'));
  expect(chat.model.results()[1]).toMatch(/hunk 1 .* dropped, hunk 2 .* kept/);

  writeFileSync(file, before.replace('line 25', 'mine'));
  chat.enter('/undo');
  await chat.sees(/- mine.*Overwrite a.txt/s);
  chat.enter('y');
  await expect.poll(() => readFileSync(file, 'utf8')).toBe(before);
});

test('edits several lines, completes, recalls, and cycles the approval mode', async () => {
  const chat = await startChat({ files: { 'src/my cart.js': 'the cart' }, script: ['One.', 'Two.', 'Three.'] });
  await chat.idle();
  chat.press('a👩‍👩‍👧', keys.backspace, '\\\rb', keys.ctrl('j'), keys.paste('日本\r/d'), keys.up, keys.left, '+');
  await chat.sees('› a\n  b\n  日+本\n  /d');
  await expect.poll(() => chat.terminal.buffer.active.cursorX).toBe(5);
  chat.enter('');
  await chat.idle('One.');
  chat.press('See @crt');
  await chat.sees(/❯ my cart.js +src\//);
  chat.press(keys.tab, keys.enter);
  await chat.idle('Two.');
  chat.press(keys.up, keys.up, keys.enter);
  await chat.idle('Three.');
  const first = 'a\nb\n日+本\n/d';
  expect(said(chat.model)).toEqual([first, expect.stringMatching(/^See @"src\/my cart.js".*the cart/s), first]);

  chat.press('/usa');
  await chat.sees('❯ /usage');
  chat.enter('');
  await chat.idle('tokens in');
  for (const mode of ['scoped', 'auto', 'manual']) {
    chat.press(keys.shiftTab);
    await chat.sees(`build · ${mode} · `);
  }
  expect(existsSync(join(chat.env.TENON_HOME, 'config.json'))).toBe(false);
});

test('a card does not take the keys from a message that is being typed', async () => {
  let release = () => {};
  const hold = new Promise<void>((resolve) => {
    release = resolve;
  });
  const chat = await startChat({ script: [{ ...run('touch made'), text: 'Soon.', hold }] });
  await chat.idle();
  chat.enter('Go.');
  chat.press('are you read');
  await chat.sees(/Soon\..*› are you read/s);
  release();
  await chat.sees('Tab answers this');
  chat.enter('y');
  await chat.sees('Type y or n');
  chat.enter('n');
  await chat.idle('Done.');
  expect(existsSync(join(chat.root, 'made'))).toBe(false);
  expect(said(chat.model)).toEqual(['Go.', 'are you ready']);
});

test('streams a reply that is taller than the screen once, below to-dos, checks and the meter', async () => {
  const paragraphs = Array.from({ length: 40 }, (_, index) => `Part **${index}** of it.\r\n\r\n`);
  const todos = [
    { content: 'Read', status: 'completed' },
    { content: 'Write', status: 'in_progress' },
  ];
  const files = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'a.test.js': '' };
  const script = [call('todo_write', { todos }), call('write_file', { path: 'a.js', content: '' }), 'Written.'];
  const chat = await startChat({
    files,
    rows: 16,
    args: [...auto, '--checks', 'test'],
    script: [...script, { text: paragraphs, hold: true }],
  });
  await chat.idle();
  chat.enter('Go.');
  await chat.idle('Checks passed');
  expect(chat.screen()).toMatch(/✓ test · .*To do: 1 of 2 done\n✓ Read\n▸ Write.*\d+% context/s);
  chat.enter('More.');
  await chat.sees('Part 39 of it.');
  chat.press(keys.escape);
  await chat.idle('Stopped');
  expect(chat.everything().match(/Part \d+/g)).toEqual(paragraphs.map((_, index) => `Part ${index}`));
  expect(chat.everything()).toMatch(/^Tenon · /);
});

test('escape sequences stay text, and NO_COLOR holds, on a narrow terminal that is resized', async () => {
  const title = '\u001b]0;taken\u0007';
  const script = [
    call('write_file', { path: `a${title}.txt`, content: `\u001b[2Jx\u202e\n` }),
    run(String.raw`printf '\033]0;taken\007\033[31mred\033[0m\n'`),
    ask(`Well${title}?`, title),
    `Use \`${title}\` &#27;[2J and a sentence that is much wider than this terminal.\n\n| a | b |\n|-|-|\n| ${title} | 2 |`,
  ];
  const chat = await startChat({ script, args: auto, columns: 30, rows: 60, env: { NO_COLOR: '1' } });
  await chat.idle();
  chat.enter('Go.');
  await chat.sees('1. ‹U+001B›]0;taken‹U+0007›');
  chat.enter('1');
  await chat.idle('Changed 1 file');
  chat.resize(100, 60);
  await chat.idle('a sentence that is much wider than this terminal.');
  expect(chat.screen()).toMatch(/Create a‹U\+001B›\]0;taken‹U\+0007›.txt.*‹U\+001B›\[2Jx‹U\+202E›.*│ red/s);
  chat.resize(24, 12);
  await chat.sees(/\n─{24}\n› Message.*$/);
  expect(chat.screen().match(/› Message/g)).toHaveLength(1);
  const sequences = chat.raw().split('\u001b').slice(1);
  expect(sequences.filter((sequence) => /^(\]|\[[\d;]*m|\[[23]J)/.test(sequence))).toEqual([]);
});

test('resumes a session begun elsewhere, drops to a shell and brings the conversation back', async () => {
  const app = await startTenon({ script: ['The plan is simple.'] });
  await app.client.request('sessions/configure', { session: app.session, patch: { mode: 'plan' } });
  await app.turn('Make a plan.');
  const chat = await startChat({ root: app.root, args: ['--continue'], env: { TENON_HOME: app.env.TENON_HOME } });
  await chat.idle('› Make a plan.\n\nThe plan is simple.\n\n/build carries out the plan.');
  chat.enter('/shell');
  await chat.sees(/come back\.\s+.*[$#]$/);
  chat.enter('seq 50; echo in-$(basename "$PWD")');
  await chat.sees('in-project');
  expect(chat.screen()).not.toContain('The plan');
  chat.enter('exit');
  await chat.idle('The plan is simple.');
  chat.enter('/build');
  await chat.idle('Done.');
  expect(said(chat.model)).toEqual(['Make a plan.', 'Carry out the plan.']);
  await chat.sees('build · manual');
});

test('through a pipe each line is a message or an answer, and the end of input denies and skips', async () => {
  const model = await startModelServer(['Hello.', run('touch one'), ask('Which?', 'A'), run('touch two')]);
  onTestFinished(model.close);
  const cwd = makeProject();
  const { code, stdout } = await runCli(['chat'], { cwd, env: testEnv(model.env), input: 'Hi.\r\n\r\nGo.\r\ny\r\n' });
  expect([code, ...['one', 'two'].map((name) => existsSync(join(cwd, name)))]).toEqual([0, true, false]);
  expect(model.results().slice(1)).toEqual([expect.stringContaining('skipped'), expect.stringContaining('denied')]);
  expect(stdout).toMatch(/Hello\..*Approve\? Run touch one.*Done\./s);
  expect(stdout).not.toContain('\u001b');
});

describe.runIf(hasSshd())('over SSH', () => {
  test('asks about the host key and the passphrase, at the start and after the link drops', async () => {
    const sshd = await startSshd({ known: false, passphrase: 'open sesame' });
    onTestFinished(sshd.close);
    const remote = makeProject();
    const args = [...auto, '--workspace', sshd.address(remote)];
    const chat = await startChat({
      args,
      env: sshd.env,
      script: [call('write_file', { path: 'a.txt', content: 'a' })],
    });
    await chat.sees('Trust this host?');
    chat.enter('yes');
    await chat.sees('Enter passphrase');
    chat.enter('open sesame');
    await chat.idle('Tenon · ssh://box/');
    await chat.sees(/sandbox/);

    writeFileSync(sshd.knownHosts, '');
    execFileSync('ssh-keygen', ['-q', '-p', '-P', 'open sesame', '-N', 'shut sesame', '-f', join(sshd.folder, 'key')]);
    sshd.relay.drop();
    await chat.sees(/fingerprint.*1\. Yes/s);
    chat.enter('y');
    await chat.sees('It is not shown');
    chat.press('shut sesame');
    await chat.sees('› •••••••••••');
    chat.enter('');
    await chat.idle();
    chat.enter('Go.');
    await chat.idle('Changed 1 file');
    expect(readFileSync(join(remote, 'a.txt'), 'utf8')).toBe('a');
    expect(chat.raw()).not.toContain('sesame');
  });
});
