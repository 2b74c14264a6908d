import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTestCheckout } from '../../../e2e/support/checkout.ts';
import { testEnv, writeFiles } from '../../../e2e/support/project.ts';
import { tenonHome } from './paths.ts';

async function configWith({ user = '{}', project = '{}', env = {}, ...options }) {
  const { TENON_HOME } = testEnv();
  writeFiles(TENON_HOME, { 'config.json': user });
  const checkout = await openTestCheckout(
    { '.tenon/config.json': project },
    { env: { TENON_HOME, ...env }, ...options },
  );
  return { config: checkout.config, root: checkout.root };
}

test("flags beat the environment, which beats the project, which beats the user's file", async () => {
  const { config } = await configWith({
    user: '{"model": "user", "mode": "plan", "maxSteps": 1, "theme": "dark"}',
    project: '{"model": "project", "mode": "assess", "maxSteps": 2, "approval": "auto"}',
    env: { TENON_MODEL: 'environment', TENON_APPROVAL_MODE: ' Prompt ' },
    settings: { model: 'flag' },
    trust: true,
  });
  expect(config.view()).toMatchObject({
    settings: { model: 'flag', approval: 'manual', mode: 'assess', maxSteps: 2, theme: 'dark' },
    origins: { model: 'launch', approval: 'launch', mode: 'project', theme: 'user' },
    problems: [],
  });
});

test('a file with a BOM, CRLF, comments and trailing commas reads like a clean one, and an update keeps them', async () => {
  const { config } = await configWith({ user: '\uFEFF{\r\n  // calm\r\n  "theme": " Dark ",\r\n}\r\n' });
  expect(config.view()).toMatchObject({ settings: { theme: 'dark' }, problems: [] });
  await config.update('user', { maxSteps: 7 });
  expect(readFileSync(join(config.home, 'config.json'), 'utf8')).toMatch(/\/\/ calm.*"maxSteps": 7/s);
});

test('a file that is nested without end is refused by name', async () => {
  const { config } = await configWith({ user: `{"gate":\n${'['.repeat(50_000)}` });
  expect(config.view().problems).toEqual([expect.stringMatching(/config\.json, line 2: nested more than 64 deep/)]);
});

test('a tilde in TENON_HOME is the home folder', () => {
  expect(tenonHome({ TENON_HOME: ' ~/data ' })).toBe(join(homedir(), 'data'));
});

test('files in UTF-16 read like clean ones', async () => {
  const wide = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const { config } = await configWith({ user: wide('{"model": "café"}'), project: wide('{"maxSteps": 2}') });
  expect(config.view()).toMatchObject({ settings: { model: 'café', maxSteps: 2 }, problems: [] });
});

test.for(['', '0', 'false', ' NO '])('the switch value %j is off', async (value) => {
  expect((await configWith({ env: { TENON_NO_CLARIFY: value } })).config.settings.clarify).toBe(true);
});

test('an untrusted project can only tighten, and a change asks for trust again', async () => {
  const project = { approval: 'auto', baseUrl: 'http://127.0.0.1:1', shell: 'unsafe', maxSteps: 5, disable: ['web'] };
  const { config, root } = await configWith({ project: JSON.stringify(project) });
  expect(config.settings).toMatchObject({ approval: 'manual', maxSteps: 5, disable: ['web'] });
  expect([config.settings.baseUrl, config.settings.shell]).not.toContain(project.shell);
  expect(config.settings.baseUrl).toBeUndefined();
  expect(config.view().problems).toEqual([expect.stringContaining('approval, baseUrl, shell will apply once')]);

  await config.setTrusted(true);
  expect(config.settings).toMatchObject(project);
  await config.update('project', { maxSteps: 6 });
  expect(config.trust.state).toBe('trusted');
  writeFiles(root, { '.mcp.json': '{}' });
  await expect.poll(() => config.trust.state).toBe('changed');
  expect(config.settings.approval).toBe('manual');
});

