import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startEditing } from '../../../../e2e/support/files.ts';
import { makeProject } from '../../../../e2e/support/project.ts';

const numbers = (length: number) => Array.from({ length }, (_, index) => `line ${index + 1}\n`).join('');

async function reader(files) {
  const tenon = await startEditing(files);
  return Object.assign((path: string, more = {}) => tenon.text('read_file', { path, ...more }), { root: tenon.root });
}

describe('read_file', () => {
  test('gives 400 numbered lines and a fingerprint, and says how to go on', async () => {
    const read = await reader({ f: numbers(1000) });
    expect(await read('f')).toMatch(
      /^f \(sha256 [0-9a-f]{16}\)\n1\|line 1\n.*\n400\|line 400\n\(Lines 1-400 of 1000\. Continue with offset=401\.\)$/s,
    );
    expect(await read('f', { offset: 999 })).toMatch(/\)\n999\|line 999\n1000\|line 1000$/);
    expect(await read('f', { offset: 1001 })).toBe('Error: f has only 1,000 lines; offset 1001 is past its end.');
  });

  test('takes every argument filled in', async () => {
    const read = await reader({ f: numbers(3) });
    expect(await read('f', { offset: 1, limit: 400, byte_offset: 0, byte_limit: 0 })).toBe(await read('f'));
    expect(await read('f', { offset: 0, limit: 0, byte_offset: 0, byte_limit: 0 })).toBe(await read('f'));
    expect(await read('f', { offset: 2, limit: 1, byte_offset: 3, byte_limit: 4 })).toContain('\n2|line 2\n(');
    expect(await read('f', { offset: 1, limit: 400, byte_offset: 7, byte_limit: 6 })).toContain(
      '\nline 2\n(Bytes 7-13',
    );
  });

  test('reads bytes in whole characters, and points there from a very long line', async () => {
    const read = await reader({ f: 'aé中b', long: `top\n${'é'.repeat(2000)}REST` });
    expect(await read('f', { byte_offset: 2, byte_limit: 2 })).toContain(
      '\n中\n(Bytes 3-6 of 7. Continue with byte_offset=6.)',
    );
    expect(await read('long')).toContain('(Line 2 goes on at byte_offset=4004.)');
    expect(await read('long', { byte_offset: 4004 })).toContain('\nREST\n');
  });

  test('reads the end of a file that is too large to edit', async () => {
    const read = await reader({ f: `${'x'.repeat(99)}\n`.repeat(350_000) });
    appendFileSync(join(read.root, 'f'), 'the end\n');
    expect(await read('f', { offset: 350_001 })).toBe('f (35,000,008 bytes)\n350001|the end');
  });

  test('names what it cannot show', async () => {
    const read = await reader({ 'a.png': Buffer.from([0x89, 0, 1]), empty: '', 'dir/x': '' });
    execFileSync('mkfifo', [join(read.root, 'pipe')]);
    symlinkSync('loop', join(read.root, 'loop'));
    expect(await read('a.png')).toBe('a.png is a binary file of 3 bytes.');
    expect(await read('empty')).toContain('(Empty file.)');
    expect(await read('dir')).toMatch(/^Error: dir is a folder/);
    expect(await read('pipe')).toMatch(/^Error: pipe is not a regular file/);
    expect(await read('loop')).toMatch(/^Error:.*loop/);
    expect(await read('nope')).toMatch(/^Error: nope does not exist/);
  });
});

describe('list_files', () => {
  test('filters, sorts, and goes three levels deep but not into packages', async () => {
    const tenon = await startEditing({
      'b.ts': '',
      'a.md': '',
      's/t/u.ts': '',
      's/t/v/w.ts': '',
      'node_modules/p/i.ts': '',
    });
    const list = async (args = {}) => (await tenon.text('list_files', args)).split('\n');
    utimesSync(join(tenon.root, 'b.ts'), 4e9, 4e9);
    expect(await list()).toEqual(['a.md', 'b.ts', 'node_modules/', 's/']);
    expect(await list({ path: '', pattern: '', recursive: false })).toEqual(await list());
    expect(await list({ recursive: true, pattern: '*.ts' })).toEqual([
      'b.ts',
      's/t/u.ts',
      expect.stringContaining('Only 3 levels deep'),
    ]);
    expect(await list({ pattern: 'u.*' })).toEqual([
      'Nothing in . matches u.*.',
      expect.stringContaining('Only 1 level'),
    ]);
    expect((await list({ path: 's', pattern: 's/t/*.ts' }))[0]).toBe('s/t/u.ts');
    expect((await list({ sort: 'time' }))[0]).toBe('b.ts  2096-10-02T07:06Z');
  });

  test("keeps a folder's entries together", async () => {
    const tenon = await startEditing({ 'a/z': '', 'a.b': '' });
    expect(await tenon.text('list_files', { recursive: true })).toBe('a/\na/z\na.b');
  });

  test('stops at 500 entries and says so', async () => {
    const tenon = await startEditing(Object.fromEntries(Array.from({ length: 510 }, (_, index) => [`f${index}`, ''])));
    const lines = (await tenon.text('list_files', {})).split('\n');
    expect([lines.length, lines.at(-1)]).toEqual([501, expect.stringContaining('10 more entries')]);
  });
});

test('no file tool leaves the project, even for a path that does not exist yet', async () => {
  const outside = makeProject({ 'other.txt': 'elsewhere' });
  const tenon = await startEditing({ 'in.txt': 'here' });
  symlinkSync(outside, join(tenon.root, 'door'));
  symlinkSync(join(outside, 'new.txt'), join(tenon.root, 'dangling'));
  const paths = [
    '../x',
    'a/../../x',
    `${tenon.root}-twin/x`,
    join(outside, 'other.txt'),
    'door/other.txt',
    'door/a/b',
    '~/x',
  ];
  for (const path of paths) {
    const args = { path, content: 'x', old_string: 'else', new_string: 'x', patch: `*** Add File: ${path}\n+x` };
    for (const tool of ['read_file', 'list_files', 'write_file', 'edit_file', 'delete_file', 'apply_patch']) {
      expect(await tenon.text(tool, args), `${tool} ${path}`).toMatch(/^Error:.*is outside the project/);
    }
  }
  expect(await tenon.text('write_file', { path: 'dangling', content: 'x' })).toContain('outside the project');
  expect(readdirSync(outside)).toEqual(['other.txt']);
  expect(await tenon.text('read_file', { path: join(tenon.root, 'in.txt') })).toMatch(/^in\.txt .*here/s);
});
