import { imageSize } from 'image-size';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { imagesIn, png } from '../../../e2e/support/documents.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { packagePath } from '../config/paths.ts';

const refusal = (message, status = 400) => ({ error: { status, body: { error: { message } } } });
const notices = ({ events }) => events.flatMap((event) => (event.type === 'notice' ? event.text : []));
const mcpServers = (manner) => ({
  s: { command: process.execPath, args: [packagePath('e2e/fixtures/mcp/server.mjs'), manner] },
});

/** A server that plays `steps`, and refuses each request for which `objection` has a text. */
const picky =
  (objection, ...steps) =>
  (request) => {
    const said = objection(request);
    return said ? refusal(said) : (steps.shift() ?? 'Done.');
  };

describe('images', () => {
  const [good, bad] = [png(4, 4), png(5, 5)];
  const readBoth = { calls: ['good.png', 'bad.png'].map((path) => ({ name: 'read_file', args: { path } })) };
  const files = { 'good.png': good, 'bad.png': bad };
  const holdsBad = (request) => imagesIn(request).some((image) => image.equals(bad));

  test.each(['Could not process image', 'Bad request'])(
    'the one that a server refuses with "%s" is left out, also after a restart',
    async (said) => {
      const objection = (request) => holdsBad(request) && said;
      const first = await startTenon({ files, script: picky(objection, readBoth) });
      expect((await first.turn()).end.status).toBe('done');
      expect(imagesIn(first.model.requests.at(-1))).toEqual([good]);
      expect(first.model.results()[1]).toContain("left out: the model's server refused it");
      expect(notices(first)).toEqual([expect.stringMatching(`^The session goes on without an image.*${said}`)]);
      await first.close();

      const { env, root: location, session } = first;
      const second = await startTenon({ env, location, session, script: picky(objection) });
      expect((await second.turn()).end.status).toBe('done');
      expect(second.model.requests.map(imagesIn)).toEqual([[good]]);
    },
  );

  test('a model that takes none is told so, and the next model gets them', async () => {
    const blind = (request) => request.model === 'scripted' && imagesIn(request)[0] && 'content must be a string';
    const tenon = await startTenon({ files, script: picky(blind, readBoth) });
    expect((await tenon.turn()).end.status).toBe('done');
    expect(tenon.model.results().join()).toMatch(/left out.*left out/s);
    await tenon.client.request('sessions/configure', { session: tenon.session, patch: { model: 'other' } });
    await tenon.turn();
    expect(imagesIn(tenon.model.requests.at(-1))).toEqual([good, bad]);
  });

  test('a refusal with another cause costs no image', async () => {
    let broken = false;
    const tenon = await startTenon({ files, script: picky(() => broken && 'Bad request', readBoth) });
    await tenon.turn();
    broken = true;
    expect((await tenon.turn()).end).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('Bad request'),
    });
    broken = false;
    await tenon.turn();
    expect([imagesIn(tenon.model.requests.at(-1)), notices(tenon)]).toEqual([[good, bad], []]);
  });

  test('those of an MCP tool are checked and scaled', async () => {
    const images = [Buffer.from('not a picture'), png(9000, 9)].map((bytes) => bytes.toString('base64'));
    const script = [call('mcp__s__show', { images })];
    const tenon = await startTenon({ script, settings: { mcpServers: mcpServers('odd') } });
    await tenon.turn();
    expect(tenon.model.results()[0]).toContain('Image 1 cannot be shown: it is damaged');
    expect(imagesIn(tenon.model.requests[1]).map((image) => imageSize(image).width)).toEqual([2000]);
  });

  test('an attachment is scaled, and a broken one is refused while the user still has the message', async () => {
    const { client, session, model, events } = await startTenon();
    const send = (bytes) => () =>
      client.request('sessions/send', {
        session,
        text: 'See',
        images: [{ mediaType: 'image/gif', base64: bytes.toString('base64') }],
      });
    await expect(send(good.subarray(0, 40))()).rejects.toThrow('Image 1 cannot be shown: it is damaged');
    expect(events).toEqual([]);
    await followTurn(client, session, send(png(9, 9000)));
    expect(imageSize(imagesIn(model.requests[0])[0]).height).toBe(2000);
    expect(JSON.stringify(model.requests[0])).toContain('data:image/png');
  });
});