test('a change on disk is picked up; a broken file is named by its line and means manual', async () => {
  const { config } = await configWith({});
  writeFiles(config.home, { 'config.json': '{"approval": "auto"}' });
  await expect.poll(() => config.settings.approval).toBe('auto');
  writeFiles(config.home, { 'config.json': '{"approval": "auto",\n oops' });
  await expect.poll(() => config.view().problems).toEqual([expect.stringContaining('config.json, line 2')]);
  expect(config.settings.approval).toBe('manual');
  await expect(config.update('user', { maxSteps: 3 })).rejects.toThrow('line 2');
});

test('a bad value is named and left out, and the rest applies', async () => {
  const { config } = await configWith({ user: '{"maxSteps": "many", "colour": "red", "theme": "dark"}' });
  expect(config.settings.maxSteps).toBeUndefined();
  expect(config.settings.theme).toBe('dark');
  expect(config.view().problems.join()).toMatch(/maxSteps.*no setting "colour"/);
  await expect(config.update('user', { theme: 'pink' })).rejects.toThrow('choose from system, light, dark');
});

test.for([{ mode: 'plann' }, { shell: 'sandbox' }, { maxCost: '$5' }, { disable: 5 }])(
  'the wrong restriction %j means manual approval',
  async (restriction) => {
    const { config } = await configWith({ user: JSON.stringify({ approval: 'auto', ...restriction }) });
    expect(config.settings.approval).toBe('manual');
  },
);

test('a misspelled group does not switch the others back on, and a wrong theme restricts nothing', async () => {
  const misspelled = await configWith({ user: '{"disable": ["webb", "shell", "gitt"]}' });
  expect(misspelled.config.view()).toMatchObject({ settings: { disable: ['shell'] }, invalid: true });
  expect((await configWith({ user: '{"approval": "auto", "theme": "pink"}' })).config.settings.approval).toBe('auto');
});

test('a value of the wrong type is read as it was meant', async () => {
  const user = {
    maxSteps: ' 12',
    maxCost: '.5',
    debug: 'Yes',
    disable: 'web, git',
    gate: { enabled: 'false', test: { timeout: '9' } },
    mcpServers: { db: { command: 'db', args: [1], env: { PORT: 80 } } },
  };
  const { config } = await configWith({ user: JSON.stringify(user) });
  expect(config.view()).toMatchObject({
    settings: {
      maxSteps: 12,
      maxCost: 0.5,
      debug: true,
      disable: ['web', 'git'],
      gate: { enabled: false, test: { timeout: 9 } },
      mcpServers: { db: { args: ['1'], env: { PORT: '80' } } },
    },
    problems: [],
    invalid: false,
  });
});

test('a mistake is put in plain words: by its key for a file, and by its label for a form', async () => {
  const { config } = await configWith({
    project: '{"maxSteps": "many", "theme": "dark", "theme": "light"}',
    trust: true,
  });
  expect(config.view().problems).toEqual([
    '.tenon/config.json: "theme" is written twice, and only the last one counts',
    '.tenon/config.json: maxSteps must be a number, not "many"',
  ]);
  await expect(config.update('user', { contextWindow: 0 })).rejects.toThrow(/^Context size must be more than 0\.$/);
  await expect(config.update('project', { theme: 'system' })).rejects.toThrow('has "theme" twice');
});

test('trust names the files that changed, and holds as 0.1.0 stored it', async () => {
  const { config, root } = await configWith({});
  await config.setTrusted(true);
  const [id] = Object.keys(JSON.parse(config.userFiles.get('trust.json')));
  writeFiles(root, { '.mcp.json': '{}' });
  await config.refresh();
  expect(config.trust).toMatchObject({ state: 'changed', changed: ['.mcp.json'] });

  const files = [
    ['.mcp.json', '{}'],
    ['.tenon/config.json', '{}'],
  ];
  const fingerprint = createHash('sha256').update(JSON.stringify(files)).digest('hex');
  writeFiles(config.home, { 'trust.json': JSON.stringify({ [id]: fingerprint }) });
  await config.refresh();
  expect(config.trust.state).toBe('trusted');
});
