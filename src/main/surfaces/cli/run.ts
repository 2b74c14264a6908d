import type { Attachment } from '../../../shared/drafts.ts';
import { UsageError } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { commandIn, isSentence } from '../../../shared/typing.ts';
import type { Options } from '../options.ts';
import { readPictures } from '../pictures.ts';
import { expandCommand, type Prompt, runTurn } from '../prompt.ts';
import {
  connectToProject,
  createWithFlags,
  onInterrupt,
  outputOf,
  requireModel,
  resumedSession,
  withClient,
} from './connect.ts';
import { exitCodeOf, reportEvents, reportProgress, reportResult } from './report.ts';
import { pipedInput, readStdin } from './stdin.ts';

export type RunOptions = Options & { image?: string[]; outputSchema?: string };

export const unattended = { approvals: false, questions: 'none' } as const;

/** The words of the command line, with what is piped in. With no words, that is the prompt. `-` waits for it. */
async function readPrompt(words: string[]): Promise<{ text: string; attachments: Attachment[] }> {
  const waits = words.at(-1) === '-';
  const typed = (waits ? words.slice(0, -1) : words).join(' ');
  const input = await (waits ? readStdin() : pipedInput());
  if (!(typed + input).trim()) throw new UsageError('The prompt is empty.');
  if (typed.length + input.length > limits.messageCharacters)
    throw new UsageError(
      `A prompt holds at most ${count(limits.messageCharacters, 'character')}. Name a file instead.`,
    );
  if (!typed.trim()) return { text: input, attachments: [] };
  return { text: typed, attachments: input.trim() ? [{ label: 'Standard input', text: input }] : [] };
}

/** A command that cannot be expanded would reach the model as text, and the script would never learn of it. */
async function commandText(client: Client, workspace: string, text: string): Promise<string | undefined> {
  const [command, expanded] = [commandIn(text), await expandCommand(client, workspace, text)];
  if (!command || expanded) return expanded;
  const commands = await client.request('commands/list', { workspace });
  if (isSentence(command, commands)) return undefined;
  const builtIn = commands.some(({ name }) => name === command.name.toLowerCase());
  throw new UsageError(
    builtIn ? `/${command.name} works only in "tenon chat" and in the app.` : `There is no command /${command.name}.`,
  );
}

export async function runPrompt(words: string[], options: RunOptions): Promise<number> {
  const output = outputOf(options);
  const schemas = options.outputSchema === undefined ? undefined : await import('./output-schema.ts');
  const schema = schemas?.loadOutputSchema(options.outputSchema ?? '');
  // The engine starts while Tenon waits for input. A mistake is thrown where it is awaited.
  const reading = Promise.all([readPrompt(words), readPictures(options.image)]);
  reading.catch(() => {});

  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const [{ text, attachments }, images] = await reading;
    const context = await commandText(client, workspace, text);
    const resumed = await resumedSession(client, workspace, options);
    await requireModel(client, workspace, resumed);
    const session = resumed ?? (await createWithFlags(client, workspace, options));
    const interrupt = new AbortController();
    onInterrupt(() => interrupt.abort());
    reportProgress(client);
    const ask = (prompt: Prompt) =>
      runTurn(client, session, { ...prompt, audience: unattended }, interrupt.signal, reportEvents(output, session));

    if (schema) attachments.push(schema.instruction);
    let result = await ask({ text, context, attachments, images: images[0] && images });
    if (schemas && schema) result = await schemas.matchSchema(result, schema, ask);
    reportResult(output, result);
    return exitCodeOf(result);
  });
}
