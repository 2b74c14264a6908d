import { homedir } from 'node:os';
import { sep } from 'node:path';
import { UsageError } from '../../../shared/errors.ts';
import { importOffer } from '../../../shared/extensions.ts';
import { hasModel } from '../../../shared/presets.ts';
import { isSshAddress } from '../../../shared/project.ts';
import {
  connectToProject,
  createWithFlags,
  onInterrupt,
  requireModel,
  resumedSession,
  withClient,
} from '../cli/connect.ts';
import { exitCodes, say } from '../cli/print.ts';
import { exitCodeOf, sayHowToMerge } from '../cli/report.ts';
import type { Options } from '../options.ts';
import { readPictures } from '../pictures.ts';
import { handleCards } from './cards.ts';
import { TerminalChat } from './chat.ts';
import type { TerminalActions } from './commands.ts';
import { accent, dotted, inline, paint, wrap } from './draw/text.ts';
import { setUpModel } from './model-setup.ts';

async function greet(chat: TerminalChat) {
  const { client, workspace } = chat;
  const place = workspace.startsWith(homedir() + sep) ? `~${workspace.slice(homedir().length)}` : workspace;
  const title = dotted(accent.bold('Tenon'), inline(place));
  chat.print(({ width }) => wrap(`${title}\n${paint.dim('/help lists the commands and keys')}`, width));
  const { state, files, changed = files } = await client.request('workspaces/trust', { workspace });
  if (state === 'trusted' || files.length === 0) return;
  const fact = state === 'changed' ? 'have changed since you trusted them' : 'are not trusted';
  const effect = 'They can only make Tenon stricter. /trust lets them start programs and loosen permissions.';
  chat.say(`This project's own settings (${changed.slice(0, 6).join(', ')}) ${fact}. ${effect}`, 'warning');
}

/** It is said once. `/import` stays in the list of commands. */
async function offerImport(chat: TerminalChat) {
  const { client, workspace } = chat;
  const items = await client.request('extensions/importable', { workspace, firstRun: true });
  if (items.length === 0) return;
  chat.say(`${importOffer(items)} /import lists them.`);
  await client.request('extensions/import', { workspace, ids: [] });
}

async function trySandbox(chat: TerminalChat) {
  chat.sandboxStarts = (await chat.client.request('shell/sandbox', { workspace: chat.workspace })).available;
  chat.changed();
}

/** Sends the prompt of the command line, once there is a model to take it. */
async function begin(chat: TerminalChat, terminal: TerminalActions, prompt: string, resume?: boolean) {
  if (!hasModel(chat.settings) && !(await setUpModel(chat))) {
    chat.say('No model is set up yet. /model asks again.', 'warning');
    terminal.draft(prompt);
  } else if (resume) {
    terminal.enter('/resume');
  } else if (prompt) terminal.enter(prompt);
}

/** The exit code for a script that feeds the chat: its first failure, or else how its last turn ended. */
function watchOutcome(chat: TerminalChat): () => number {
  let code: number = exitCodes.done;
  chat.on('failure', () => {
    code = exitCodes.failed;
  });
  chat.client.on('sessions/events', ({ session, events }) => {
    const end = session === chat.session && events.findLast((event) => event.type === 'turn_ended');
    if (end && code !== exitCodes.failed) code = exitCodeOf(end);
  });
  return () => code;
}

export type ChatOptions = Options & { image?: string[]; resume?: string | boolean };

export async function chatCommand(words: string[], given: ChatOptions): Promise<number> {
  const { resume } = given;
  const options = typeof resume === 'string' ? { ...given, session: resume } : given;
  const prompt = words.join(' ').trim();
  if (resume === true && prompt) throw new UsageError('To send a prompt, name the session: --resume ID.');
  const interactive = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const resumed = await resumedSession(client, workspace, options);
    const { settings } = await client.request('settings/get', { workspace });
    if (!interactive || hasModel(settings)) await requireModel(client, workspace, resumed);
    const runChat = interactive ? (await import('./terminal.ts')).terminalChat : (await import('./piped.ts')).pipedChat;
    const chat = new TerminalChat(client, workspace, settings, () => createWithFlags(client, workspace, options));
    await chat.attach(readPictures(options.image));
    handleCards(chat);
    if (interactive && isSshAddress(workspace)) await (await import('./ssh.ts')).watchSshConnection(chat);
    await greet(chat);
    await chat.open(resumed);
    // Where there can be no worktree, that is said before a message is typed.
    if (options.worktree && !resumed) await chat.enterWorktree();
    trySandbox(chat).catch(() => {});
    if (interactive) offerImport(chat).catch(() => {});

    let exitCode = interactive ? (): number => exitCodes.done : watchOutcome(chat);
    onInterrupt(() => {
      exitCode = () => exitCodes.interrupted;
      chat.emit('leave');
    });
    await runChat(chat, (terminal) => begin(chat, terminal, prompt, resume === true));
    const last = (await client.request('sessions/list', { workspace })).find(({ id }) => id === chat.session);
    if (last) sayHowToMerge(last.id, last.worktree);
    if (chat.session) say(`To continue: tenon chat --session ${chat.session}`);
    return exitCode();
  });
}
