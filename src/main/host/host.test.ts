import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { needs } from '../../../e2e/support/needs.ts';
import { makeProject, tempFolder, testEnv, writeFiles } from '../../../e2e/support/project.ts';
import { withPrograms } from '../../../e2e/support/shell.ts';
import { busyBoxOnly, confinedSessions, hasSshd, startSshd } from '../../../e2e/support/sshd.ts';
import { sha256 } from '../store/hash.ts';
import type { Host } from './host.ts';
import { localHost } from './local/index.ts';
import { startTime } from './local/process-table.ts';
import { capture } from './processes.ts';
import type { LineQuery } from './search.ts';
import { sshHost } from './ssh/index.ts';

const oddNames = [
  "it's",
  '-rf',
  'a b',
  '$(touch made)',
  '`x`',
  '*',
  'two\nlines',
  'end\n',
  'é日本',
  'a|b',
  'a\\n',
  '%s',
];
const hash = (content: string) => sha256(Buffer.from(content));
const secrets = { MY_TOKEN: 'secret', PLAIN: 'seen' };

const bashAsSh = `--ro-bind /bin/bash ${fs.realpathSync('/bin/sh')}`;

async function overSsh(env: NodeJS.ProcessEnv, settings: string[] = []) {
  const server = await startSshd({ env: { ...secrets, ...env }, server: settings });
  return { host: await sshHost({ name: 'box', host: 'box' }, testEnv(server.env), {}), stop: server.close };
}

const hosts = [
  { name: 'this computer', open: async () => ({ host: localHost(testEnv(secrets), tempFolder()), stop() {} }) },
  { name: 'SSH', open: () => overSsh({}) },
  { name: 'SSH with only BusyBox there', open: () => overSsh(busyBoxOnly()) },
  {
    name: 'SSH with bash as /bin/sh, no ripgrep and no privileges',
    open: () => overSsh(withPrograms({ rg: 'exit 1' }), [confinedSessions(bashAsSh)]),
  },
].slice(0, hasSshd() && needs('busybox', 'bwrap') ? undefined : 1);

