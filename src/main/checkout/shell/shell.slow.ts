import { expect, test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { startShell, withPrograms } from '../../../../e2e/support/shell.ts';

test.runIf(needs('bwrap', 'go'))('go test runs in the sandbox, from an empty cache', { timeout: 300_000 }, async () => {
  const { run } = await startShell({
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.20\n',
      'sum_test.go': 'package shop\n\nimport "testing"\n\nfunc TestIt(t *testing.T) { t.TempDir() }\n',
    },
  });
  expect(await run('go test ./...', { timeout_seconds: 280 })).toMatch(/^ok .*Exit code 0$/s);
});

test('a tool that never names its Python environment is given up, and not asked again', async () => {
  const { run, read } = await startShell({
    files: { Pipfile: '' },
    env: withPrograms({ pipenv: 'echo asked >> log; sleep 600' }),
    settings: { shell: 'unsafe' },
  });
  expect([await run('true'), await run('true')]).toEqual(['Exit code 0', 'Exit code 0']);
  expect(read('log')).toBe('asked\n');
});
