import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { findProgram, needs } from '../../../../e2e/support/needs.ts';
import { makeProject, tempFolder, writeFiles } from '../../../../e2e/support/project.ts';
import { startShell, withPrograms } from '../../../../e2e/support/shell.ts';
import { activate } from './python.ts';
import { shellOf } from './shell.ts';

const tests = { 'test_shop.py': 'import only_here\n\ndef test_it():\n    assert only_here.answer == 42\n' };

/** Gives an environment pytest, and a module that no other Python has. */
function furnish(folder: string) {
  const ask = 'import sysconfig; print(sysconfig.get_path("purelib"))';
  const packages = execFileSync(join(folder, 'bin/python'), ['-c', ask], { encoding: 'utf8' }).trim();
  const pytest = join(realpathSync(findProgram('poetry') as string), '../../pytest');
  writeFiles(packages, { 'only_here.py': 'answer = 42\n', 'pytest.pth': `${pytest}\n` });
}

describe.runIf(needs('python3', 'poetry'))('with no activation, pytest runs', () => {
  test('in a venv that a command has just made', async () => {
    const { run, root } = await startShell({ files: tests });
    expect(await run('python3 -m venv --without-pip .venv')).toBe('Exit code 0');
    furnish(join(root, '.venv'));
    expect(await run('python -m pytest -q')).toMatch(/1 passed.*Exit code 0$/s);
  });

  test("in poetry's environment outside the project, also through poetry run", async () => {
    const location = makeProject({ ...tests, 'pyproject.toml': '[tool.poetry]\npackage-mode = false\n' });
    const { run, env } = await startShell({ location });
    const made = execFileSync('poetry', ['run', 'sh', '-c', 'echo $VIRTUAL_ENV'], {
      ...{ cwd: location, encoding: 'utf8', stdio: 'pipe' },
      env: { ...env, POETRY_VIRTUALENVS_OPTIONS_NO_PIP: 'true' },
    }).trim();
    expect(made).not.toContain(location);
    furnish(made);
    expect(await run('python -m pytest -q && poetry run python -c "import only_here"')).toMatch(/1 passed.*code 0$/s);
  });
});

describe('finding an environment', () => {
  afterEach(() => void vi.useRealTimers());

  test.each([
    ['venv/bin/python', 'venv'],
    ['.venv/Scripts/python.exe', 'venv'],
    ['.conda/bin/python', 'conda'],
    ['env/python.exe', 'conda'],
  ])('%s', async (python, kind) => {
    const meta = kind === 'conda' ? { [python.replace(/\/.*/, '/conda-meta/history')]: '' } : {};
    const checkout = await openTestCheckout({ [python]: '', ...meta });
    expect(await shellOf(checkout).python()).toMatchObject({ kind, python: join(checkout.root, python) });
  });

  test('not with TENON_NO_VENV', async () => {
    const checkout = await openTestCheckout({ 'venv/bin/python': '' }, { env: { TENON_NO_VENV: '1' } });
    expect(await shellOf(checkout).python()).toBeUndefined();
  });

  test('conda is asked for the one that environment.yml names', async () => {
    const folder = makeProject({ 'bin/python': '' }, { name: 'shop' });
    const env = withPrograms({ conda: `echo '{"envs": ["/opt/base", "${folder}"]}'` });
    const checkout = await openTestCheckout(
      { 'environment.yml': 'name: shop\r\n' },
      { env, settings: { shell: 'unsafe' } },
    );
    expect(await shellOf(checkout).python()).toMatchObject({ kind: 'conda', folder });
  });

  test('pipenv is asked again only after five minutes', async () => {
    const [folder, log] = [makeProject({ 'bin/python': '' }), join(tempFolder(), 'log')];
    const env = withPrograms({ pipenv: `echo "$@" >> ${log}; echo ${folder}` });
    const shell = shellOf(await openTestCheckout({ Pipfile: '' }, { env, settings: { shell: 'unsafe' } }));
    vi.useFakeTimers({ toFake: ['Date'] });
    for (const minutes of [0, 4, 2]) {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      expect(await shell.python()).toMatchObject({ kind: 'pipenv', folder });
    }
    expect(readFileSync(log, 'utf8')).toBe('--venv\n--venv\n');
  });

  test("a Windows conda environment brings its libraries' folders", () => {
    const conda = { kind: 'conda', folder: 'C:\\e', python: 'C:\\e\\python.exe' } as const;
    expect(activate(conda, { PATH: 'C:\\Windows', VIRTUAL_ENV: 'C:\\old' }, 'win32')).toEqual({
      PATH: 'C:\\e;C:\\e\\Library\\mingw-w64\\bin;C:\\e\\Library\\usr\\bin;C:\\e\\Library\\bin;C:\\e\\Scripts;C:\\Windows',
      CONDA_PREFIX: 'C:\\e',
      CONDA_DEFAULT_ENV: 'e',
    });
  });
});
