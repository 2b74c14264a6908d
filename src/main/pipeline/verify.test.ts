import { describe, expect, test } from 'vitest';
import { mockServer, startLanguages } from '../../../e2e/support/languages.ts';
import { call } from '../../../e2e/support/model-server.ts';

const someone = { approvals: true, questions: 'none' } as const;

async function withMock(text: string, flags: string[] = [], settings = {}) {
  const mock = mockServer(...flags);
  return { mock, ...(await startLanguages({ 'a.ts': text }, { env: mock.env, settings })) };
}

describe('diagnostics with every edit', () => {
  test.for([
    ['without versions', ['--delay=800']],
    ['with versions', ['--delay=200', '--versioned']],
    ['that claims to answer requests for them', ['--claims-pull', '--versioned']],
  ] as const)('are never stale, from a server %s', async ([, flags]) => {
    const { edit, text } = await withMock('ok\n', [...flags]);
    expect((await edit('a.ts', 'ok', 'BAD')).text).toContain('1 new error:\na.ts:1:1 error [node] BAD is bad');
    expect((await edit('a.ts', 'BAD', 'ok')).text).toContain('No new errors in a.ts.');
    await text('run_command', { command: 'printf BAD > a.ts' });
    expect(await text('lsp_diagnostics', { path: 'a.ts' })).toMatch(
      /^1 error, 0 warnings in 1 file\n.*\nlsp_used: true$/,
    );
  });

  test('list the new error, and not the same old one that the edit moved', async () => {
    const { edit } = await withMock('one\nBAD\n', ['--versioned']);
    expect((await edit('a.ts', 'one', 'BAD\none\ntwo')).errors).toEqual(['a.ts:1']);
  });

  test('are not checked, and never clean, when the server stays silent', async () => {
    const { edit } = await withMock('ok\n', ['--versioned']);
    await edit('a.ts', 'ok', 'fine');
    const { text, diagnosis } = await edit('a.ts', 'fine', 'SILENCE');
    expect(diagnosis).toEqual({ state: 'unchecked', reason: 'a.ts: node has not answered' });
    expect(text).toContain('a.ts: not checked yet for errors');
    expect(text).not.toContain('No new errors');
  });

  test('are not checked for a file past the limit, and leave other languages to the syntax check', async () => {
    const mock = mockServer();
    mock.configure({ extensions: ['.ts'] });
    const { text } = await startLanguages({}, { env: mock.env });
    expect(await text('write_file', { path: 'big.ts', content: 'x\n'.repeat(600_000) })).toContain('larger than 1 MiB');
    expect(await text('write_file', { path: 'a.js', content: '{' })).toContain('Syntax error in a.js');
    const long = `${'run();\n'.repeat(20_000)}run(;\n`;
    expect(await text('write_file', { path: 'long.js', content: long })).toContain('Syntax error in long.js:20001:5');
  });

  test.for([{ diagnostics: false }, { disable: ['lsp'] }])('start no server with %j', async (settings) => {
    const { edit, mock } = await withMock('ok\n', [], settings);
    expect((await edit('a.ts', 'ok', 'BAD')).diagnosis).toBeUndefined();
    expect(mock.pids()).toEqual([]);
  });

  test('send a turn back through the gate until its errors are gone', async () => {
    const gate = { enabled: true, checkers: ['diagnostics'] };
    const { model, turn, events } = await withMock('BAD\n', ['--versioned'], { gate });
    const write = (content: string) => call('write_file', { path: 'a.ts', content });
    model.push(call('read_file', { path: 'a.ts' }), write('BAD\nBAD\n'), 'Done.', write('BAD\nok\n'), 'Fixed.');
    expect((await turn()).text).toBe('Fixed.');
    const rounds = events.filter((event) => event.type === 'checked').map(({ results }) => results[0].summary);
    expect(rounds).toEqual(['1 new error', 'No new errors']);
  });
});

describe('diagnostics before approval', () => {
  test('reach the card while nothing is written, and a denial gives the server the real file back', async () => {
    const { tool, card, live, decide, read, mock, text } = await withMock('ok\n', ['--delay=100'], {
      approval: 'manual',
    });
    await tool('read_file', { path: 'a.ts' });
    const result = tool('write_file', { path: 'a.ts', content: 'BAD BAD\n' }, someone);
    await card();
    await expect.poll(() => live().pending[0]).toMatchObject({ diagnosis: { errors: [{ column: 1 }, { column: 5 }] } });
    expect(read('a.ts')).toBe('ok\n');
    await decide({ approved: false });
    expect((await result).status).toBe('denied');
    await expect.poll(() => mock.heard().findLast((message) => message.text)?.text).toBe('ok\n');
    expect(await text('lsp_diagnostics', { path: 'a.ts' })).toContain('No errors or warnings');
  });

  test("do not hold the card up, and the result is about the user's version", async () => {
    const { tool, card, decide, stop } = await withMock('', ['--versioned'], { approval: 'manual' });
    const revised = tool('write_file', { path: 'b.ts', content: 'ok\n' }, someone);
    await decide({ approved: true, revisions: { 'b.ts': 'ok\nBAD\n' } });
    expect((await revised).text).toContain('1 new error:\nb.ts:2:1');

    const stopped = tool('write_file', { path: 'c.ts', content: 'SILENCE' }, someone);
    expect(await card()).not.toHaveProperty('diagnosis');
    await stop();
    expect((await stopped).status).toBe('denied');
  });
});
