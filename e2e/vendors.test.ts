import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli, startCli } from './support/cli.ts';
import { needs } from './support/needs.ts';
import { makeProject, tempFolder, testEnv, writeFiles } from './support/project.ts';
import { answerIn } from './support/vendor-formats.ts';
import { startVendorProxy } from './support/vendor-proxy.ts';
import { refusal, startVendor } from './support/vendor-server.ts';

const read = { name: 'read_file', arguments: '{"path":"a.txt"}' };
const readsThenAnswers = (request, response) =>
  request.raw
    ? answerIn(request, response, request.raw.includes('pelican') ? { text: 'Done.' } : { call: read })
    : { json: { data: [] } };

function project(more = {}) {
  const options = { cwd: makeProject({ 'a.txt': 'pelican\n' }), env: testEnv(more) };
  const tenon = (args, env = {}) => runCli(args, { ...options, env: { ...options.env, ...env } });
  return { ...options, tenon };
}

/** The clouds' SDKs would otherwise ask the machine's metadata service who they are. */
const noMetadata = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };

async function behindProxy(handler, env = {}) {
  const proxy = await startVendorProxy(handler);
  onTestFinished(proxy.close);
  return { requests: proxy.requests, ...project({ ...proxy.env, ...noMetadata, ...env }) };
}

