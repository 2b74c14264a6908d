import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { startRunner } from '../../checkout/shell/eval-runner.ts';
import { CommandOutput } from '../../checkout/shell/output.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { toolDeclaration } from '../declaration.ts';
import type { Outcome, ToolContext } from '../tool.ts';

const registration = z.object({ tool: toolDeclaration, expression: z.string() });
export type Registration = z.output<typeof registration>;

/** The snippet shares a process with the runner, so every message is validated. */
const message = z.discriminatedUnion('type', [
  z.object({ type: z.literal('end'), failed: z.boolean(), text: z.string() }),
  z.object({ type: z.literal('call'), id: z.number(), name: z.string(), args: z.unknown() }),
  z.looseObject({ type: z.literal('register'), id: z.number() }),
]);
type Message = z.output<typeof message>;

interface Reply {
  failed: boolean;
  text: string;
}

const streamedCharacters = 20_000;
const mostRequests = 200;

/** Runs a function body to its end, answering its requests one at a time. No process is left afterwards. */
export async function runSnippet(
  body: string,
  seconds: number,
  context: ToolContext,
  register: (registration: Registration) => Promise<void>,
): Promise<Outcome> {
  const output = new CommandOutput(() => savedOutputsOf(context.checkout).create());
  let streamed = 0;
  const runner = await startRunner(context.checkout, context.settings, (text) => {
    output.add(Buffer.from(text));
    const shown = text.slice(0, streamedCharacters - streamed);
    streamed += shown.length;
    if (shown) context.output(shown);
  });
  const deadline = new Deadline(seconds, `The snippet was stopped after ${seconds} s.`, context.signal);

  async function answer(request: Exclude<Message, { type: 'end' }>): Promise<Reply> {
    if (request.type === 'call') {
      const { status, text } = await deadline.excluding(context.callTool(request.name, request.args));
      return { failed: status !== 'done', text: status === 'done' ? text : text.replace(/^Error: /, '') };
    }
    const parsed = registration.safeParse(request);
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    await register(parsed.data);
    return { failed: false, text: `Registered the tool ${parsed.data.tool.name}.` };
  }

  async function serveRequests(): Promise<Reply> {
    runner.send({ body });
    let requests = 0;
    for await (const received of runner.messages) {
      deadline.signal.throwIfAborted();
      const request = message.parse(received);
      if (request.type === 'end') return request;
      if (++requests > mostRequests) throw new Error(`A snippet may call at most ${mostRequests} tools.`);
      runner.send({ id: request.id, ...(await answer(request).catch(failure)) });
    }
    throw new Error(`The snippet's process exited with code ${(await runner.process.exited).code} and gave no value.`);
  }

  const serving = serveRequests();
  const end = await deadline.within(serving).catch(failure);
  await runner.process.kill();
  // A call that the snippet made must have its result before this one does.
  await serving.catch(() => {});
  context.signal.throwIfAborted();
  const text = output.text().trimEnd();
  const printed = text ? `\n\nOutput:\n${text}` : '';
  return { text: `${end.failed ? 'Error: ' : ''}${end.text}${printed}`, failed: end.failed };
}

function failure(error: unknown): Reply {
  return { failed: true, text: messageOf(error) };
}