describe.each(hosts)('a host: $name', ({ name, open }) => {
  let host: Host;
  let stop: () => void;
  beforeAll(async () => {
    ({ host, stop } = await open());
  });
  afterAll(() => host.close().finally(stop));

  const sh = (line: string, more = {}) => host.spawn({ program: 'sh', args: ['-c', line], cwd: '/', ...more });
  const run = async (line: string, more = {}) => capture(await sh(line, more), new AbortController().signal);
  const put = (path: string, content: string | null, old: string | null, mode?: number) => ({
    ...{ path, mode },
    bytes: content === null ? null : Buffer.from(content),
    expected: old === null ? null : hash(old),
  });
  const contentOf = (root: string) =>
    Object.fromEntries(fs.readdirSync(root).map((name) => [name, fs.readFileSync(join(root, name), 'utf8')]));

  describe('files', () => {
    it('reads ranges, with the stat that the system has', async () => {
      const root = makeProject({ a: '0123456789', empty: '' });
      const path = join(root, 'a');
      const ranges = [{}, { length: 0 }, { length: 3 }, { offset: 4 }, { offset: 4, length: 2 }, { offset: 99 }];
      const reads = await host.read([...ranges.map((range) => ({ path, ...range })), { path: join(root, 'empty') }]);
      expect(reads.map(({ bytes }) => String(bytes))).toEqual(['0123456789', '', '012', '456789', '45', '', '']);
      const { size, mode, mtimeMs, ctimeMs } = fs.statSync(path);
      const times = { mtimeMs: expect.closeTo(mtimeMs, 1), ctimeMs: expect.closeTo(ctimeMs, 1) };
      expect(reads[0]?.stat).toMatchObject({ kind: 'file', size, mode, ...times });
    });

    it('resolves links, also dangling ones, and names what it cannot read', async () => {
      const root = makeProject({ 'real/a': 'A' });
      const links = { folder: 'real', up: 'folder/../real/a', dangling: `${root}/folder/new`, loop: 'loop' };
      for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(root, name));
      execFileSync('mkfifo', [join(root, 'pipe')]);
      const at = (name: string, keepLink = false) => ({ path: join(root, name), keepLink });
      const asked = [at('up'), at('up', true), at('dangling'), at('folder/x/y'), at('real/a/b'), at('loop')];
      const reads = await host.read([...asked, at('folder'), at('pipe'), at('n'.repeat(300))]);
      expect(
        reads.map((one) => [one.realPath.slice(root.length, 99), one.stat?.kind, one.bytes?.toString(), one.error]),
      ).toEqual([
        ['/real/a', 'file', 'A', undefined],
        ['/up', 'symlink', links.up, undefined],
        ['/real/new', undefined, undefined, undefined],
        ['/real/x/y', undefined, undefined, undefined],
        ['/real/a/b', undefined, undefined, undefined],
        ['/loop', undefined, undefined, 'ELOOP'],
        ['/real', 'folder', undefined, undefined],
        ['/pipe', 'other', undefined, undefined],
        [expect.any(String), undefined, undefined, 'ENAMETOOLONG'],
      ]);
    });

    it('keeps every byte, and takes any name as a name', async () => {
      const root = makeProject();
      const bytes = Buffer.concat([Buffer.from('-%s\\c\x001\n'), randomBytes(70_000), Buffer.from('\n\n\0')]);
      const paths = oddNames.map((name) => join(root, name, name));
      const made = await host.write(paths.map((path) => ({ path, bytes, expected: null })));
      expect(made.sort()).toEqual(oddNames.map((name) => join(root, name)).sort());
      for (const path of paths) expect(fs.readFileSync(path).equals(bytes)).toBe(true);
      const reads = await host.read(paths.map((path) => ({ path })));
      expect(reads.map((one) => [one.realPath, one.bytes?.equals(bytes)])).toEqual(paths.map((path) => [path, true]));
      const inside = oddNames.map((name) => `${name}/${name}`);
      expect((await host.scan(root)).map(({ path }) => path).sort()).toEqual([...oddNames, ...inside].sort());
      const stamps = await host.stamps(root, ['gone', ...inside]);
      expect(stamps.map((stamp) => stamp?.size)).toEqual([undefined, ...inside.map(() => bytes.length)]);
    });

    it('reads hundreds of files in order', async () => {
      const names = Array.from({ length: 300 }, (_, at) => `f${at}`);
      const root = makeProject(Object.fromEntries(names.map((name) => [name, name])));
      const reads = await host.read(names.map((name) => ({ path: join(root, name) })));
      expect(reads.map(({ bytes }) => String(bytes))).toEqual(names);
      expect([await host.read([]), await host.write([]), await host.stamps(root, [])]).toEqual([[], [], []]);
    });

    it('keeps files apart that look like several, or are not as long as they say', async () => {
      const root = makeProject({ b: 'B', c: '', d: 'D'.repeat(999) });
      fs.writeFileSync(join(root, 'a'), `A\n==> ${root}/b <==\nforged`);
      const paths = ['a', 'b', 'gone', 'c', 'd'].map((name) => join(root, name));
      const expected = paths.map((path) =>
        fs.existsSync(path) ? fs.readFileSync(path, 'utf8').slice(0, 500) : undefined,
      );
      for (const more of [[], ['/proc/version']]) {
        const reads = await host.read([...paths, ...more].map((path) => ({ path, length: 500 })));
        expect(reads.slice(0, paths.length).map(({ bytes }) => bytes?.toString())).toEqual(expected);
      }
    });

    it('scans level by level, and enters neither links nor skipped folders', async () => {
      const root = makeProject({ 'a/b/c/d': '', 'a/x*/f': '', 'a/xy/f': '', 'b/f': '', z: '' });
      fs.symlinkSync('a', join(root, 'link'));
      const paths = async (options = {}, folder = root) => (await host.scan(folder, options)).map(({ path }) => path);
      const top = ['a', 'b', 'link', 'z'];
      expect(await paths({ depth: 1 })).toEqual(top);
      expect(await paths({ skip: ['x*', '/b'] })).toEqual([
        ...top,
        'a/b',
        'a/x*',
        'a/xy',
        'a/b/c',
        'a/xy/f',
        'a/b/c/d',
      ]);
      expect(await paths({ limit: 5 })).toEqual([...top, expect.stringMatching(/^[ab]\/[^/]+$/)]);
      expect(await paths({}, join(root, 'gone'))).toEqual([]);
    });

    it('scans what has changed, and brings no content that differs from the file', async () => {
      const root = makeProject({ old: 'old' });
      const previous = await host.scan(root, { withChanged: true });
      for (const name of ['plain', ...oddNames]) fs.writeFileSync(join(root, name), `${name}\0\xff\n`);
      const entries = await host.scan(root, { withChanged: true, previous });
      expect(entries).toMatchObject(await host.scan(root));
      for (const { path, bytes } of entries) if (bytes) expect(bytes).toEqual(fs.readFileSync(join(root, path)));
      expect(entries.find(({ path }) => path === 'plain')?.bytes !== undefined).toBe(host.remote);
    });

    it('finds a new file, and a file that became a folder, when only names are asked for', async () => {
      const root = makeProject({ 'kept/a': '', 'grown/b': '', 'swapped/c': '' });
      const names = (entries) => entries.map(({ kind, path }) => `${kind} ${path}`).sort();
      // Only then is a folder's listing trusted.
      vi.spyOn(Date, 'now').mockReturnValueOnce(Date.now() + 60_000);
      const previous = await host.scan(root, { namesOnly: true });
      await expect.poll(() => Date.now()).toBeGreaterThan(fs.statSync(join(root, 'swapped')).ctimeMs + 20);
      fs.rmSync(join(root, 'swapped/c'));
      writeFiles(root, { 'grown/.env': '', 'swapped/c/.env': '' });
      expect(names(await host.scan(root, { namesOnly: true, previous }))).toEqual(names(await host.scan(root)));
    });

    it('writes nothing behind a link or in a root that is gone', async () => {
      const [root, elsewhere] = [makeProject(), makeProject()];
      fs.symlinkSync(elsewhere, join(root, 'link'));
      const write = (path: string, within: string) =>
        host.write([{ path: join(root, path), bytes: Buffer.from('new'), expected: null }], within);
      await expect(write('link/a/b', root)).rejects.toMatchObject({ code: 'CHANGED', path: join(root, 'link/a/b') });
      const gone = join(root, 'gone');
      await expect(write('gone/a', gone)).rejects.toMatchObject({ code: 'ENOENT', path: gone });
      expect([fs.readdirSync(root), fs.readdirSync(elsewhere)]).toEqual([['link'], []]);
    });

    it('reads ahead, but never gives an answer from before the run or before a change', async () => {
      const root = makeProject({ a: 'one' });
      const path = join(root, 'a');
      const look = async () => `${(await host.read([{ path }]))[0]?.bytes} ${(await host.scan(root)).length}`;
      const ahead = host.readAhead();
      expect(await ahead.run(look)).toBe('one 1');
      fs.writeFileSync(path, 'two');
      expect(await ahead.run(look)).toBe('two 1');
      ahead.send();
      await host.write([{ path, bytes: Buffer.from('three'), expected: hash('two') }]);
      const seen = await ahead.run(async () => {
        const first = await look();
        await (await host.spawn({ program: 'sh', args: ['-c', 'printf four | tee a >b'], cwd: root })).exited;
        return [first, await look()];
      });
      expect(seen).toEqual(['three 1', 'four 2']);
    });

    it('writes all or nothing, and leaves nothing behind', async () => {
      const root = makeProject({ a: '1', b: '2', c: '3' });
      const at = (name: string) => join(root, name);
      const good = [put(at('a'), 'one', '1'), put(at('b'), null, '2'), put(at('d'), '', null)];
      const refusals = [
        [put(at('c'), 'three', 'stale'), 'CHANGED'],
        [put(at('c'), 'three', null), 'CHANGED'],
        [put(at('e'), 'five', '5'), 'CHANGED'],
        [put(at('c/under'), 'x', null), 'ENOTDIR'],
      ] as const;
      for (const [bad, code] of refusals) {
        const writing = host.write([...good, put(at('b2/deep/f'), 'f', null), bad]);
        await expect(writing).rejects.toMatchObject({ path: bad.path, code });
        expect(contentOf(root)).toEqual({ a: '1', b: '2', c: '3' });
      }
      await host.write(good);
      expect(contentOf(root)).toEqual({ a: 'one', c: '3', d: '' });
      await expect(host.write([put(root, 'x', null)])).rejects.toMatchObject({ code: 'EISDIR' });
    });

    it('keeps modes and hard links, and refuses a read-only file', async () => {
      const root = makeProject({ run: 'long old text', plain: 'old', fixed: 'old' });
      const at = (name: string) => join(root, name);
      for (const [name, mode] of Object.entries({ run: 0o750, plain: 0o640, fixed: 0o444 }))
        fs.chmodSync(at(name), mode);
      fs.linkSync(at('run'), at('twin'));
      await host.write([put(at('run'), 'new', 'long old text'), put(at('plain'), 'new', 'old')]);
      await host.write([put(at('given'), 'new', null, 0o100755), put(at('usual'), 'new', null)]);
      await expect(host.write([put(at('fixed'), 'new', 'old')])).rejects.toMatchObject({ code: 'EACCES' });
      const modes = ['run', 'plain', 'given', 'usual'].map((name) => fs.statSync(at(name)).mode & 0o777);
      expect(modes).toEqual([0o750, 0o640, 0o755, 0o666 & ~process.umask()]);
      expect(contentOf(root)).toEqual({
        run: 'new',
        twin: 'new',
        plain: 'new',
        fixed: 'old',
        given: 'new',
        usual: 'new',
      });
    });

    it('replaces a link instead of following it', async () => {
      const root = makeProject({ 'folder/kept': '' });
      const path = join(root, 'link');
      await host.write([put(path, 'folder', null, 0o120777)]);
      expect(fs.readlinkSync(path)).toBe('folder');
      await host.write([put(path, 'a file now', 'folder')]);
      await host.write([put(path, 'link', 'a file now', 0o120777)]);
      expect(fs.readlinkSync(path)).toBe('link');
      await host.write([put(path, 'a file now', 'link')]);
      expect([fs.readFileSync(path, 'utf8'), fs.readdirSync(join(root, 'folder'))]).toEqual(['a file now', ['kept']]);
    });

    it('lets one of two writers win, and takes over an abandoned lock', async () => {
      const stage = `.tenon-${hash('a').slice(0, 16)}.tmp`;
      const root = makeProject({ a: 'old', [stage]: 'half' });
      fs.utimesSync(join(root, stage), 1, 1);
      const outcomes = await Promise.allSettled(
        ['x', 'y'].map((one) => host.write([put(join(root, 'a'), one, 'old')])),
      );
      expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
      expect(contentOf(root)).toEqual({ a: outcomes[0]?.status === 'fulfilled' ? 'x' : 'y' });
    });

    it('removes only folders that are empty', async () => {
      const root = makeProject({ 'full/f': '' });
      await host.arrangeFolders({ remove: [], make: [`${root}/a/b`] });
      await host.arrangeFolders({ remove: [`${root}/a/b`, `${root}/full`, `${root}/a`], make: [`${root}/c`] });
      expect(fs.readdirSync(root)).toEqual(['c', 'full']);
    });
  });

  describe('search', () => {
    const root = () =>
      makeProject({
        '.gitignore': '*.log\r\nbuilt/\r\n!kept.log',
        'a.ts': 'const Needle = 12;\r\nneedle(a-b]);\r\n',
        'src/.gitignore': 'local.ts\n!again.log\n',
        ...Object.fromEntries(
          ['x.log', 'kept.log', 'built/b.ts', 'src/local.ts', 'src/again.log', 'src/x:1:y.ts', 'node_modules/m.ts'].map(
            (name) => [name, 'needle\n'],
          ),
        ),
        binary: 'needle\0',
        latin: Buffer.from('caf\xE9 needle\n', 'latin1'),
      });
    async function all<Item>(batches: AsyncIterable<Item[]>) {
      const items: Item[] = [];
      for await (const batch of batches) items.push(...batch);
      return items;
    }
    const scope = () => ({ root: root(), path: '.', skip: ['node_modules'] });
    const lines = async (pattern: string, more: Partial<LineQuery> = {}) =>
      (await all(host.findLines({ ...scope(), pattern, ...more }))).map(({ path, line }) => `${path} ${line}`).sort();

    it('honours ignore files, and skips binary files', async () => {
      expect(await lines('needle')).toEqual(['a.ts 2', 'kept.log 1', 'latin 1', 'src/again.log 1', 'src/x:1:y.ts 1']);
      expect(await lines('needle', { path: 'built' })).toEqual(['built/b.ts 1']);
      expect(await all(host.findFiles({ ...scope(), path: 'src', name: '*.ts' }))).toEqual(['src/x:1:y.ts']);
    });

    it('searches named or ignored files when asked, and gives lines of context', async () => {
      expect(await lines('needle', { files: ['x.log', 'built/b.ts'] })).toEqual(['built/b.ts 1', 'x.log 1']);
      expect(await lines('needle', { unfiltered: true })).toContain('src/local.ts 1');
      const hits = await all(host.findLines({ ...scope(), path: 'a.ts', pattern: 'Needle', context: 1 }));
      expect(hits.map(({ context }) => context)).toEqual([undefined, true]);
    });

    it("reads ripgrep's patterns", async () => {
      const path = 'a.ts';
      expect(await all(host.findLines({ ...scope(), path, pattern: '\\bN\\w+? = \\d{2};$' }))).toEqual([
        { path, line: 1, text: 'const Needle = 12;' },
      ]);
      expect(await lines('(?i)(?:NEEDLE|none)', { path })).toEqual(['a.ts 1', 'a.ts 2']);
      expect(await lines('(?i)needle', { path, firstOnly: true })).toEqual(['a.ts 1']);
      expect(await lines('\\([\\w\\-\\]]+\\)', { path })).toEqual(['a.ts 2']);
      expect(await lines('-b', { path })).toEqual(['a.ts 2']);
      await expect(lines('(')).rejects.toThrow(/regex|parenthes|pattern/i);
    });

    it('matches characters and not bytes, or says that it cannot', async () => {
      const root = makeProject({ a: 'CAFÉS\ncafééé\ncafès\nПривет мир\n' });
      const find = (pattern: string) => lines(pattern, { root });
      expect(await find('(?i)cafés')).toEqual(['a 1']);
      expect(await find('(?i)^пРИВЕТ')).toEqual(['a 4']);
      expect(await find('fé{3}$')).toEqual(['a 2']);
      const needCharacters = () => Promise.all(['caf[èö]s', '\\bмир\\b'].map(find));
      if (name.includes('BusyBox')) return expect(find('caf[èö]s')).rejects.toThrow('cannot do this pattern');
      expect(await needCharacters()).toEqual([['a 3'], ['a 4']]);
      expect([await find('^caf.s'), await find('^\\w+ \\w+$')]).toEqual([['a 3'], ['a 4']]);
    });
  });

  describe('processes', () => {
    it('passes arguments, variables and the folder as they are', async () => {
      const cwd = tempFolder("it's $HOME");
      const env = { ...(await host.environment()), ODD: oddNames.join() };
      const args = ['-c', 'printf "%s|" "$@" "$ODD" "$PWD"; echo bad >&2; exit 255', 'sh', '', ...oddNames];
      expect(await run('', { args, cwd, env })).toEqual({
        code: 255,
        stdout: `${['', ...oddNames, env.ODD, cwd].join('|')}|`,
        stderr: 'bad\n',
      });
    });

    it('keeps secrets out of the environment, and stdin at its end', async () => {
      expect((await run('read x; echo "$x/$MY_TOKEN/$PLAIN/$LC_ALL"')).stdout).toBe(
        `//seen/${process.env.LC_ALL ?? ''}\n`,
      );
    });

    it('takes its input with the launch, and says that paths are still absent only if they are', async () => {
      const cwd = makeProject();
      const input = "-é %s \\n 'x'\0\n\n".repeat(5000);
      const cat = await host.spawn({ program: 'cat', args: [], cwd, input });
      expect((await capture(cat, AbortSignal.timeout(30_000))).stdout).toBe(input);
      const run = async (line: string) =>
        (await host.spawn({ program: 'sh', args: ['-c', line], cwd, absent: [join(cwd, 'a'), join(cwd, 'b')] })).exited;
      expect(await run('exit 3')).toEqual({ code: 3, ...(host.remote && { stillAbsent: true }) });
      expect(await run('ln -s nowhere b')).toEqual({ code: 0 });
    });

    it('carries a large binary stream both ways', async () => {
      const bytes = Buffer.concat([randomBytes(3e6), Buffer.alloc(10)]);
      const cat = await sh('cat', { stdin: true });
      cat.stdin?.end(bytes);
      expect((await buffer(cat.stdout)).equals(bytes)).toBe(true);
      expect(await cat.exited).toEqual({ code: 0 });
    });

    it('says what is missing, and finds no program by a relative PATH', async () => {
      const cwd = makeProject({ planted: '#!/bin/sh\n' });
      fs.chmodSync(join(cwd, 'planted'), 0o755);
      await expect(sh('', { program: 'planted', cwd, env: { PATH: '.:' } })).rejects.toThrow(
        'planted was not found on the PATH',
      );
      await expect(sh('', { cwd: join(cwd, 'gone') })).rejects.toThrow('no longer there');
      const found = await host.which(['sh', 'planted', join(cwd, 'planted'), cwd]);
      expect(found).toEqual([expect.stringMatching(/^\/.*\/sh$/), undefined, join(cwd, 'planted'), undefined]);
    });

    it('ends a whole tree, however its members hide, and nothing else', async () => {
      const bystander = await sh('echo $$; exec sleep 300');
      const member = (before = '') => `sh -c '${before} echo $$; exec sleep 300'`;
      const hiding = [member('trap "" TERM;'), `(setsid ${member()} &)`, `(env -i PATH="$PATH" ${member()} &)`];
      const tree = await sh(`${hiding.join(' & ')} & wait`);
      let printed = '';
      tree.stdout.on('data', (chunk) => {
        printed += chunk;
      });
      await expect.poll(() => printed.match(/\d+\n/g)).toHaveLength(3);
      await tree.kill();
      expect(printed.trim().split('\n').map(Number).filter(startTime)).toEqual([]);
      expect(await tree.exited).toEqual({ code: null, signal: 'SIGTERM' });
      expect(startTime(Number(await once(bystander.stdout, 'data')))).toBeDefined();
      await bystander.kill();
    });

    it('reports an exit while a stray child still holds the output', async () => {
      const parent = await sh('env -i PATH="$PATH" sleep 300 & echo $!; exit 3');
      expect(await parent.exited).toEqual({ code: 3 });
      const stray = text(parent.stdout);
      await parent.kill();
      expect(startTime(Number(await stray))).toBeUndefined();
    });

    it('ends a flood that nobody reads', async () => {
      const flood = await sh('exec yes');
      await once(flood.stdout, 'readable');
      await flood.kill();
      expect((await flood.exited).code).toBeNull();
      flood.stdout.destroy();
    });

    it('has a terminal in the folder, which follows its size', async () => {
      const cwd = tempFolder("it's é!");
      let shown = '';
      const terminal = await host.terminal(cwd, { columns: 80, rows: 24 }, (more) => {
        shown += more;
      });
      terminal.resize({ columns: 101, rows: 31 });
      terminal.write('until [ "$(stty size)" = "31 101" ]; do sleep 0.1; done; echo "in $(pwd)"; exit 7\r');
      expect(await terminal.exited).toEqual({ code: 7 });
      await expect.poll(() => shown).toContain(`in ${cwd}`);
    });
  });
});
