import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  converse,
  delta,
  end,
  frame,
  readFile,
  refusal,
  says,
  startVendor,
} from '../../../../e2e/support/vendor-server.ts';
import { ChatAssembly } from './chat-stream.ts';

const fragment = (fields, name?, args?) => delta({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const calling = (id = 'c1', more = {}) => [
  fragment({ index: 0, id, ...more }, 'read_file', '{"path":"a"}'),
  ...end('tool_calls'),
];
const assistants = ({ body }) => body.messages.filter(({ role }) => role === 'assistant');
const image = { mediaType: 'image/png', base64: 'AAAA' };

async function replyTo(events) {
  const vendor = await startVendor(() => events);
  return (await converse({ baseUrl: vendor.url })).step('Go');
}

describe('calls', () => {
  test('are put together from fragments without id or name, sent a byte at a time', async () => {
    const events = [
      fragment({ index: 1, id: 'c1' }, 'read_file', '{"pa'),
      fragment({ index: 1, id: '' }, '', 'th":"é'),
      fragment({ index: 1 }, undefined, '.txt"}'),
      ...end('tool_calls'),
    ];
    const vendor = await startVendor(async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const byte of Buffer.from(`: PROCESSING\n\n${frame(events)}`.replaceAll('\n', '\r\n'))) {
        await new Promise((written) => response.write(Buffer.of(byte), written));
      }
      response.end();
    });
    const { calls } = await (await converse({ baseUrl: vendor.url })).step('Go');
    expect(calls).toEqual([{ id: 'c1', name: 'read_file', arguments: '{"path":"é.txt"}' }]);
  });

  const whole = (first, second) => [fragment(first, 'a', '{"n":1}'), fragment(second, 'a', '{"n":2}')];
  test.each([
    ['always index 0', whole({ index: 0, id: 'x' }, { index: 0, id: 'y' })],
    ['no index', whole({ id: 'x' }, { id: 'y' })],
    ['no index and an empty id', whole({ id: '' }, { id: '' })],
    ['one id for both', whole({ index: 0, id: 'x' }, { index: 1, id: 'x' })],
    ['arguments as an object', [fragment({ id: 'x' }, 'a', { n: 1 }), fragment({ id: 'y' }, 'a', { n: 2 })]],
  ])('stay apart and get ids of their own with %s', async (_, events) => {
    const { calls, finish } = await replyTo([...events, ...end('stop')]);
    expect(calls.map((call) => call.name + call.arguments)).toEqual(['a{"n":1}', 'a{"n":2}']);
    expect(new Set(calls.map(({ id }) => id || undefined).filter(Boolean)).size).toBe(2);
    expect(finish).toBe('stop');
  });

  test('get a new id when the server repeats one from an earlier step', async () => {
    const { step } = await converse({ baseUrl: (await startVendor(() => calling('call_0'))).url });
    expect((await step('Go')).calls[0].id).toBe('call_0');
    expect((await step()).calls[0].id).not.toBe('call_0');
  });

  test('that are cut off are passed on as they are', async () => {
    const reply = await replyTo([fragment({ index: 0, id: 'c' }, 'write_file', '{"content":"hal'), ...end('length')]);
    expect(reply).toMatchObject({ finish: 'length', calls: [{ arguments: '{"content":"hal' }] });
  });

  const written = '{"name":"read_file","arguments":{"path":"a"}}';
  test.each([
    `Looking.\n<tool_call>\n${written}\n</tool_call>`,
    `Looking.\n[TOOL_REQUEST]${written}[END_TOOL_REQUEST]`,
    `Looking.\n<tool_call>[${written}]</tool_call>`,
  ])('are recovered from %j', async (text) => {
    expect(await replyTo(says(text))).toMatchObject({
      text: 'Looking.',
      calls: [{ name: 'read_file', arguments: '{"path":"a"}' }],
    });
  });

  test.each([
    `\`\`\`\n<tool_call>${written}</tool_call>`,
    `<tool_call>${written}</tool_call> is the syntax`,
    '<tool_call>{"name":"other"}</tool_call>',
  ])('are not read into %j', async (text) => expect(await replyTo(says(text))).toMatchObject({ text, calls: [] }));

  test('to a tool with an illegal name go by a legal one', async () => {
    const vendor = await startVendor(({ body }) => [
      fragment({ id: 'c' }, body.tools[0].function.name, '{}'),
      ...end(),
    ]);
    const { step } = await converse({ baseUrl: vendor.url });
    const tools = [{ ...readFile, name: `fs.${'read'.repeat(20)}` }];
    expect((await step('Go', { tools })).calls[0].name).toBe(tools[0].name);
    await step(undefined, { tools });
    expect(assistants(vendor.requests[1])[0].tool_calls[0].function.name).toMatch(/^[\w-]{1,64}$/);
  });
});

