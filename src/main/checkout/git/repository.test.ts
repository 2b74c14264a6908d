import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { git, makeProject } from '../../../../e2e/support/project.ts';
import { findRepository } from './repository.ts';

test('a .git above the project counts only if it is a repository, in a folder that is not shared', async () => {
  const top = makeProject({ 'web/a': '' });
  const { host, root } = await openTestCheckout({}, { location: join(top, 'web') });
  mkdirSync(join(top, '.git'));
  expect(await findRepository(host, root)).toBeUndefined();
  git(top, 'init');
  expect(await findRepository(host, root)).toMatchObject({ top });
  chmodSync(top, 0o1777);
  expect(await findRepository(host, root)).toBeUndefined();
});
