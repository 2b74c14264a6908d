import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startCalls } from '../../../../e2e/support/calls.ts';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { call } from '../../../../e2e/support/model-server.ts';
import { packagePath } from '../../config/paths.ts';

const program = packagePath('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

async function overHttp() {
  const port = await freePort();
  const child = spawn(process.execPath, [program, 'streamableHttp'], { env: { PORT: String(port) } });
  onTestFinished(() => void child.kill());
  child.stdout.resume();
  await once(child.stderr, 'data');
  return { url: `http://127.0.0.1:${port}/mcp` };
}

describe.each([
  ['stdio', async () => ({ command: process.execPath, args: [program, 'stdio'] })],
  ['streamable HTTP', overHttp],
])("the MCP project's server-everything over %s", (_, entry) => {
  test('is loaded and called by the model, and gives text, images, errors, progress and questions', async () => {
    const tenon = await startCalls({
      settings: { mcpServers: { all: await entry() } },
      script: [call('tools_load', { group: 'mcp' }), call('mcp__all__get-sum', { a: 2, b: 3 })],
      answer: ({ question }) => (question.includes('full, legal name') ? 'Zed' : null),
    });
    const use = (name: string, args = {}) => tenon.call(`mcp__all__${name}`, args);
    await tenon.turn();
    expect(tenon.advertised(0)).not.toContain('mcp__all__echo');
    expect(tenon.advertised(1)).toContain('mcp__all__echo');
    expect(tenon.model.results()[1]).toBe('The sum of 2 and 3 is 5.');
    expect(tenon.cards).toMatchObject([{ proposal: { service: 'mcp', target: 'all' } }]);

    expect(await use('echo', { message: 'é 日本' })).toMatchObject({ text: 'Echo: é 日本' });
    expect(await use('get-tiny-image')).toMatchObject({ images: [{ mediaType: 'image/png' }] });
    expect((await use('get-structured-content', { location: 'Chicago' })).text).toContain('temperature');
    expect((await use('get-resource-links', { count: 1 })).text).toContain('](demo://');
    expect(await use('get-sum', { a: 'two' })).toMatchObject({
      status: 'failed',
      text: expect.stringMatching(/^Error: /),
    });
    expect((await use('get-env')).text).not.toContain('TENON_API_KEY');
    expect((await use('trigger-elicitation-request')).text).toContain('Zed');

    const progress = new Promise((resolve) => tenon.client.on('sessions/output', ({ text }) => resolve(text)));
    const long = use('trigger-long-running-operation', { duration: 600, steps: 6000 });
    expect(await progress).toMatch(/^1 of 6000/);
    await tenon.stop();
    expect(await long).toMatchObject({ status: 'interrupted' });
    expect(await use('echo', { message: 'still here' })).toMatchObject({ status: 'done' });
  });
});
