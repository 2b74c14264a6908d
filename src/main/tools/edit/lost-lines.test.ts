import { describe, expect, test } from 'vitest';
import { call } from '../../../../e2e/support/model-server.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';

const lines = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index}\n`).join('');
const edit = (from, to, path = 'f.txt') => ({ path, old_string: from, new_string: to });
const patch = (body) => ({ patch: `*** Begin Patch\n${body}\n*** End Patch` });

async function start(files, options = {}) {
  const tenon = await startTenon({ files, ...options });
  return { ...tenon, text: async (name, args) => (await tenon.tool(name, args)).text };
}

describe('overwriting a file that was read in part', () => {
  const files = { 'f.txt': lines(1, 1000) };

  test('is refused, naming the unread lines, until they have been read', async () => {
    const tenon = await start(files);
    const write = { path: 'f.txt', content: lines(1, 400) };
    await tenon.tool('read_file', { path: 'f.txt' });
    expect(await tenon.text('write_file', write)).toMatch(/^Error: .*lines 401-1000 of f\.txt/);
    expect(await tenon.text('apply_patch', patch('*** Add File: f.txt\n+line 1'))).toMatch(/^Error: .*401-1000/);
    const again = patch('*** Delete File: f.txt\n*** Add File: f.txt\n+line 1');
    expect(await tenon.text('apply_patch', again)).toMatch(/^Error: .*401-1000/);
    await tenon.tool('read_file', { path: 'f.txt', offset: 801 });
    expect(await tenon.text('write_file', write)).toMatch(/lines 401-800 of/);
    expect(tenon.read('f.txt')).toBe(files['f.txt']);
    await tenon.tool('read_file', { path: 'f.txt', offset: 401 });
    expect(await tenon.text('write_file', write)).toMatch(/^Overwrote/);
  });

  test('is still refused after an edit, a move and a restart', async () => {
    const first = await start(files);
    await first.tool('read_file', { path: 'f.txt' });
    await first.tool('edit_file', edit('line 7\n', 'seven\nand more\n'));
    await first.tool('apply_patch', patch('*** Update File: f.txt\n*** Move to: g.txt'));
    await first.close();
    const second = await start(undefined, { location: first.root, env: first.env, session: first.session });
    expect(await second.text('write_file', { path: 'g.txt', content: 'x\n' })).toMatch(/lines 402-1001 of g\.txt/);
  });

  test.for([
    ['a byte range', lines(1, 9), { byte_limit: 14 }, /lines 3-9 of/],
    ['a line that was cut', `a\n${'x'.repeat(5000)}\n`, {}, /lines 2 of/],
  ])('is refused after %s', async ([, content, range, message]) => {
    const tenon = await start({ 'f.txt': content });
    await tenon.tool('read_file', { path: 'f.txt', ...range });
    expect(await tenon.text('write_file', { path: 'f.txt', content: 'a\n' })).toMatch(message);
  });

  test('is refused after a mention, and after the text has been dropped to make room', async () => {
    const script = [call('write_file', { path: 'f.txt', content: 'x' }), 'Done.', call('read_file', { path: 'g.txt' })];
    const tenon = await start({ ...files, 'g.txt': lines(1, 9) }, { script });
    await tenon.turn('See @f.txt');
    expect(tenon.model.results()[0]).toMatch(/401-1000/);
    await tenon.turn();
    await tenon.client.request('commands/run', { session: tenon.session, name: 'compact', argument: '' });
    expect(await tenon.text('write_file', { path: 'g.txt', content: 'x' })).toMatch(/lines 1-9 of g\.txt/);
    expect(await tenon.text('edit_file', edit('line 2', 'two', 'g.txt'))).toMatch(/^Edited/);
  });
});

describe('a comment in the place of code', () => {
  const definition = (index) => `def f${index}():\n    return ${index}\n\n`;
  const source = Array.from({ length: 30 }, (_, index) => definition(index)).join('');

  async function opened(content = source) {
    const tenon = await start({ 'f.txt': content });
    await tenon.tool('read_file', { path: 'f.txt' });
    return tenon;
  }

  test('is refused and quoted, whichever tool writes it', async () => {
    const tenon = await opened();
    for (const comment of [
      '# ... rest of the file unchanged ...',
      '// ... existing code ...',
      '/* Rest of the code */',
      '<!-- other functions remain the same -->',
      '    # ...',
      '# (remaining methods omitted for brevity)',
    ]) {
      const refusal = `the comment "${comment.trim()}"`;
      expect(await tenon.text('write_file', { path: 'f.txt', content: `${definition(0)}${comment}\n` })).toContain(
        refusal,
      );
      expect(await tenon.text('edit_file', edit(definition(1) + definition(2), `${comment}\n`))).toContain(refusal);
      const hunk = `*** Update File: f.txt\n-def f3():\n-    return 3\n+${comment}`;
      expect(await tenon.text('apply_patch', patch(hunk))).toContain(refusal);
    }
    expect(tenon.read('f.txt')).toBe(source);
  });

  test.for([
    '# f1 through f29 unchanged',
    '# Keep the other functions as they are',
    '# (29 more functions)',
    '# ... 其余代码保持不变 ...',
    'pass  # ... rest of the file unchanged ...',
    '[rest of file unchanged]',
    '...',
    `# ... existing code ...\n${Array.from({ length: 40 }, (_, index) => definition(index + 100)).join('')}`,
  ])('is refused in another wording or before new code (%#)', async (comment) => {
    const tenon = await opened();
    expect(await tenon.text('write_file', { path: 'f.txt', content: `${definition(0)}${comment}\n` })).toContain(
      'the comment',
    );
  });

  test.for([
    ['says what stays unchanged', definition(1), '# Negative values become 0; positive ones are unchanged\nf1 = abs\n'],
    ['speaks of the rest', definition(1), '// Rest of the lines are data rows\n'],
    ['names a spread', definition(1), '// Copy with ...spread so other keys survive\n'],
    ['removes nothing', 'def f1():', '# ... the rest is unchanged ...\ndef f1():'],
    ['is an ordinary comment', definition(1), '# The existing cache makes f1 needless.\n'],
    ['is a stub in Python', '    return 1\n', '    ...\n'],
    ['is a spread in JavaScript', '    return 1\n', '    ...rest,\n'],
  ])('is written if it %s', async ([, from, to]) => {
    expect(await (await opened()).text('edit_file', edit(from, to))).toMatch(/^Edited/);
  });

  test('is written if the file had it already', async () => {
    const tenon = await opened(`# ... existing code ...\n${source}`);
    expect(await tenon.text('write_file', { path: 'f.txt', content: '# ... existing code ...\n' })).toMatch(
      /^Overwrote/,
    );
  });
});

