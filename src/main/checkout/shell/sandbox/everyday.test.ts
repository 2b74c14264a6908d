import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../../e2e/support/needs.ts';
import { git, makeProject, tempFolder } from '../../../../../e2e/support/project.ts';
import { startOnline, startShell, writePrograms } from '../../../../../e2e/support/shell.ts';

describe.runIf(process.platform === 'linux' && needs('bwrap'))('inside the sandbox', () => {
  test('npm installs a package with one card, and runs a test that starts its own server with none', async () => {
    const { run, home, asked } = await startOnline({
      env: { npm_config_registry: 'http://npm.test', npm_config_update_notifier: '' },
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
    expect(await run('npm install hi')).toContain('added 1 package');
    expect(await run('npm test')).toMatch(/got hi\nExit code 0$/);
    expect([asked(), existsSync(join(home, '.npm'))]).toEqual([['npm.test:80'], false]);
  });

  test.runIf(needs('go'))('go builds', async () => {
    const { run } = await startShell({
      files: { 'go.mod': 'module example.com/shop\n\ngo 1.20\n', 'sum.go': 'package shop\n\nconst Sum = 1 + 2\n' },
    });
    expect(await run('go build ./... && go mod tidy')).toBe('Exit code 0');
  });

  test.runIf(needs('go'))(
    "go downloads from the proxy in the user's settings, and first from their own cache",
    async () => {
      const cached = 'go/pkg/mod/cache/download/example.test/old/@v/v1.0.0.mod';
      const { run, asked, requests } = await startOnline({
        files: { 'go.mod': 'module example.com/shop\n\ngo 1.20\n\nrequire example.test/old v1.0.0\n' },
        homeFiles: { '.config/go/env': 'GOPROXY=http://go.test\nGOSUMDB=off\n', [cached]: 'module example.test/old\n' },
      });
      expect(await run('go mod graph')).toMatch(/example.test\/old@v1.0.0.*Exit code 0$/s);
      expect(requests).toEqual([]);
      expect(await run('go mod edit -droprequire example.test/old && go get example.test/hi')).toContain('added');
      expect(asked()).toEqual(['go.test:80']);
    },
  );

  test.runIf(needs('mvn'))(
    "Maven downloads into a repository of its own, which has the user's artifacts too",
    async () => {
      const pom = (name: string, parent: string) =>
        `<project><modelVersion>4.0.0</modelVersion><artifactId>${name}</artifactId><packaging>pom</packaging>
      <parent><groupId>test</groupId><artifactId>${parent}</artifactId><version>1</version><relativePath/></parent></project>`;
      const mirror = '<mirror><id>test</id><mirrorOf>*</mirrorOf><url>http://maven.test</url></mirror>';
      const { run, asked, home } = await startOnline({
        env: { MAVEN_OPTS: '-XX:TieredStopAtLevel=1' },
        files: { 'pom.xml': pom('shop', 'mine'), 'settings.xml': `<settings><mirrors>${mirror}</mirrors></settings>` },
        homeFiles: { '.m2/repository/test/mine/1/mine-1.pom': pom('mine', 'hi') },
      });
      expect(await run('mvn -B -s settings.xml test')).toMatch(/Downloaded from test.*BUILD SUCCESS.*Exit code 0$/s);
      expect([asked(), existsSync(join(home, '.m2/repository/test/hi'))]).toEqual([['maven.test:80'], false]);
    },
  );

  test('a failure that the sandbox caused is explained whatever the exit code, and a quoted one is not', async () => {
    const [location, hidden] = [makeProject({ log: 'EROFS ENOTFOUND' }, { commit: true }), tempFolder('hidden.git')];
    const { run, tool, home } = await startOnline({ location, env: { GOPROXY: 'http://go.test', GOSUMDB: 'off' } });
    for (const folder of [hidden, join(home, 'seen.git')]) git(home, 'init', '--bare', folder);
    expect(await run('git push ~/seen.git main 2>&1 | tail')).toMatch(
      /Exit code 0\n.*unsandboxed: true.*sandbox.writable/,
    );
    expect(await run(`git push ${hidden} main; true`)).toContain(`${hidden} exists, but the sandbox hides it`);
    expect(await run('echo "curl: (6) Could not resolve host: a" | awk 1')).toMatch(/did not use.*network: true/);
    const makeFolder = `node -e "fs.mkdirSync(os.homedir() + '/.tool/cache', { recursive: true })"`;
    expect(await run(`${makeFolder}; git config a.b c`)).toMatch(/sandbox.writable.*no command change .git\/config/s);
    expect(await run('cat log /tmp/nowhere')).toMatch(/Exit code 1$/);
    if (!needs('go')) return;
    const { text } = await tool('run_command', { command: 'go list -m example.test/hi@latest 2>&1 | tail' });
    expect(text).toMatch(/Exit code 0\n.*no network access to go.test.*{"hosts":{"go.test":"allow"}}/);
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

  test("the project's Python environment is writable, although it is on the PATH", async () => {
    const { run } = await startShell({ files: { '.venv/bin/python': '' } });
    expect(await run('touch "$VIRTUAL_ENV/bin/installed"')).toBe('Exit code 0');
  });

  test("a command has the user's locale, and no variable or open file of the first process", async () => {
    const look = 'env | grep LC_ALL > /dev/stderr; ls /proc/self/fd';
    for (const LC_ALL of ['C.UTF-8', undefined]) {
      const { run } = await startShell({ env: { LC_ALL } });
      expect(await run(look)).toBe(`${LC_ALL ? `LC_ALL=${LC_ALL}\n` : ''}0\n1\n2\n3\nExit code 0`);
    }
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
