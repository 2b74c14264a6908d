import { homedir } from 'node:os';
import { sep } from 'node:path';
import { importOffer } from '../../../shared/extensions.ts';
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
import { sayHowToMerge } from '../cli/report.ts';
import type { Options } from '../options.ts';
import { handleCards } from './cards.ts';
import { TerminalChat } from './chat.ts';
import { accent, dotted, inline, paint, wrap } from './draw/text.ts';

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

export async function chatCommand(options: Options): Promise<number> {
  const interactive = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const resumed = await resumedSession(client, workspace, options);
    await requireModel(client, workspace, resumed);
    const runChat = interactive
      ? (await import('./terminal.tsx')).terminalChat
      : (await import('./piped.ts')).pipedChat;
    const { settings } = await client.request('settings/get', { workspace });
    const chat = new TerminalChat(client, workspace, settings, () => createWithFlags(client, workspace, options));
    handleCards(chat);
    if (interactive && isSshAddress(workspace)) await (await import('./ssh.ts')).watchSshConnection(chat);
    await greet(chat);
    await chat.open(resumed);
    // Where there can be no worktree, that is said before a message is typed.
    if (options.worktree) await chat.ensureSession();
    trySandbox(chat).catch(() => {});
    if (interactive) offerImport(chat).catch(() => {});

    let exitCode: number = exitCodes.done;
    onInterrupt(() => {
      exitCode = exitCodes.interrupted;
      chat.emit('leave');
    });
    await runChat(chat);
    const last = (await client.request('sessions/list', { workspace })).find(({ id }) => id === chat.session);
    if (last) sayHowToMerge(last.id, last.worktree);
    if (chat.session) say(`To continue: tenon chat --session ${chat.session}`);
    return exitCode;
  });
}
