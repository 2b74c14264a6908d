import type { Attachment } from '../../../shared/drafts.ts';
import { UsageError } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { commandIn, isSentence } from '../../../shared/typing.ts';
import type { WorktreeSummary } from '../../../shared/worktrees.ts';
import { commaList } from '../../config/launch.ts';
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

export type RunOptions = Options & { image?: string[]; outputSchema?: string; attempts?: string; models?: string };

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
async function commandText(client: Client, workspace: string, session: string, text: string) {
  const [command, expanded] = [commandIn(text), await expandCommand(client, { workspace, session }, text)];
  if (!command || expanded) return expanded;
  const commands = await client.request('commands/list', { workspace });
  if (isSentence(command, commands)) return undefined;
  const builtIn = commands.some(({ name }) => name === command.name.toLowerCase());
  throw new UsageError(
    builtIn ? `/${command.name} works only in "tenon chat" and in the app.` : `There is no command /${command.name}.`,
  );
}

/** Each attempt's model, or `null` for the usual one. Those of `--models` are taken in turn. */
function plannedAttempts({ attempts, models = '', session, ...options }: RunOptions): (string | null)[] | undefined {
  const named = commaList(models);
  if (attempts === undefined && named.length === 0) return undefined;
  const length = attempts === undefined ? named.length : Number(attempts);
  if (!Number.isInteger(length) || length < 1 || length > limits.attempts)
    throw new UsageError(`--attempts takes a whole number from 1 to ${limits.attempts}.`);
  if (named.length > length) throw new UsageError('--models names more models than there are attempts.');
  if (session !== undefined || options.continue || options.outputSchema !== undefined)
    throw new UsageError('Attempts are new sessions. They do not go with --session, --continue or --output-schema.');
  return Array.from({ length }, (_, at) => named[at % named.length] ?? null);
}

export async function runPrompt(words: string[], options: RunOptions): Promise<number> {
  const output = outputOf(options);
  const attempts = plannedAttempts(options);
  const schemas = options.outputSchema === undefined ? undefined : await import('./output-schema.ts');
  const schema = schemas?.loadOutputSchema(options.outputSchema ?? '');
  // The engine starts while Tenon waits for input. A mistake is thrown where it is awaited.
  const reading = Promise.all([readPrompt(words), readPictures(options.image)]);
  reading.catch(() => {});

  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const [{ text, attachments }, images] = await reading;
    const resumed = await resumedSession(client, workspace, options);
    if (!attempts?.every(Boolean)) await requireModel(client, workspace, resumed);
    const session = resumed ?? (await createWithFlags(client, workspace, options, attempts));
    const context = await commandText(client, workspace, session, text).catch(async (error) => {
      // It would be the one that --continue takes.
      if (!resumed) await client.request('sessions/delete', { session });
      throw error;
    });
    const interrupt = new AbortController();
    onInterrupt(() => interrupt.abort());
    reportProgress(client);
    const ask = (prompt: Prompt) =>
      runTurn(client, session, { ...prompt, audience: unattended }, interrupt.signal, reportEvents(output, session));

    if (schema) attachments.push(schema.instruction);
    const prompt = { text, context, attachments, images: images[0] && images, audience: unattended };
    if (attempts) return (await import('./attempts.ts')).runAttempts(client, session, prompt, interrupt.signal, output);
    let worktree: WorktreeSummary | undefined;
    client.on('sessions/changed', (summary) => {
      if (summary.id === session) worktree = summary.worktree;
    });
    let result = await ask(prompt);
    if (schemas && schema) result = await schemas.matchSchema(result, schema, ask);
    reportResult(output, result, worktree);
    return exitCodeOf(result);
  });
}