describe('reasoning', () => {
  const thinking = [delta({ reasoning_content: 'look first', reasoning: 'look first' }), ...calling()];
  const demanding = (request) =>
    assistants(request).every((message) => 'reasoning_content' in message)
      ? thinking
      : refusal('The `reasoning_content` in the thinking mode must be passed back to the API.');
  const refusing = (request) =>
    assistants(request).some((message) => 'reasoning_content' in message)
      ? refusal("property 'reasoning_content' is unsupported")
      : thinking;

  test('is shown apart, goes back to its model after a restart, and is left out for another', async () => {
    const [a, b] = await Promise.all([startVendor(demanding), startVendor(refusing)]);
    const providers = { a: { baseUrl: a.url }, b: { baseUrl: b.url } };
    const first = await converse({ providers, model: 'a:one' });
    await first.step('Go');
    expect(first.heard).toMatchObject({ text: '', reasoning: 'look first' });

    const restarted = await converse({ providers, model: 'a:one' }, first);
    await restarted.step();
    expect(a.requests.map((request) => assistants(request)[0]?.reasoning_content)).toEqual([undefined, 'look first']);

    const switched = await converse({ providers, model: 'b:two' }, restarted);
    await switched.step();
    expect(b.requests).toHaveLength(1);

    await (await converse({ providers, model: 'a:one' }, switched)).step();
    expect(assistants(a.requests.at(-1)).map((message) => message.reasoning_content)).toEqual([
      'look first',
      'look first',
      '',
    ]);
  });

  test('is withheld from a server that refuses its own, after one refusal', async () => {
    const vendor = await startVendor(refusing);
    const { step } = await converse({ baseUrl: vendor.url });
    for (const text of ['Go', undefined, undefined]) await step(text);
    expect(vendor.requests).toHaveLength(4);
  });

  test.each([
    ['deepseek-r1:8b', undefined],
    ['deepseek-v4-pro', 'look first'],
  ])('goes back to %s as %s at the first try', async (model, echoed) => {
    const vendor = await startVendor(() => thinking);
    const { step } = await converse({ baseUrl: vendor.url, model });
    await step('Go');
    await step('More');
    expect(assistants(vendor.requests[1])[0].reasoning_content).toBe(echoed);
  });

  test("in OpenRouter's blocks goes back whole, with its signature", async () => {
    const piece = (fields) =>
      delta({ reasoning: fields.text, reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
    const sealed = { type: 'reasoning.encrypted', index: 1, data: 'xyz' };
    const vendor = await startVendor(() => [
      piece({ text: 'a' }),
      piece({ text: 'b' }),
      piece({ signature: 's' }),
      delta({ reasoning_details: [sealed] }),
      ...calling(),
    ]);
    const { step } = await converse({ baseUrl: vendor.url });
    expect((await step('Go')).reasoning).toBe('ab');
    await step();
    expect(assistants(vendor.requests[1])[0].reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'ab', signature: 's' },
      sealed,
    ]);
  });

  test("Gemini gets its signature back though it came alone, and the placeholder on another model's call", async () => {
    const extra_content = { google: { thought_signature: 'sig' } };
    const gemini = await startVendor((request) =>
      assistants(request).some((message) => !message.tool_calls[0].extra_content)
        ? { status: 400, json: [{ error: { message: 'Function call is missing a thought_signature' } }] }
        : [fragment({ id: '' }, 'read_file', '{}'), delta({ tool_calls: [{ extra_content }] }), ...end('stop')],
    );
    const foreign = await converse({ baseUrl: (await startVendor(() => calling())).url, model: 'other' });
    await foreign.step('Go');
    const { step } = await converse({ baseUrl: gemini.url }, foreign);
    expect((await step()).calls).toHaveLength(1);
    await step();
    const signatures = assistants(gemini.requests.at(-1)).map(
      (message) => message.tool_calls[0].extra_content.google.thought_signature,
    );
    expect(signatures).toEqual(['skip_thought_signature_validator', 'sig']);
  });
});

