import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { makeProject, writeFiles } from '../../../../e2e/support/project.ts';

async function start(options = {}) {
  const tenon = await startCalls({ settings: { approval: 'auto' }, ...options });
  const rules = (all) => writeFiles(tenon.env.TENON_HOME, { 'permissions.json': JSON.stringify(all) });
  return { ...tenon, rules, home: tenon.env.HOME, text: async (name, args) => (await tenon.tool(name, args)).text };
}

describe('reading outside the project', () => {
  test("a dependency's source is read, listed and searched with no card, and never written", async () => {
    const { home, text } = await start({ settings: { approval: 'manual', mode: 'plan' } });
    const files = ['.cargo/registry/src/a-1.0/lib.rs', '.venvs/x/lib/python3.12/site-packages/a/b.py'];
    for (const name of files) {
      writeFiles(home, { [name]: 'one\nneedle\n' });
      const [path, folder] = [join(home, name), join(home, name, '..')];
      expect(await text('read_file', { path, offset: 2 })).toMatch(new RegExp(`^${path} .*\n2\\|needle`));
      expect(await text('read_file', { path: `~/${name}` })).toContain('needle');
      expect(await text('grep', { pattern: 'needle', path: folder })).toBe(`${path}:2:needle`);
      expect(await text('glob', { pattern: '*', path: folder })).toBe(path);
      expect(await text('list_files', { path: folder })).toBe(path);
      expect(await text('write_file', { path, content: '' })).toMatch(/^Error: .*outside the project/);
    }
  });

  test.runIf(needs('bwrap'))(
    "the sandbox's /tmp is read with no card, but a link there is judged by its target",
    async () => {
      const { text, home } = await start();
      writeFiles(home, { 'diary.txt': 'private' });
      await text('run_command', { command: `echo made > /tmp/a.log; ln -s ${home}/diary.txt /tmp/link` });
      expect(await text('read_file', { path: '/tmp/a.log' })).toMatch(/^\/tmp\/a\.log .*\n1\|made/);
      expect(await text('grep', { pattern: 'made|private', path: '/tmp' })).toBe('/tmp/a.log:1:made');
      expect(await text('read_file', { path: '/tmp/link' })).toMatch(/^Error: Denied: .*diary\.txt is outside/);
    },
  );

  test('any other path asks, also in auto mode, unless an outside rule decides', async () => {
    const other = makeProject({ 'notes/a.md': 'other', '.env': 'A=1' });
    const tenon = await start();
    const { text, rules, home } = tenon;
    const path = join(other, 'notes/a.md');
    symlinkSync(path, join(tenon.root, 'link.md'));
    rules({ read_file: 'allow', files: 'allow' });
    for (const [name, args] of [
      ['read_file', { path }],
      ['read_file', { path: 'link.md' }],
      ['list_files', { path: other }],
      ['grep', { pattern: 'other', path: other }],
      ['glob', { pattern: '*', path: other }],
    ]) {
      expect(await text(name, args)).toMatch(/^Error: Denied: .*is outside the project.*add \{"outside":/);
    }
    expect((await tenon.call('read_file', { path })).text).toContain('1|other');
    expect(tenon.cards).toMatchObject([{ grant: { key: 'outside', patterns: [path] } }]);

    writeFiles(home, { 'docs/a.md': 'mine', 'docs/private/b.md': 'mine' });
    rules({ outside: { [`${other}/**`]: 'allow', '~/docs': 'allow', '~/docs/private': 'deny' } });
    expect(await text('read_file', { path })).toContain('1|other');
    expect(await text('read_file', { path: '~/docs/a.md' })).toContain('1|mine');
    expect(await text('read_file', { path: '~/docs/private/b.md' })).toContain('denies it');
    expect(await text('grep', { pattern: 'mine', path: '~/docs' })).toMatch(
      /^\S+docs\/a\.md:1:mine\n\[Left out 1 result/,
    );
    expect(await text('read_file', { path: join(other, '.env') })).toContain('may hold secrets');
  });

  test('what the sandbox hides is refused whatever the rules say, also through a link or a search above it', async () => {
    const { text, rules, home, root, env } = await start();
    writeFiles(home, {
      '.ssh/config': 'hidden',
      '.aws/node_modules/a.js': 'hidden',
      'dotfiles/gh/hosts.yml': 'hidden',
    });
    symlinkSync(join(home, 'dotfiles/gh'), join(home, '.kube'));
    symlinkSync(join(home, '.ssh'), join(root, 'keys'));
    rules({ outside: 'allow' });
    const paths = [
      '~/.ssh/config',
      '~/.ssh/none',
      'keys/config',
      '~/.aws/node_modules/a.js',
      '~/dotfiles/gh/hosts.yml',
    ];
    for (const path of [...paths, join(env.TENON_HOME, 'permissions.json'), '/proc/self/status']) {
      expect(await text('read_file', { path }), path).toMatch(/^Error: .*is never read/);
    }
    expect(await text('grep', { pattern: 'hidden', path: '~' })).toMatch(/^Error: .*Give a folder inside it/);
    expect(await text('list_files', { path: '~', recursive: true })).toMatch(/^Error: .*Give a folder inside it/);
    expect(await text('list_files', { path: '~' })).toContain('dotfiles/');
  });
});