describe("tools' schemas", () => {
  const load = call('tools_load', { group: 'mcp' });
  const start = (script) => startTenon({ script, settings: { mcpServers: mcpServers('odd') } });
  const toolsIn = (request) => Object.fromEntries(request.tools.map(({ function: tool }) => [tool.name, tool]));
  const placeOf = (request, text) =>
    request.tools.findIndex((tool) => JSON.stringify(tool.function.parameters).includes(text));

  test('are sent as objects with no alternatives at the top, and a faulty one costs no other', async () => {
    const tenon = await start([load, call('mcp__s__either', { id: 1 })]);
    await tenon.turn();
    const tools = toolsIn(tenon.model.requests[1]);
    expect(tools.mcp__s__either.parameters).toMatchObject({
      type: 'object',
      properties: { id: { type: 'integer' }, tags: { type: 'array', items: {} } },
      description: 'Give id, or tags.',
    });
    expect(tools.mcp__s__either.parameters).not.toHaveProperty('oneOf');
    expect(tools.mcp__s__none.parameters).toEqual({ type: 'object', properties: {} });
    expect(Object.keys(tools)).toContain('mcp__s__pid');
    expect(tenon.model.results()[1]).toBe('The server ran either.');
  });

  test.each([
    ['its name', () => "Invalid schema for function 'mcp__s__strange': bad pattern"],
    ['its place', (place) => `tools.${place}.custom.input_schema: JSON schema is invalid`],
    ['nothing', () => 'Bad request'],
  ])('one that is refused, naming %s, is made simpler and still works', async (naming, said) => {
    const objection = (request) =>
      placeOf(request, 'patternProperties') >= 0 && said(placeOf(request, 'patternProperties'));
    const tenon = await start(picky(objection, load, call('mcp__s__strange')));
    expect((await tenon.turn()).end.status).toBe('done');
    expect(tenon.model.results()[1]).toBe('The server ran strange.');
    expect(tenon.model.requests).toHaveLength(4);
    const which = naming === 'nothing' ? /simpler schema for \d+ tools/ : /simpler schema for mcp__s__strange\./;
    expect(notices(tenon)).toEqual([expect.stringMatching(which)]);
  });

  test('a tool that is refused in every form is left out alone', async () => {
    const tenon = await start(
      picky((request) => toolsIn(request).mcp__s__strange && 'Invalid function mcp__s__strange', load),
    );
    expect((await tenon.turn()).end.status).toBe('done');
    expect(Object.keys(toolsIn(tenon.model.requests.at(-1)))).toContain('mcp__s__either');
    expect(notices(tenon)).toEqual([expect.stringContaining('goes on without mcp__s__strange.')]);
  });

  test('a refused schema and a refused image in one request are both found', async () => {
    const objection = (request) =>
      (placeOf(request, 'patternProperties') >= 0 && 'Invalid schema') || (imagesIn(request)[0] && 'Invalid image');
    const both = { calls: [...load.calls, { name: 'mcp__s__show', args: { images: [png(2, 2).toString('base64')] } }] };
    const tenon = await start(picky(objection, both));
    expect((await tenon.turn()).end.status).toBe('done');
    expect(notices(tenon)).toEqual([expect.stringContaining('without an image and with a simpler schema')]);
  });
});

describe('a silent server', () => {
  afterEach(() => vi.useRealTimers());
  const silence = () => undefined;

  async function waiting(script, begin = (tenon) => tenon.turn()) {
    const tenon = await startTenon({ script });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    const turn = begin(tenon);
    await expect.poll(() => tenon.model.requests).toHaveLength(1);
    const ask = (method, more = {}) => tenon.client.request(method, { session: tenon.session, ...more });
    const activity = async () => (await ask('sessions/open')).live.activity;
    return { ...tenon, turn, ask, activity };
  }

  test('is named after 20 seconds, and Retry asks again at once', async () => {
    const tenon = await waiting([silence, 'Here.']);
    expect([await tenon.activity(), tenon.live().startedAt]).toEqual([undefined, expect.any(Number)]);
    vi.advanceTimersByTime(20_000);
    expect((await tenon.activity()).text).toBe(`scripted at ${new URL(tenon.model.url).host} has sent nothing`);
    await tenon.ask('sessions/retry');
    expect(await tenon.turn).toMatchObject({ text: 'Here.', end: { status: 'done', steps: 1 } });
    expect(await tenon.activity()).toBeUndefined();
  });

  test('in the middle of a reply gives way to another model at once, and the half reply is dropped', async () => {
    const tenon = await waiting([{ text: 'Half', hold: true }, 'Whole.']);
    await expect.poll(() => tenon.events.some(({ type }) => type === 'streamed')).toBe(true);
    vi.advanceTimersByTime(20_000);
    await tenon.ask('sessions/configure', { patch: { model: 'other' } });
    expect((await tenon.turn).text).toBe('Whole.');
    expect(tenon.model.requests[1].model).toBe('other');
    expect(tenon.model.requests[1].messages.map(textOf).join()).not.toContain('Half');
    expect(tenon.events.map(({ type }) => type)).toContain('discarded');
  });

  test('is not one that is writing a long call, and that call outlasts a change of model', async () => {
    let response;
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    const keepOpen = (_, open) => {
      response = open.writeHead(200);
    };
    const tenon = await waiting([keepOpen]);
    vi.advanceTimersByTime(15_000);
    send({ tool_calls: [{ index: 0, id: 'a', function: { name: 'time_now', arguments: '{}' } }] });
    await new Promise((resolve) => setTimeout(resolve, 200));
    vi.advanceTimersByTime(15_000);
    expect(await tenon.activity()).toBeUndefined();
    await tenon.ask('sessions/configure', { patch: { model: 'other' } });
    send({}, 'tool_calls');
    response.end();
    await tenon.turn;
    expect(tenon.results().map(({ tool }) => tool)).toEqual(['time_now']);
  });
});
