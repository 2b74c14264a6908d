import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { needs } from '../../../../e2e/support/needs.ts';
import { tempFolder } from '../../../../e2e/support/project.ts';

async function start(options: Parameters<typeof startCalls>[0] = {}) {
  const tenon = await startCalls({ ...options, settings: { approval: 'auto' } });
  return { ...tenon, run: async (code: string, more = {}) => (await tenon.call('eval', { code, ...more })).text };
}

describe.runIf(needs('bwrap'))('eval', () => {
  test('asks even in auto mode, and gives the value, the output or what went wrong', async () => {
    const { run, cards } = await start();
    expect(await run('const a = await Promise.resolve(20);\nconsole.log("é");\n({ sum: a + 1 }); // done')).toBe(
      '{ sum: 21 }\n\nOutput:\né',
    );
    expect(cards).toMatchObject([{ proposal: { kind: 'eval' } }]);
    expect(await run('let = = 1')).toMatch(/^Error: SyntaxError/);
    expect(cards).toHaveLength(1);
    expect(await run('null.x')).toMatch(/^Error: TypeError/);
    expect(await run('process.exit(4)')).toContain('exited with code 4');
    expect(await run('for (;;);', { timeout_seconds: 0.3 })).toContain('stopped after 0.3 s');
    expect(await run('console.log("x".repeat(5e6)); 1')).toMatch(/^1\n.*bytes dropped\. Saved in/s);
  });

  test('has no network, no secrets and no way to write outside the project', async () => {
    const [site, outside] = [await serve((_, response) => response.end()), join(tempFolder(), 'made')];
    const { run } = await start();
    expect(await run(`await fetch(${JSON.stringify(site.url)})`)).toMatch(/^Error: /);
    await run(`(await import('node:fs')).writeFileSync(${JSON.stringify(outside)}, '')`);
    expect(await run('process.env.TENON_API_KEY')).toBe('undefined');
    expect([site.requests, existsSync(outside)]).toEqual([[], false]);
  });

  test('calls tools through the pipeline, and the policy decides on each', async () => {
    const tenon = await start({ files: { 'a.txt': 'one', '.env': 'KEY=1' }, approve: ({ tool }) => tool === 'eval' });
    const code = `await tools.write_file({ path: 'b.txt', content: 'two' });
      await Promise.all(['a.txt', '.env'].map((path) => tools.read_file({ path }).catch(String)))`;
    expect(await tenon.run(code)).toMatch(/one.*The user denied/s);
    expect(tenon.read('b.txt')).toBe('two');
    expect(tenon.cards.map(({ tool, thread }) => [tool, Boolean(thread)])).toEqual([
      ['eval', false],
      ['read_file', true],
    ]);
  });

  test('registers a tool for the rest of the session, but none under a built-in name', async () => {
    const tenon = await start({ script: [call('double', { n: 'x' }), call('double', { n: 21 })] });
    const parameters = JSON.stringify({ type: 'object', properties: { n: { type: 'number' } }, required: ['n'] });
    const register = (name: string) =>
      tenon.run(
        `await registerTool({ name: '${name}', description: 'Doubles.', parameters: ${parameters}, run({ n }) { return n * 2 } })`,
      );
    expect(await register('double')).toBe('Registered the tool double.');
    expect(await register('bash')).toMatch(/^Error: .*bash/);
    await tenon.turn();
    expect(tenon.advertised(0)).toContain('double');
    expect(tenon.model.results()).toEqual([expect.stringMatching(/^Error: .*number/s), '42']);
  });

  test('is ended by Stop, with the command that it called', async () => {
    const tenon = await start();
    const running = tenon.run(`await tools.run_command({ command: 'touch began; sleep 600' })`);
    await expect.poll(() => tenon.exists('began')).toBe(true);
    await tenon.stop();
    await running;
    expect(tenon.results().map(({ tool, status }) => `${tool} ${status}`)).toEqual([
      'run_command interrupted',
      'eval interrupted',
    ]);
  });
});
