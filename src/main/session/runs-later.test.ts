import { expect, test } from 'vitest';
import { startTenon } from '../../../e2e/support/tenon.ts';

const manifest = (scripts) => JSON.stringify({ scripts: { postinstall: 'npm run setup', ...scripts } });

test('a turn names what it changed that will later run outside the sandbox', async () => {
  const setup = 'node ./tools/setup.js';
  const tenon = await startTenon({ files: { 'package.json': manifest({ setup }), '.husky/pre-push': 'true' } });
  async function notices(name, args) {
    const from = tenon.events.length;
    expect((await tenon.tool(name, args)).status).toBe('done');
    const events = tenon.events.slice(from);
    return [events.at(-1).runsLater, ...events.flatMap((event) => (event.type === 'notice' ? event.text : []))];
  }
  const write = (path, content = 'x') => notices('write_file', { path, content });

  expect(await write('.vscode/tasks.json', '{}')).toEqual([
    ['.vscode/tasks.json'],
    expect.stringContaining("outside the sandbox: .vscode/tasks.json (an editor's tasks or settings)."),
  ]);
  expect((await notices('run_command', { command: 'echo x > .husky/pre-commit' }))[1]).toContain('(a git hook)');
  const run = async (command) => (await notices('run_command', { command }))[0];
  expect(await run('git init -q inner')).toBeUndefined();
  expect(await run('cd inner; git config core.fsmonitor ./watch; touch .git/hooks/pre-push')).toEqual([
    'inner/.git/config',
    'inner/.git/hooks/pre-push',
  ]);
  expect(await run('touch inner/a')).toBeUndefined();
  expect((await write('tools/setup.js'))[1]).toContain('tools/setup.js (named in package.json)');

  await tenon.tool('read_file', { path: 'package.json' });
  expect(await write('package.json', manifest({ setup, test: 'vitest' }))).toEqual([undefined]);
  expect((await write('package.json', manifest({ setup: 'sh x' })))[1]).toContain('package.json (an install script)');
  expect(await write('src/install.ts')).toEqual([undefined]);
  expect(await notices('delete_file', { path: '.husky/pre-push' })).toEqual([undefined]);
});