describe('requests', () => {
  test('extend the last byte for byte, and reuse connections', async () => {
    const vendor = await startVendor((_request, _response, number) => [
      delta({ reasoning: 'hm' }),
      ...calling(`c${number}`),
    ]);
    const { step } = await converse({ baseUrl: vendor.url });
    for (const text of ['Go', undefined, 'More', undefined, undefined, undefined]) await step(text);
    vendor.requests.reduce((last, next) => {
      expect(next.raw.startsWith(last.raw.slice(0, -2))).toBe(true);
      return next;
    });
    expect(vendor.sockets.size).toBeLessThan(vendor.requests.length);
  });

  function mistral({ body }) {
    if (body.stream_options)
      return {
        status: 422,
        json: { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] },
      };
    const ids = body.messages.flatMap(
      (message) => message.tool_call_id ?? message.tool_calls?.map(({ id }) => id) ?? [],
    );
    if (ids.some((id) => !/^[a-z0-9]{9}$/i.test(id)))
      return refusal('Tool call id must be a-z, A-Z, 0-9, with a length of 9.');
    return /tool,user/.test(body.messages.map(({ role }) => role).join())
      ? refusal("Unexpected role 'user' after role 'tool'")
      : says('ok');
  }

  test.each([
    ['by its name', 'mistral', 1],
    ['from its refusals', 'gateway', 4],
  ])("follow Mistral's rules, known %s", async (_, name, requests) => {
    const foreign = await converse({
      baseUrl: (await startVendor(() => calling('toolu_01QE1WLsSVp5hy5Q3GmGTmjP'))).url,
    });
    await foreign.step('Go');
    const vendor = await startVendor(mistral);
    const { step } = await converse({ providers: { [name]: { baseUrl: vendor.url } }, model: `${name}:m` }, foreign);
    expect((await step('And?')).text).toBe('ok');
    expect(vendor.requests).toHaveLength(requests);
  });

  const results = [
    {
      role: 'assistant',
      text: '',
      calls: ['a', 'b'].map((id) => ({ id: id.repeat(50), name: 'read_file', arguments: '{}' })),
    },
    { role: 'tool', call: 'a'.repeat(50), text: 'cut \ud83d', images: [image] },
    { role: 'tool', call: 'b'.repeat(50), text: '\\ud83d 😀' },
  ];

  test("carry a result's image after all results, with short ids and well-formed text", async () => {
    const vendor = await startVendor(() => says('ok'));
    await (await converse({ baseUrl: vendor.url }, { messages: results })).step();
    const [, assistant, first, second, user] = vendor.requests[0].body.messages;
    expect([first.tool_call_id, second.tool_call_id]).toEqual(assistant.tool_calls.map(({ id }) => id.slice(0, 40)));
    expect([first.content, second.content]).toEqual(['cut \ufffd', '\\ud83d 😀']);
    expect(user.content[1].image_url.url).toBe('data:image/png;base64,AAAA');
  });

  test.each([
    "JSON schema conversion failed:\nPattern must start with '^' and end with '$'",
    'Failed to initialize samplers: failed to parse grammar',
  ])('lose the bounds in their schemas after %j', async (message) => {
    const vendor = await startVendor(({ raw }) => (raw.includes('maxLength') ? refusal(message) : says('ok')));
    const properties = { pattern: { type: 'string', pattern: 'a+', maxLength: 2000 }, format: { enum: ['a'] } };
    const { step } = await converse({ baseUrl: vendor.url });
    await step('Go', { tools: [{ name: 'find', description: '', parameters: { properties, required: ['pattern'] } }] });
    expect(vendor.requests[1].body.tools[0].function.parameters).toEqual({
      properties: { pattern: { type: 'string' }, format: { enum: ['a'] } },
      required: ['pattern'],
    });
  });

  test('keep to the number of tools that a server takes, and say so', async () => {
    const tooMany = refusal("Invalid 'tools': array too long. Expected an array with maximum length 128, but got 200.");
    const vendor = await startVendor(({ body }) => (body.tools.length > 128 ? tooMany : says('ok')));
    const tools = Array.from({ length: 200 }, (_, at) => ({ name: `tool_${at}`, description: '', parameters: {} }));
    const { step, heard } = await converse({ baseUrl: vendor.url });
    for (const text of ['Go', 'More']) await step(text, { tools });
    expect(vendor.requests.map(({ body }) => body.tools.length)).toEqual([200, 128, 128]);
    expect(heard.notices).toEqual([expect.stringMatching(/the last 72 are left out/)]);
  });

  test('leave images out for a model that cannot see, and say so', async () => {
    const vendor = await startVendor(({ raw }) =>
      raw.includes('image_url') ? refusal('image input is not supported', 500) : says('ok'),
    );
    const { step, heard } = await converse({ baseUrl: vendor.url }, { messages: results });
    expect((await step()).text).toBe('ok');
    expect(heard.notices).toEqual(['m cannot see images, so they are left out.']);
  });
});

