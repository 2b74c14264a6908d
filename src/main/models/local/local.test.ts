import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { tempFolder } from '../../../../e2e/support/project.ts';
import { converse } from '../../../../e2e/support/vendor-server.ts';
import { packagePath } from '../../config/paths.ts';
import { downloadedModels, localFile } from './catalogue.ts';
import { historyOf } from './generate.ts';
import { grammarSchema, withoutPlaceholders } from './grammar.ts';
import { installLocal, planLocal, runtimeFolder } from './install.ts';

const weights = randomBytes(400_000);
const sha256 = createHash('sha256').update(weights).digest('hex');

async function listen(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A hub that redirects to its storage, as Hugging Face does. `send` decides how each download goes. */
async function hub({
  send = (response, bytes, _number) => response.end(bytes),
  ranges = true,
  checksum = sha256,
} = {}) {
  const asked = [];
  const tokens = { hub: new Set(), storage: new Set() };
  const storage = await listen(({ headers }, response) => {
    tokens.storage.add(headers.authorization);
    const [from, to = weights.length - 1] = ranges ? headers.range.match(/\d+/g).map(Number) : [0];
    const bytes = weights.subarray(from, to + 1);
    const range = ranges && { 'content-range': `bytes ${from}-${to}/${weights.length}` };
    response.writeHead(ranges ? 206 : 200, { 'content-length': bytes.length, ...range });
    if (headers.range === 'bytes=0-0') response.end(bytes);
    else send(response, bytes, asked.push(from));
  });
  const HF_ENDPOINT = await listen(({ url, headers }, response) => {
    tokens.hub.add(headers.authorization);
    if (url !== '/unsloth/Qwen3.5-9B-GGUF/resolve/main/Qwen3.5-9B-Q4_K_M.gguf') return response.writeHead(404).end();
    response.writeHead(302, { location: `${storage}/blob`, 'x-linked-etag': `"${checksum}"` }).end();
  });
  const machine = { home: tempFolder(), env: { HF_ENDPOINT, HF_TOKEN: 'hf_secret' } };
  mkdirSync(runtimeFolder(machine.home), { recursive: true });
  const progress = [];
  const install = (signal = new AbortController().signal) =>
    installLocal('local', machine, signal, (step) => progress.push(step));
  return { machine, asked, tokens, progress, install, path: localFile('local', machine).path };
}

describe('a download', () => {
  test('shows its size first, reports progress and keeps the token from the storage', async () => {
    const { machine, asked, tokens, progress, install, path } = await hub();
    expect((await planLocal('local', machine)).downloads).toEqual([{ label: 'Qwen3.5 9B', bytes: 400_000, done: 0 }]);
    expect(asked).toEqual([]);
    await install();
    expect(readFileSync(path).equals(weights)).toBe(true);
    expect(progress.slice(-2)).toMatchObject([
      { label: 'Downloading Qwen3.5 9B: 400 kB of 400 kB', fraction: 1 },
      { done: true },
    ]);
    expect([...tokens.hub, ...tokens.storage]).toEqual(['Bearer hf_secret', undefined]);
    expect(downloadedModels(machine.home)).toEqual([{ id: 'qwen3.5-9b', value: 'local:qwen3.5-9b' }]);
    expect((await planLocal('local', machine)).downloads).toEqual([]);
  });

  const halting = (response, bytes, number) =>
    number > 1 ? response.end(bytes) : response.write(bytes.subarray(0, 100_000));

  test.each([
    ['where it stopped', true, 100_000],
    ['from the start if the server knows no ranges', false, 0],
  ])('that was stopped resumes %s', async (_, ranges, from) => {
    const { machine, asked, install, path } = await hub({ send: halting, ranges });
    const stop = new AbortController();
    const first = install(stop.signal);
    await expect.poll(async () => (await planLocal('local', machine)).downloads[0].done).toBe(100_000);
    stop.abort(new Error('Stopped'));
    await expect(first).rejects.toThrow('Stopped');
    expect(downloadedModels(machine.home)).toEqual([]);
    await install();
    expect(asked).toEqual([0, from]);
    expect(readFileSync(path).equals(weights)).toBe(true);
  });

  test('goes on by itself when the connection drops', async () => {
    let open;
    const send = (response, bytes, number) => {
      open = response;
      halting(response, bytes, number);
    };
    const { machine, install, asked } = await hub({ send });
    const installed = install();
    await expect.poll(async () => (await planLocal('local', machine)).downloads[0].done).toBe(100_000);
    open.destroy();
    await installed;
    expect(asked).toEqual([0, 100_000]);
  });

  test('with a wrong checksum is deleted', async () => {
    const { install, path } = await hub({ checksum: '0'.repeat(64) });
    await expect(install()).rejects.toThrow('checksum');
    expect([existsSync(path), existsSync(`${path}.part`)]).toEqual([false, false]);
  });

  test('of a file that the hub lacks says so', async () => {
    await expect(planLocal('local:hf:a/b/c.gguf', (await hub()).machine)).rejects.toThrow(
      /c\.gguf \(404\)\. Check the name/,
    );
  });

  test('does not start while downloads are off', async () => {
    const { machine, tokens } = await hub();
    await expect((await converse({ model: 'local', download: false }, machine)).step('Go')).rejects.toThrow(
      'downloads are off',
    );
    expect(tokens.hub.size).toBe(0);
  });
});

test('the runtime is pinned whole, and nothing stays of an install that fails', async () => {
  const packages = JSON.parse(readFileSync(packagePath('resources/llama-packages.json'), 'utf8'));
  expect(packages.filter(({ integrity }) => !/^sha512-.{88}$/.test(integrity))).toEqual([]);
  const home = tempFolder();
  expect(runtimeFolder(home)).toContain(packages.find(({ name }) => name === 'node-llama-cpp').version);

  const env = { HOME: home, npm_config_registry: await listen((_, response) => response.end('Other bytes')) };
  await expect(installLocal('local', { home, env }, new AbortController().signal, () => {})).rejects.toThrow(
    /^Cannot install llama.cpp's runtime: .* does not match its checksum/,
  );
  expect(readdirSync(dirname(runtimeFolder(home)))).toEqual([]);
});

test.each(['local:nothing.gguf', 'local:hf:a/b/../../../c.gguf'])('%s is no model', (model) => {
  expect(() => localFile(model, { home: tempFolder(), env: {} })).toThrow(/no local model.*qwen3.5-9b/);
});

test('an optional argument may be null in the grammar, and is then left out', () => {
  const todo = z.object({ text: z.string().max(5000), state: z.enum(['open', 'done']).optional() });
  const schema = z.toJSONSchema(
    z.object({ todos: z.array(todo).max(50), note: z.string().nullable(), limit: z.int().optional() }),
  );
  const { todos, limit } = JSON.parse(JSON.stringify(grammarSchema(schema))).properties;
  expect(limit).toEqual({ oneOf: [{ type: 'null' }, { type: 'integer' }] });
  expect(todos.maxItems).toBeUndefined();
  expect(todos.items.properties).toEqual({
    text: { type: 'string' },
    state: { oneOf: [{ type: 'null' }, { enum: ['open', 'done'] }] },
  });
  expect(withoutPlaceholders({ todos: [{ text: 'a', state: null }], note: null, limit: null }, schema)).toEqual({
    todos: [{ text: 'a' }],
    note: null,
  });
});

test("a turn's steps become one response, each call with its result", () => {
  const messages = [
    { role: 'user', text: 'Go' },
    {
      role: 'assistant',
      text: 'Looking',
      reasoning: "another model's",
      calls: [{ id: 'c', name: 'read_file', arguments: '{"path":"a"}' }],
    },
    { role: 'tool', call: 'c', text: 'contents' },
    { role: 'assistant', text: 'Done', calls: [] },
    { role: 'user', text: 'More' },
  ];
  const call = {
    type: 'functionCall',
    name: 'read_file',
    params: { path: 'a' },
    result: 'contents',
    startsNewChunk: true,
  };
  expect(historyOf({ system: '', messages, tools: [], id: 'x' })).toEqual([
    { type: 'user', text: 'Go' },
    { type: 'model', response: ['Looking', call, 'Done'] },
    { type: 'user', text: 'More' },
    { type: 'model', response: [] },
  ]);
});