describe.runIf(needs('openssl'))('the built command, through a proxy,', () => {
  test.each([
    ['claude-opus-5', 'ANTHROPIC_API_KEY', 'api.anthropic.com/v1/messages', 'x-api-key'],
    ['openai:gpt-5', 'OPENAI_API_KEY', 'api.openai.com/v1/responses'],
    [
      'gemini-3.5-flash',
      'GOOGLE_API_KEY',
      'generativelanguage.googleapis.com/v1beta/models/gemini-3.5-flash:stream',
      'x-goog-api-key',
    ],
    [
      'vertex:gemini-3.5-flash',
      'GOOGLE_CLOUD_API_KEY',
      'aiplatform.googleapis.com/v1/publishers/google/models/',
      'x-goog-api-key',
    ],
    ['bedrock:amazon.nova-pro-v1:0', 'AWS_BEARER_TOKEN_BEDROCK', 'bedrock-runtime.eu-west-1.amazonaws.com/model/'],
    ['azure:gpt-5', 'AZURE_OPENAI_API_KEY', 'me.openai.azure.com/openai/v1/responses', 'api-key'],
    ['openrouter:anthropic/claude-opus-5', 'OPENROUTER_API_KEY', 'openrouter.ai/api/v1/messages', 'x-api-key'],
    ['together:deepseek-ai/DeepSeek-V4.1-Flash', 'TOGETHER_API_KEY', 'api.together.ai/v1/chat/completions'],
    ['deepseek:deepseek-v4-pro', 'DEEPSEEK_API_KEY', 'api.deepseek.com/chat/completions'],
    ['mistral:mistral-large-latest', 'MISTRAL_API_KEY', 'api.mistral.ai/v1/chat/completions'],
  ])('works with %s, at its list price', async (model, variable, address, header = 'authorization') => {
    const env = {
      [variable]: 'the-key',
      AWS_REGION: 'eu-west-1',
      AZURE_OPENAI_RESOURCE_NAME: 'me',
      GOOGLE_CLOUD_PROJECT: 'p',
    };
    const { tenon, requests } = await behindProxy(readsThenAnswers, env);
    const { stdout, stderr, code } = await tenon(['run', 'Read a.txt', '--model', model, '--output', 'json']);
    expect(code, stderr + stdout).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ text: 'Done.', steps: 2, usage: { input: 200, output: 14 } });
    expect(JSON.parse(stdout).usage.cost).toBeGreaterThan(0);
    const [{ headers, path, raw }] = requests;
    expect((headers.host + path).slice(0, address.length)).toBe(address);
    expect(headers[header]).toMatch(/^(Bearer )?the-key$/);
    expect(raw.includes('cache_control')).toBe(model.includes('claude'));
    expect(raw).not.toMatch(/"disabled"|"enabled":false|"effort":"none"|"thinkingBudget":0|"fallbacks"|"thread"/);
  });

  test("uses the clouds' own credentials where it has no key, and says what is missing", async () => {
    const { tenon, requests, env } = await behindProxy((request, response) =>
      request.path === '/token'
        ? { json: { access_token: 'from-gcloud', expires_in: 3600 } }
        : readsThenAnswers(request, response),
    );
    const bedrock = ['run', 'Go', '--model', 'bedrock:amazon.nova-pro-v1:0'];
    const vertex = ['run', 'Go', '--model', 'vertex:gemini-3.5-flash'];
    expect(await tenon(bedrock)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/No request could be made.*credentials/),
    });
    expect(await tenon(vertex)).toMatchObject({ code: 1, stderr: expect.stringContaining('GOOGLE_CLOUD_PROJECT') });

    writeFiles(env.HOME, {
      '.aws/credentials': '[default]\naws_access_key_id = mine\naws_secret_access_key = secret\n',
      'gcloud.json': JSON.stringify({
        type: 'authorized_user',
        client_id: 'i',
        client_secret: 's',
        refresh_token: 'r',
      }),
    });
    expect((await tenon(bedrock)).stdout).toBe('Done.\n');
    expect(requests.at(-1).headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=mine\//);
    const google = { GOOGLE_CLOUD_PROJECT: 'p', GOOGLE_APPLICATION_CREDENTIALS: join(env.HOME, 'gcloud.json') };
    expect(await tenon(vertex, google)).toMatchObject({ stdout: 'Done.\n' });
    expect(requests.at(-1)).toMatchObject({
      path: expect.stringContaining('/projects/p/locations/global/'),
      headers: { authorization: 'Bearer from-gcloud' },
    });
  });

  test('sends the effort that is set, and no limit on the reply that is not', async () => {
    const { tenon, requests, env } = await behindProxy(readsThenAnswers);
    writeFiles(env.TENON_HOME, { 'config.json': '{"reasoningEffort":"high"}' });
    await tenon(['run', 'Go', '--model', 'openrouter:openai/gpt-5']);
    expect(requests[0].body.reasoning).toEqual({ effort: 'high' });
    expect(Object.keys(requests[0].body).join()).not.toContain('max');
  });

  test('asks OpenRouter to cache a Claude model that is newer than the catalogue', async () => {
    const { tenon, requests } = await behindProxy(readsThenAnswers);
    expect((await tenon(['run', 'Go', '--model', 'openrouter:anthropic/claude-next'])).stdout).toBe('Done.\n');
    expect(requests[0].body.cache_control).toEqual({ type: 'ephemeral' });
  });

  /** Like OpenAI, it takes each refresh token once. The first access token is about to expire. */
  function chatGpt() {
    let issued = 0;
    return (request, response) => {
      if (request.headers.host !== 'auth.openai.com') return readsThenAnswers(request, response);
      if (issued > 0 && !request.raw.includes(`refresh-${issued}`)) return refusal('invalid_grant');
      const tokens = { access_token: `access-${++issued}`, refresh_token: `refresh-${issued}`, id_token: 'id' };
      return { json: { ...tokens, scope: 'chatgpt.tokens.use.direct', expires_in: issued > 1 ? 3600 : 1 } };
    };
  }

  /** Starts `tenon login`, and returns the query of the page that it shows. */
  async function login(name, options) {
    const started = startCli(['login', name], options);
    onTestFinished(() => started.child.kill());
    await expect.poll(() => started.printed.stderr).toContain('Paste');
    return { ...started, query: new URL(/https:\S+/.exec(started.printed.stderr)[0]).searchParams };
  }

  test('signs in to ChatGPT, renews the token once for two processes, and signs out', async () => {
    const { tenon, requests, cwd, env } = await behindProxy(chatGpt(), { OPENAI_API_KEY: 'sk-metered' });
    const { query, done } = await login('openai', { cwd, env });
    expect(query.get('agent_name_hint')).toBe('Tenon');
    await fetch(`${query.get('redirect_uri')}?code=c&client_id=app&state=${query.get('state')}`);
    expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('Signed in to ChatGPT') });
    const keys = join(env.TENON_HOME, 'secrets', 'keys.json');
    expect(statSync(keys).mode & 0o077).toBe(0);

    const run = () => tenon(['run', 'Go', '--model', 'openai:gpt-5', '--output', 'json']);
    const used = () => new Set(requests.splice(0).flatMap(({ headers }) => headers.authorization ?? []));
    const results = await Promise.all([run(), run()]);
    expect(results.map(({ stdout }) => JSON.parse(stdout).usage)).toEqual(
      Array(2).fill({ input: 200, output: 14, cached: 0 }),
    );
    expect(requests.filter(({ raw }) => raw.includes('grant_type=refresh_token'))).toHaveLength(1);
    expect(used()).toEqual(new Set(['Bearer access-2']));

    const elsewhere = await startVendor(readsThenAnswers);
    writeFiles(env.TENON_HOME, {
      'config.json': JSON.stringify({ providers: { openai: { baseUrl: elsewhere.url } } }),
    });
    await run();
    expect(elsewhere.requests[0].headers.authorization).toBeUndefined();
    writeFiles(env.TENON_HOME, { 'config.json': '{}' });

    expect((await tenon(['logout', 'openai'])).stdout).toBe('Signed out of ChatGPT.\n');
    expect(readFileSync(keys, 'utf8')).not.toContain('refresh-');
    await run();
    expect(used()).toEqual(new Set(['Bearer sk-metered']));
  });

  test('says to sign in again when the token cannot be renewed, and does not spend the key instead', async () => {
    const { tenon, requests, env } = await behindProxy(() => refusal('invalid_grant'), {
      OPENAI_API_KEY: 'sk-metered',
    });
    const key = JSON.stringify({ type: 'oauth', access: 'a', refresh: 'r', clientId: 'app', expires: 1 });
    writeFiles(env.TENON_HOME, {
      'secrets/keys.json': JSON.stringify({ 'https://api.openai.com/v1 sign-in': { key } }),
    });
    expect(await tenon(['run', 'Go', '--model', 'gpt-5'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('tenon login openai'),
    });
    expect(requests.map(({ headers }) => headers.host)).toEqual(['auth.openai.com']);
  });

  test('signs in to OpenRouter with a pasted address, and keeps nothing of a sign-in that is interrupted', async () => {
    const { tenon, requests, cwd, env } = await behindProxy((request, response) =>
      request.path.endsWith('/auth/keys')
        ? { json: { key: `for-${request.body.code}` } }
        : readsThenAnswers(request, response),
    );
    const interrupted = await login('openrouter', { cwd, env });
    interrupted.child.kill('SIGINT');
    expect((await interrupted.done).code).toBe(130);
    expect((await tenon(['logout', 'openrouter'])).stdout).toContain('not signed in');

    expect((await runCli(['login', 'openrouter'], { cwd, env, input: '\nhttp://127.0.0.1/back?code=c7\n' })).code).toBe(
      0,
    );
    expect(JSON.parse(readFileSync(join(env.TENON_HOME, 'config.json'), 'utf8')).providers).toEqual({ openrouter: {} });
    await tenon(['run', 'Go', '--model', 'openrouter:any/model']);
    expect(requests[1].headers.authorization).toBe('Bearer for-c7');
  });
});

