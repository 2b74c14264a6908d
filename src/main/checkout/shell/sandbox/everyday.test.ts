import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serve } from '../../../../../e2e/support/loopback.ts';
import { needs } from '../../../../../e2e/support/needs.ts';
import { git, makeProject, tempFolder } from '../../../../../e2e/support/project.ts';
import { startShell, writePrograms } from '../../../../../e2e/support/shell.ts';

describe.runIf(process.platform === 'linux' && needs('bwrap'))('inside the sandbox', () => {
  test('npm installs a package, and runs a test that starts its own server', async () => {
    const source = makeProject({ 'package.json': '{"name":"hi","version":"1.0.0"}', 'index.js': 'exports.hi = "hi";' });
    const tarball = execFileSync('tar', ['-czf', '-', '-C', join(source, '..'), 'project']);
    const { url } = await serve((_, response) => response.end(tarball));
    const { run, home } = await startShell({
      env: { npm_config_registry: url, npm_config_update_notifier: 'false', npm_config_noproxy: '127.0.0.1' },
      files: {
        'package.json': '{ "scripts": { "test": "node test.mjs" } }',
        'test.mjs': `import { createServer } from 'node:http';
          import { hi } from 'hi';
          const server = createServer((_, response) => response.end(hi)).listen(0, 'localhost', async () => {
            console.log('got', await (await fetch('http://localhost:' + server.address().port)).text());
            process.exit();
          });`,
      },
    });
    expect(await run(`npm install --no-audit ${url}/hi.tgz`, { network: true })).toContain('added 1 package');
    expect(await run('npm test')).toMatch(/got hi\nExit code 0$/);
    expect(existsSync(join(home, '.npm'))).toBe(false);
  });

  test.runIf(needs('go'))('go builds', async () => {
    const { run } = await startShell({
      files: { 'go.mod': 'module example.com/shop\n\ngo 1.20\n', 'sum.go': 'package shop\n\nconst Sum = 1 + 2\n' },
    });
    expect(await run('go build ./... && go mod tidy')).toBe('Exit code 0');
  });

  test.runIf(needs('cargo'))('cargo tests', async () => {
    const { run } = await startShell({
      files: {
        'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        'src/lib.rs': '#[test]\nfn adds() { assert_eq!(1 + 2, 3); }\n',
      },
    });
    expect(await run('cargo test --lib')).toMatch(/1 passed.*Exit code 0$/s);
  });

  test('a toolchain under the home folder runs', async () => {
    const HOME = writePrograms(tempFolder('home'), {
      '.kit/bin/kit': '. ~/.kit/lib/kit',
      '.kit/lib/kit': 'echo built',
    });
    const { run } = await startShell({ env: { HOME, PATH: `${HOME}/.kit/bin:${process.env.PATH}`, TERM: 'dumb' } });
    expect(await run('kit')).toBe('built\nExit code 0');
  });

  const work =
    'echo b > b && git add . && git stash -q && git stash pop -q && git switch -qc topic && git commit -qam B';

  test("git commits, stashes and branches, and runs the user's hooks", async () => {
    const location = makeProject({ a: 'a' }, { commit: true, name: 'my café' });
    writePrograms(location, { '.git/hooks/pre-commit': 'echo hook ran' });
    const { run } = await startShell({ location });
    expect(await run(`${work} && git gc -q`)).toBe('hook ran\nExit code 0');
    expect(git(location, 'log', '--format=%s', 'topic')).toBe('B\nStart\n');
  });

  test('git works in a linked worktree, whose main checkout stays read-only', async () => {
    const main = makeProject({ a: 'a' }, { commit: true });
    const location = join(tempFolder(), 'linked');
    git(main, 'worktree', 'add', location);
    const { run } = await startShell({ location });
    expect(await run(work)).toBe('Exit code 0');
    expect(git(main, 'log', '--format=%s', 'topic')).toBe('B\nStart\n');
    await run(`echo x > ${main}/a; touch ${main}/.git/hooks/pre-commit; echo 'gitdir: .' > .git`);
    expect(readFileSync(join(main, 'a'), 'utf8')).toBe('a');
    expect(existsSync(join(main, '.git/hooks/pre-commit'))).toBe(false);
    expect(git(location, 'branch', '--show-current')).toBe('topic\n');
  });

  test('git works in a folder of a larger repository, and can add a worktree and use a submodule', async () => {
    const top = makeProject({ 'web/a': 'a', other: 'o' }, { commit: true });
    const inner = await startShell({ location: join(top, 'web') });
    expect(await inner.run(work)).toBe('Exit code 0');
    expect(await inner.run('touch ../other')).toContain('Read-only');

    git(top, '-c', 'protocol.file.allow=always', 'submodule', 'add', makeProject({}, { commit: true }), 'vendor');
    const { run } = await startShell({ location: top });
    expect(await run('git worktree add -q side && git -C vendor commit -q --allow-empty -m V')).toBe('Exit code 0');
    expect(await run('git -C vendor config alias.a b')).toContain('unsandboxed: true');
    expect(await run('git -C side commit -q --allow-empty -m S')).toBe('Exit code 0');
  });
});
