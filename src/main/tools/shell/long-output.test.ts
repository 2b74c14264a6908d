import { readFileSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../../../../e2e/support/needs.ts';
import { startShell } from '../../../../e2e/support/shell.ts';

const savedIn = (text) => /Saved in (\S+)/.exec(text)[1];
const numbers = Array.from({ length: 20_000 }, (_, index) => `${index + 1}\n`).join('');

describe.runIf(process.platform === 'linux' && needs('bwrap'))('long output', () => {
  test('is saved whole, where read_file and grep open it with no card', async () => {
    const { run, call, cards } = await startShell({ settings: { approval: 'manual' } });
    const text = await run('seq 1 20000');
    const path = savedIn(text);
    const said = async (tool, args) => (await call(tool, args)).text;
    expect(text).toMatch(/\n1821\n.*offset=1822.*\n20000\nExit code 0$/s);
    expect(readFileSync(path, 'utf8')).toBe(numbers);
    expect(await said('read_file', { path, offset: 10_000, limit: 2 })).toContain('10000|10000\n10001|10001\n');
    expect(await said('grep', { pattern: '^12345$', path })).toBe(`${basename(path)}:12345:12345`);
    expect(await said('read_file', { path: basename(path), limit: 1 })).toContain('1|1\n');
    expect(cards).toEqual([]);

    expect(await said('write_file', { path, content: '' })).toMatch(/^Error: .*outside the project/);
    expect(await said('grep', { pattern: '1', path: dirname(path) })).toMatch(/^Error: .*outside the project/);
    expect(await run(`tail ${path}`)).toContain('Open it with read_file');
    rmSync(path);
    expect(await said('read_file', { path })).toMatch(/^Error: .*no longer kept/);
  });

  test('of a background job is saved too', async () => {
    const { run, call } = await startShell();
    await run('until [ -e go ]; do sleep 0.02; done; seq 1 20000', { background: true });
    await run('touch go');
    const { text } = await call('job_output', { id: 1, wait_seconds: 60 });
    expect(readFileSync(savedIn(text), 'utf8')).toBe(numbers);
  });

  test('of a command that names a secret file is not saved', async () => {
    const { run } = await startShell({ files: { '.env': numbers } });
    expect(await run('cat .env')).toMatch(/\[… [\d,]+ bytes dropped …\]/);
  });

  test('is measured after redrawn lines have collapsed', async () => {
    const { run } = await startShell();
    const bar = (name) => String.raw`for i in $(seq 1000); do printf '\r\033[32m${name} %s %090d' $i 0; done; echo`;
    const text = await run(`${bar('a')}; echo 'warning: low disk' >&2; ${bar('b')}`);
    expect(text).toMatch(/^a 1000 0+\nwarning: low disk\nb 1000 0+\nExit code 0$/);
  });
});