test('a vendor that does not let other apps sign in is refused, with what to do', async () => {
  expect(await project().tenon(['login', 'anthropic'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ANTHROPIC_API_KEY'),
  });
});

test('a call in a reply that the model declined does not run, and its tokens are counted', async () => {
  const call = { name: 'write_file', arguments: '{"path":"b.txt","content":"b"}' };
  const vendor = await startVendor((request, response) => answerIn(request, response, { call, reason: 'refusal' }));
  const { tenon, cwd } = project({ TENON_BASE_URL: vendor.url, TENON_MODEL: 'm', TENON_API: 'anthropic' });
  const { code, stdout, stderr } = await tenon(['run', 'Go', '--approval', 'auto', '--output', 'json']);
  expect([code, existsSync(join(cwd, 'b.txt'))]).toEqual([1, false]);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'failed', usage: { input: 100 } });
  expect(stdout + stderr).toContain('The model declined');
});

test('a spending cap on a model without a price says, once, that it cannot be enforced', async () => {
  const { tenon, env } = project({ TENON_BASE_URL: (await startVendor(readsThenAnswers)).url, TENON_MODEL: 'm' });
  const warnings = async () => (await tenon(['run', 'Go', '--max-cost', '1'])).stderr.match(/cannot be enforced.*/g);
  expect(await warnings()).toEqual([expect.stringContaining('"prices"')]);
  writeFiles(env.TENON_HOME, { 'config.json': '{"prices":{"m":{"input":1,"output":1}}}' });
  expect(await warnings()).toBeNull();
});

test("a server of one's own does not load the vendors' library", async () => {
  const { tenon } = project({ TENON_BASE_URL: (await startVendor(readsThenAnswers)).url, TENON_MODEL: 'm' });
  const folder = tempFolder();
  writeFiles(folder, {
    'watch.cjs': `const fs = require('node:fs');
      process.on('exit', () => {
        const holdsIt = (file) => fs.readFileSync(file, 'latin1').includes('AssistantMessageEventStream');
        if (Object.keys(require.cache).filter((file) => file !== __filename).some(holdsIt))
          fs.writeSync(2, 'the library was loaded');
      });`,
  });
  const run = (api) => tenon(['run', 'Go', '--api', api], { NODE_OPTIONS: `--require ${join(folder, 'watch.cjs')}` });
  expect(await run('chat')).toMatchObject({ stdout: 'Done.\n', stderr: expect.not.stringContaining('library') });
  expect((await run('anthropic')).stderr).toContain('the library was loaded');
});