describe('an edit of a file that was not read', () => {
  const files = { 'f.txt': 'alpha = 1\nbeta = 2\n' };

  test.for([
    ['grep', { pattern: 'beta' }],
    ['run_command', { command: 'tail -n 1 f.txt' }],
  ])('is applied to a line that %s has shown, and to no other', async ([tool, args]) => {
    const tenon = await start(files);
    await tenon.tool(tool, args);
    expect(await tenon.text('edit_file', edit('alpha = 1', 'alpha = 3'))).toContain('has not been read');
    expect(await tenon.text('edit_file', edit('beta = 2', 'beta = 4'))).toMatch(/^Edited/);
    expect(await tenon.text('edit_file', edit('beta = 4', 'beta = 6'))).toMatch(/^Edited/);
    expect(await tenon.text('write_file', { path: 'f.txt', content: 'beta = 5\n' })).toMatch(/^Error: .*lines 1 of/);
    expect(tenon.read('f.txt')).toBe('alpha = 1\nbeta = 6\n');
  });

  test('is applied by a patch too', async () => {
    const tenon = await start(files);
    await tenon.tool('grep', { pattern: 'beta' });
    expect(await tenon.text('apply_patch', patch('*** Update File: f.txt\n-beta = 2\n+beta = 4'))).toBe(
      'Updated f.txt.',
    );
  });
});

test('line numbers that were copied from a read are not written', async () => {
  const tenon = await start({ 'f.txt': lines(1, 3) });
  await tenon.tool('read_file', { path: 'f.txt' });
  await tenon.tool('edit_file', edit('1|line 1\n2|line 2', '1|line 1\n2|two'));
  expect(tenon.read('f.txt')).toBe('line 1\ntwo\nline 3\n');
});
