import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { longestTickMs } from '../files.ts';
import { scan } from './scan.ts';

test('a scan that builds on the last finds just what a new one finds', async () => {
  const root = makeProject({ 'a/x': '1', 'a/deep/y': '', 'b/z': '', 'b/deep/w': '', 'c/gone': '', 'd/same': '' });
  await setTimeout(longestTickMs + 50);
  let previous = await scan(root);
  const changes = [
    () => writeFiles(root, { 'a/x': '22', 'a/deep/new': '' }),
    () => rmSync(join(root, 'c/gone')),
    () => [renameSync(join(root, 'a'), join(root, 'old')), renameSync(join(root, 'b'), join(root, 'a'))],
  ];
  for (const change of changes) {
    change();
    previous = await scan(root, { previous });
    expect(previous).toEqual(await scan(root));
  }
});
