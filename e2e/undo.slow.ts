import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEditing } from './support/files.ts';

test('beside a 20 GiB file and 50,000 others, an edit is undone and the store stays small', async () => {
  const empty = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`many/${index}`, '']));
  const tenon = await startEditing({ ...empty, 'data.bin': '', a: '1\n' });
  truncateSync(join(tenon.root, 'data.bin'), 20 * 2 ** 30);
  await tenon.edit('a', '1', '2');
  await tenon.work('echo 3 >> a; echo x >> data.bin');

  expect(await tenon.undo()).toMatchObject({ files: ['a'], uncovered: ['data.bin (too large to keep)'] });
  await tenon.undo();
  expect(tenon.read('a')).toBe('1\n');
  await tenon.close();
  expect(statSync(join(tenon.env.TENON_HOME, 'checkpoints.db')).size).toBeLessThan(2 ** 25);
}, 300_000);
