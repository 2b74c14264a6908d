import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standIn } from '../../../e2e/support/git.ts';
import { linkTypeScript } from '../../../e2e/support/languages.ts';
import { makeProject, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';

async function open(files, options = {}) {
  const tenon = await startTenon({ location: makeProject(files, { name: 'my café', commit: true }), ...options });
  const { client, workspace } = tenon;
  return { ...tenon, ask: (verb, params) => client.request(`files/${verb}`, { workspace, ...params }) };
}

test.each(['local', 'ssh'])(
  'lists, finds and reads the files of a project, and saves none outside it (%s)',
  async (host) => {
    const files = { 'a10.txt': '', 'a2.txt': '', 'cart/index.ts': '', 'src/cart.ts': 'x\r\n', 'src/index.ts': '' };
    const { ask, root, env } = await open(
      { ...files, '.env': 'A=1', '.gitignore': 'out\n', 'out/built.js': '' },
      { host },
    );
    writeFiles(root, { 'p.png': Buffer.from([137, 0]), blob: Buffer.from([0]), long: 'x'.repeat(2 ** 20 + 1) });
    symlinkSync('src', join(root, 'linked'));
    symlinkSync(join(makeProject({ secret: 'x' }), 'secret'), join(root, 'way-out'));

    const { entries } = await ask('list', { path: '.' });
    expect(entries.map(({ name }) => name).join(' ')).toBe(
      'cart linked out src .env .gitignore a2.txt a10.txt blob long p.png way-out',
    );
    expect(await ask('find', { query: 'cart' })).toEqual(['src/cart.ts', 'cart/index.ts']);
    for (const query of ['SRC cart', 'srcrt']) expect(await ask('find', { query })).toEqual(['src/cart.ts']);
    expect(await ask('find', { query: ' .env ' })).toEqual(['.env']);
    expect(await ask('find', { query: 'out/built.js' })).toEqual(['out/built.js']);
    writeFiles(root, { 'later.ts': '' });
    await ask('index');
    expect(await ask('find', { query: 'later' })).toEqual(['later.ts']);

    for (const path of [`${root}/src/cart.ts`, './src/cart.ts', 'cart.ts', 'café/src/cart.ts', '/app/src/cart.ts'])
      expect(await ask('locate', { path })).toEqual(['src/cart.ts']);
    expect(await ask('locate', { path: 'index.ts' })).toEqual(['cart/index.ts', 'src/index.ts']);
    expect(await ask('locate', { path: '/usr/lib/later.ts' })).toEqual([]);

    expect(await ask('read', { path: 'linked/cart.ts' })).toEqual({ path: 'src/cart.ts', kind: 'text', text: 'x\n' });
    expect(await ask('read', { path: 'p.png' })).toMatchObject({ dataUrl: 'data:image/png;base64,iQA=' });
    expect((await ask('read', { path: 'blob' })).reason).toContain('binary');
    expect((await ask('read', { path: 'long' })).readOnly).toContain('larger than 1 MiB');
    expect((await ask('read', { path: 'none' })).kind).toBe('missing');
    expect(await ask('read', { path: 'way-out' })).toMatchObject({ text: 'x', readOnly: 'It is outside the project.' });
    writeFiles(env.HOME, { '.ssh/config': 'x' });
    await expect(ask('read', { path: '~/.ssh/config' })).rejects.toThrow('never read');
    for (const path of ['way-out', '../x']) {
      await expect(ask('save', { path, base: 'x', text: 'y' })).rejects.toThrow('outside the project');
    }
  },
);

test('a save keeps the bytes around the edit, merges with the disk, and overwrites only when told to', async () => {
  const { ask, root, read, exists, client, workspace } = await open({ a: '\uFEFFone\r\ntwo\r\nthree\n' });
  const save = (base, text, overwrite) => ask('save', { path: 'a', base, text, overwrite });
  expect((await save('one\ntwo\nthree\n', 'one\nnew\ntwo\nthree\n')).outcome).toBe('saved');
  expect(read('a')).toBe('\uFEFFone\r\nnew\r\ntwo\r\nthree\n');

  writeFiles(root, { a: 'one\ntwo\ntheirs\n' });
  expect(await save('one\ntwo\nthree\n', 'mine\ntwo\nthree\n')).toEqual({
    outcome: 'merged',
    text: 'mine\ntwo\ntheirs\n',
  });
  expect(await save('one\ntwo\nthree\n', 'one\ntwo\nmine\n')).toEqual({ outcome: 'conflict' });
  expect(read('a')).toBe('mine\ntwo\ntheirs\n');
  await save('', 'all mine\n', true);
  expect(read('a')).toBe('all mine\n');
  const { entries } = await client.request('history/list', { workspace });
  expect(entries[0].title).toBe('Saved a');
  await client.request('history/undo', { workspace, entry: entries[0].id });
  expect(read('a')).toBe('mine\ntwo\ntheirs\n');

  rmSync(join(root, 'a'));
  expect(await save('', 'back')).toEqual({ outcome: 'conflict' });
  expect(exists('a')).toBe(false);
});

test('errors and definitions are those of the unsaved text, and a definition may be outside the project', async () => {
  const files = { 'tsconfig.json': '{}', 'a.ts': 'export const a = 1;\n', 'b.ts': '\nexport function total() {}\n' };
  const { ask, root, read } = await open(files, {
    trust: true,
    env: { TENON_NO_DIAGNOSTICS: '' },
    settings: { shell: 'unsafe' },
  });
  linkTypeScript(root, 7);
  const edited = { path: 'a.ts', text: "import { total } from './b';\n'😀😀' + total() + missing + parseInt('1');\n" };
  expect((await ask('problems', edited)).findings).toMatchObject([{ line: 2, column: 18, severity: 'error' }]);
  expect(await ask('problems', { path: 'a.ts', text: read('a.ts') })).toEqual({ state: 'checked', findings: [] });
  expect(await ask('problems', { path: 'notes.unknown', text: 'x' })).toEqual({ state: 'none' });
  const found = await ask('definition', { ...edited, line: 2, column: 8 });
  expect(found).toMatchObject({ guessed: false, places: [{ path: 'b.ts', line: 2, column: 17 }] });
  const { places } = await ask('definition', { ...edited, line: 2, column: 29 });
  expect(await ask('read', { path: places[0].path })).toMatchObject({ readOnly: 'It is outside the project.' });
});

test('without a language server a definition is found by its name', async () => {
  const { ask } = await open({ 'b.py': 'def total():\n  pass\n', 'a.py': '' }, { settings: { disable: ['lsp'] } });
  const found = await ask('definition', { path: 'a.py', text: 'total()', line: 1, column: 2 });
  expect(found).toMatchObject({ guessed: true, places: [{ path: 'b.py', line: 1 }] });
});

test("the user's editor gets the file and the line, and a project cannot choose the program", async () => {
  const [code, other] = [standIn('code'), standIn('other')];
  const files = { '$(a) {line}.ts': '', '.tenon/config.json': JSON.stringify({ editor: other.program }) };
  const { ask, root, client } = await open(files, { env: code.env, trust: true, host: 'local' });
  const setEditor = (editor) => client.request('settings/update', { layer: 'user', patch: { editor } });
  const place = { path: '$(a) {line}.ts', line: 3, column: 2 };
  await ask('openInEditor', place);
  expect(readFileSync(code.log, 'utf8')).toBe(`--goto\n${root}/$(a) {line}.ts:3:2\n`);
  await setEditor(`${other.program} +{line} "{file}"`);
  await ask('openInEditor', place);
  expect(readFileSync(other.log, 'utf8')).toBe(`+3\n${root}/$(a) {line}.ts\n`);
  await setEditor('false');
  await expect(ask('openInEditor', place)).rejects.toThrow('false ended with code 1');
  await setEditor('no-such-editor');
  await expect(ask('openInEditor', place)).rejects.toThrow('"no-such-editor" was not found');
});
