import { createElement } from 'react';
import type { SlashCommand } from '../../shared/protocol/commands.ts';
import { commandIn, isSentence } from '../../shared/typing.ts';
import { client } from '../app/client.ts';
import { contributed } from '../app/features.ts';
import { availableCommands } from '../app/shortcuts.ts';
import { useRequest } from '../app/use-request.ts';
import { currentProjectId, useProjectId } from '../state/projects.ts';
import { ensureSession } from '../state/session.ts';
import { toast } from '../state/toasts.ts';
import { closeDialog, Dialog, showDialog } from '../ui/Dialog.tsx';
import { Markdown } from '../ui/Markdown.tsx';

type Runnable = SlashCommand & { run(argument: string): unknown };

async function runInEngine(name: string, argument: string) {
  const { markdown: text } = await client.request('commands/run', { session: await ensureSession(), name, argument });
  if (!text) return;
  if (!/[\n`*]/.test(text)) return toast(text);
  const answer = { wide: true, title: `/${name}`, onClose: closeDialog, children: createElement(Markdown, { text }) };
  showDialog(createElement(Dialog, answer));
}

function windowCommands(): Runnable[] {
  return availableCommands().flatMap(({ slash, title, hint, run }) =>
    slash ? [{ name: slash, description: title, hint, run }] : [],
  );
}

function withEngine(listed: SlashCommand[]): Runnable[] {
  const own = windowCommands();
  const others = listed
    .filter(({ name }) => !own.some((command) => command.name === name))
    .map((command) => ({ ...command, run: (argument: string) => runInEngine(command.name, argument) }));
  return [...own, ...others].sort((one, other) => one.name.localeCompare(other.name));
}

/** The window's commands and the engine's. The engine is asked only while they are `wanted`. */
export function useSlashCommands(wanted: boolean): SlashCommand[] {
  const workspace = useProjectId();
  const { data = [] } = useRequest('commands/list', wanted && workspace ? { workspace } : undefined);
  return wanted ? withEngine(data) : [];
}

export type SlashCall = () => unknown;

/** What a message does if it is a slash command. It resolves with nothing for a sentence that starts with a folder. */
export async function slashCallIn(message: string): Promise<SlashCall | undefined> {
  const typed = commandIn(message);
  if (!typed) return undefined;
  const named = ({ name }: Runnable) => name.toLowerCase() === typed.name.toLowerCase();
  const commands = windowCommands().some(named)
    ? windowCommands()
    : withEngine(await client.request('commands/list', { workspace: currentProjectId() }));
  const command = commands.find(named);
  if (command) return () => command.run(typed.argument);
  // A command that cannot run just now is still no sentence.
  const all = [...commands, ...contributed('commands').flatMap(({ slash }) => (slash ? { name: slash } : []))];
  if (isSentence(typed, all)) return undefined;
  throw new Error(`There is no command /${typed.name}. Type / to see them all`);
}