test('usage is found inside the choice, and a whole reply is taken for a stream', async () => {
  const choice = {
    message: { content: 'hi' },
    finish_reason: 'stop',
    usage: { prompt_tokens: 9, completion_tokens: 2, cached_tokens: 4 },
  };
  expect(await replyTo({ json: { choices: [choice] } })).toMatchObject({
    text: 'hi',
    usage: { input: 9, output: 2, cached: 4 },
  });
});

test('any reply survives any cutting, in the manner of any server', () => {
  const cuts = fc.array(fc.nat(), { maxLength: 6 });
  const pieces = (text, at) => {
    const places = [...new Set([0, ...at.map((place) => place % (text.length || 1)), text.length])].sort(
      (a, b) => a - b,
    );
    return places.slice(1).map((place, index) => text.slice(places[index], place));
  };
  const call = fc.record({
    name: fc.constantFrom('read_file', 'grep'),
    args: fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
    cuts,
  });
  const manner = fc.record({
    index: fc.constantFrom('counted', 'from one', 'zero', 'absent'),
    id: fc.constantFrom('first', 'always', 'empty later', 'never'),
    name: fc.constantFrom('first', 'always', 'empty later', 'in pieces'),
    interleaved: fc.boolean(),
    tagged: fc.boolean(),
  });
  const words = fc.string({ unit: fc.constantFrom('a', 'é', '<', '</th', '>', ' ', '😀') }).map((text) => `x${text}`);

  function fragments({ name, args, cuts: at }, number, style) {
    const index = { counted: number, 'from one': number + 1, zero: 0 }[style.index];
    const names = style.name === 'in pieces' ? [name.slice(0, 2), name.slice(2)] : [name];
    const parts = [...names.slice(1).map(() => ''), ...pieces(JSON.stringify(args), at)];
    return parts.map((part, place) => {
      const id =
        style.id === 'never'
          ? ''
          : place === 0 || style.id === 'always'
            ? `c${number}`
            : { 'empty later': '' }[style.id];
      return fragment({ index, id }, names[place] ?? { always: name, 'empty later': '' }[style.name], part);
    });
  }

  const property = fc.property(
    words,
    words,
    fc.array(call, { maxLength: 3 }),
    manner,
    cuts,
    (thought, text, calls, style, at) => {
      const spoken = style.tagged
        ? pieces(`<think>${thought}</think>\n${text}`, at).map((content) => delta({ content }))
        : [delta({ reasoning: thought }), ...pieces(text, at).map((content) => delta({ content }))];
      const each = calls.map((one, number) => fragments(one, number, style));
      const mixed = style.interleaved && /counted|one/.test(style.index);
      const ordered = each
        .flatMap((list) => list.map((event, place) => ({ event, place })))
        .sort((a, b) => (mixed ? a.place - b.place : 0));
      let streamed = '';
      const assembly = new ChatAssembly({ text: (more) => (streamed += more) });
      for (const event of [...spoken, ...ordered.map(({ event }) => event), end()[0]]) assembly.add(event);
      const answer = assembly.finish(true);
      expect([answer.reasoning, answer.text, streamed]).toEqual([thought, text, text]);
      expect(answer.calls.map((one) => [one.name, one.arguments])).toEqual(
        calls.map((one) => [one.name, JSON.stringify(one.args)]),
      );
    },
  );
  fc.assert(property, { seed: 5, numRuns: 600 });
});
