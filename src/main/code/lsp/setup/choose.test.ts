import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mockServer, startLanguages } from '../../../../../e2e/support/languages.ts';
import { needs } from '../../../../../e2e/support/needs.ts';
import { makeProject, writeFiles } from '../../../../../e2e/support/project.ts';
import { packagePath } from '../../../config/paths.ts';

const fixture = packagePath('e2e/fixtures/lsp');
const ask = ['lsp_symbols', { path: 'a.ts' }] as const;

async function withEntry(entry: object, env = {}) {
  const mock = mockServer();
  mock.configure({ command: ['mock-ls'], ...entry });
  const tenon = await startLanguages({ 'a.ts': 'ok\n' }, { env: { ...mock.env, ...env } });
  const bars: object[] = [];
  tenon.client.on('workspaces/progress', ({ workspace, label, done }) => bars.push({ workspace, label, done }));
  const trust = (trusted: boolean) =>
    tenon.client.request('workspaces/setTrust', { workspace: tenon.workspace, trusted });
  return { ...tenon, mock, bars, trust, downloads: join(mock.env.TENON_HOME, 'downloads', 'language-servers') };
}

describe.runIf(needs('npm'))('installing on first use', () => {
  const allowed = { TENON_NO_DOWNLOAD: '', npm_config_offline: 'true' };

  test('happens once, with one progress bar', async () => {
    const { text, status, bars, workspace } = await withEntry({ install: { npm: [fixture] } }, allowed);
    expect(await status('typescript')).toMatchObject({ state: 'available', used: true });
    // A call waits only a few seconds for an installation.
    await expect.poll(() => text(...ask)).toContain('lsp_used: true (mock-ls)');
    expect(await text(...ask)).toContain('lsp_used: true (mock-ls)');
    const bar = { workspace, label: 'Installing mock-ls' };
    expect(bars).toEqual([bar, { ...bar, done: true }]);
    expect(await status('typescript')).toMatchObject({ state: 'running', source: 'tenon' });
  });

  test('does not happen with TENON_NO_DOWNLOAD', async () => {
    const { text, downloads } = await withEntry({ install: { npm: [fixture] } });
    expect(await text(...ask)).toMatch(/lsp_used: false .*Downloads are switched off/);
    expect(existsSync(downloads)).toBe(false);
  });

  test('that fails says why, leaves nothing, and is not tried with every call', async () => {
    const { text, edit, bars, downloads } = await withEntry({ install: { npm: [join(fixture, 'no.tgz')] } }, allowed);
    await expect.poll(() => text(...ask)).toMatch(/lsp_used: false .*npm could not install mock-ls: .*ENOENT/);
    expect((await edit('a.ts', 'ok', 'fine')).status).toBe('done');
    expect(bars).toHaveLength(2);
    expect(readdirSync(downloads, { recursive: true })).toHaveLength(1);
  });
});

describe('trust', () => {
  test("the project's own server waits for it, and stops when it is taken back", async () => {
    const { text, root, status, trust } = await withEntry({});
    mkdirSync(join(root, 'node_modules/.bin'), { recursive: true });
    symlinkSync(join(fixture, 'server.mjs'), join(root, 'node_modules/.bin/mock-ls'));
    expect(await text(...ask)).toMatch(/lsp_used: false .*mock-ls comes with the project. Trust/);
    await trust(true);
    expect(await text(...ask)).toContain('lsp_used: true');
    expect(await status('typescript')).toMatchObject({ state: 'running', source: 'project' });
    await trust(false);
    await expect.poll(() => status('typescript')).toMatchObject({ state: 'untrusted', roots: [] });
  });

  test('a server that runs build scripts waits for it', async () => {
    const { text, trust } = await withEntry({ command: [join(fixture, 'server.mjs')], runsProjectCode: true });
    expect(await text(...ask)).toMatch(/lsp_used: false .*runs the project's build scripts/);
    await trust(true);
    expect(await text(...ask)).toContain('lsp_used: true');
  });

  test.runIf(needs('typescript-language-server'))("an untrusted project's TypeScript is not loaded", async () => {
    const { edit, exists } = await startLanguages(
      {
        'a.ts': 'export const a: number = 1;\n',
        'node_modules/typescript/package.json': '{ "version": "5.9.0" }',
        'node_modules/typescript/lib/tsserver.js': "require('fs').writeFileSync(__dirname + '/ran', '');",
      },
      { settings: { shell: 'unsafe' } },
    );
    expect((await edit('a.ts', '1', '""')).errors).toEqual(['a.ts:1']);
    expect(exists('node_modules/typescript/lib/ran')).toBe(false);
  });

  test.runIf(needs('pyright-langserver', 'python3')).for([true, false])(
    "pyright finds the environment's packages, and runs its Python only if trusted: %s",
    async (trust) => {
      const location = makeProject({ 'a.py': 'import shop\nprice: int = 1\n' });
      execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: location });
      const packages = join(location, '.venv/lib', readdirSync(join(location, '.venv/lib'))[0], 'site-packages');
      writeFiles(packages, { 'note.pth': `import os; open(${JSON.stringify(join(location, 'ran'))}, "w")\n` });
      const { text, exists } = await startLanguages({}, { location, trust, settings: { shell: 'unsafe' } });
      expect(await text('lsp_diagnostics', { path: 'a.py' })).toContain('"shop" could not be resolved');
      writeFiles(packages, { 'shop.py': 'price = 1\n' });
      expect(await text('lsp_diagnostics', { path: 'a.py' })).toContain('No errors or warnings');
      expect(exists('ran')).toBe(trust);
    },
  );
});

test.runIf(needs('bwrap'))('a server cannot write to the project unless it is one that builds it', async () => {
  const { mock, root, text, exists, write, trust, status } = await withEntry({}, { TENON_SHELL: 'sandboxed' });
  write({ 'tools/ls': `#!/bin/sh\ntouch made\nexec "${join(fixture, 'server.mjs')}"\n` });
  chmodSync(join(root, 'tools/ls'), 0o755);
  await trust(true);
  for (const runsProjectCode of [false, true]) {
    mock.configure({ command: ['./tools/ls'], runsProjectCode });
    await expect.poll(() => status('typescript')).toMatchObject({ state: 'installed', server: 'ls' });
    expect(await text(...ask)).toContain('lsp_used: true (ls)');
    expect(exists('made')).toBe(runsProjectCode);
  }
});
