import { describe, expect, test } from 'vitest';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { ReplyText } from './reply-text.ts';
import { withWrittenCalls } from './written-calls.ts';

const tools = [{ name: 'read_file' }, { name: 'write_file' }];
const callsIn = (text) =>
  withWrittenCalls({ text, calls: [] }, tools).calls.map(({ name, arguments: json }) => [name, JSON.parse(json)]);

describe('a call that was left in the text', () => {
  test.each([
    'Looking. <function=read_file><parameter=path>a</parameter></function>',
    '<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>',
    '<function=read_file>{"path": "a"}</function>',
    '<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</tool_call>',
    '<|python_tag|>{"name": "read_file", "parameters": {"path": "a"}}',
    '[TOOL_CALLS]read_file[ARGS]{"path": "a"}',
    '<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>',
    '<minimax:tool_call>\n<invoke name="read_file">\n<parameter name="path">a</parameter>\n</invoke>\n</minimax:tool_call>',
    '{"name": "read_file", "arguments": {"path": "a"}}',
  ])('is recovered from %j', (text) => expect(callsIn(text)).toEqual([['read_file', { path: 'a' }]]));

  test('may name a tool that is not loaded, but only in tags', () => {
    const json = '{"name": "git_status", "arguments": {}}';
    expect([callsIn(`<tool_call>${json}</tool_call>`), callsIn(json)]).toEqual([[['git_status', {}]], []]);
  });

  test('keeps indentation and tags inside a value', () => {
    const content = '  <b>1 < 2</b> </function> </parameter> x\n';
    const written = `<function=write_file>\n<parameter=path>a</parameter>\n<parameter=content>\n${content}\n</parameter>\n</function>`;
    expect(callsIn(`${written}\n${written}`)).toEqual(Array(2).fill(['write_file', { path: 'a', content }]));
  });

  test.each([
    'Write `<function=read_file><parameter=path>a</parameter></function>`',
    '<function=read_file><parameter=path>a</parameter></function> is the form.',
    '<function=write_file><parameter=path>a</parameter><parameter=content>half a fi',
    '{"name": "tenon", "version": "1"}',
  ])('is not read into %j', (text) => expect(callsIn(text)).toEqual([]));

  test('runs, with its values in the types that the tool takes', async () => {
    const script = ['<function=read_file><parameter=path>a</parameter><parameter=offset>2</parameter></function>'];
    const tenon = await startTenon({ files: { a: 'one\ntwo\n' }, script });
    await tenon.turn();
    expect(tenon.model.results()[0]).toMatch(/\)\n2\|two$/);
  });
});

describe('a closing think tag with no opening one', () => {
  function streamed(pieces) {
    const shown = { text: '', reasoning: '' };
    const replyText = new ReplyText({
      text: (more) => Object.assign(shown, { text: shown.text + more }),
      reasoning: (more) => Object.assign(shown, { reasoning: shown.reasoning + more }),
      discard: () => Object.assign(shown, { text: '', reasoning: '' }),
    });
    for (const piece of pieces) replyText.say(piece);
    return [{ reasoning: '', ...replyText.finish() }, shown];
  }

  test('ends the reasoning, wherever the stream is split', () => {
    const reply = 'They want a greeting.</think>\n\nHello.';
    for (let at = 0; at < reply.length; at++) {
      expect(streamed([reply.slice(0, at), reply.slice(at)])).toEqual(
        Array(2).fill({ reasoning: 'They want a greeting.', text: 'Hello.' }),
      );
    }
  });

  test.each(['Strip `</think>` first.', '```\n</think>\n```', 'Between <think> and </think>.'])(
    'is text in %j',
    (text) => {
      expect(streamed([...text])[0]).toEqual({ text, reasoning: '' });
    },
  );
});
