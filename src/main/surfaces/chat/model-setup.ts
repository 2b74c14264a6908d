import { messageOf } from '../../../shared/errors.ts';
import { formatSize } from '../../../shared/format.ts';
import { meantModel } from '../../../shared/model-names.ts';
import { localModels, presets } from '../../../shared/presets.ts';
import type { TerminalChat } from './chat.ts';
import { paint, shown, wrap } from './draw/text.ts';
import type { MenuChoice } from './menu.ts';

interface Server {
  name: string;
  label: string;
  baseUrl: string;
  /** It needs no key to be typed. */
  ready?: boolean;
}

/** Resolves with the value for the `model` setting, or with nothing if the user goes back. */
type Source = () => Promise<string | undefined>;

function askText(chat: TerminalChat, question: string, placeholder: string, choices: MenuChoice<string>[] = []) {
  const title = (width: number) => wrap(paint.bold(shown(question)), width);
  return chat.ask({ title, choices, free: { placeholder, value: (text) => text, secret: choices.length > 0 } });
}

async function fromServer(chat: TerminalChat, { name, label, ready, ...known }: Server): Promise<string | undefined> {
  const { client } = chat;
  const baseUrl = known.baseUrl || (await askText(chat, "The server's address", 'https://api.example.com/v1'));
  if (!baseUrl) return undefined;
  const noKey = [{ label: 'It needs none, or has one already', value: '' }];
  const key = ready ? '' : await askText(chat, `The API key for ${label}`, 'Paste it. It is not shown', noKey);
  if (key === undefined) return undefined;
  const server = { name, baseUrl, key: key || undefined };
  const models = await client.request('models/browse', server).catch((error) => {
    chat.say(`${messageOf(error)} Name a model all the same, or press Esc to go back.`, 'warning');
    return [];
  });
  const choices = models.map(({ id }) => ({ label: id, value: id }));
  const model = await (choices[0] ? chat.pick('Which model?', choices) : askText(chat, 'Which model?', 'Its id'));
  if (!model) return undefined;
  const saved = await client.request('models/save', server);
  if (key && saved.key?.kind === 'file')
    chat.say(`No keychain was available, so the key is stored unencrypted in ${saved.key.path}.`, 'warning');
  return `${saved.name}:${model}`;
}

async function onThisComputer(chat: TerminalChat): Promise<string | undefined> {
  const choices = [];
  for (const { name, label, suits } of localModels) {
    const { value, downloads } = await chat.client.request('models/localPlan', { model: `local:${name}` });
    const left = downloads.reduce((total, { bytes, done }) => total + bytes - done, 0);
    choices.push({ label: `${label}: ${suits}${left ? `. Downloads ${formatSize(left)} on first use` : ''}`, value });
  }
  return chat.pick('Which model?', choices);
}

/** Asks where the model runs and which it is, and makes it the default. Says whether one was chosen. */
export async function setUpModel(chat: TerminalChat): Promise<boolean> {
  const { client } = chat;
  const found = await client.request('models/discover', {});
  const offer = (server: Server, label = server.label) => ({ label, value: () => fromServer(chat, server) });
  const sources: MenuChoice<Source>[] = [
    ...found.map((server) => offer({ ...server, ready: true }, `${server.label} (${server.detail})`)),
    { label: 'Run on this computer', value: () => onThisComputer(chat) },
    offer({ name: '', label: 'the server', baseUrl: '' }, 'Any server: an address and a key'),
    ...presets
      .filter(({ name }) => !found.some((server) => server.name === name))
      .map((preset) => offer({ ...preset, ready: !preset.keyVariables })),
  ];
  for (;;) {
    const source = await chat.pick('Where does the model run?', sources);
    if (!source) return false;
    const model = await source().catch((error) => void chat.say(messageOf(error), 'danger'));
    if (!model) continue;
    await client.request('settings/update', { layer: 'user', patch: { model } });
    await chat.refreshSettings();
    if (chat.settings.model !== model) await chat.configure({ model });
    chat.say(`${model} is now the default model. /model switches.`);
    return true;
  }
}

/** Gives the session the model that is named, or one from a menu. */
export async function switchModel(chat: TerminalChat, typed: string): Promise<unknown> {
  const providers = await chat.client.request('models/list', { workspace: chat.workspace, session: chat.session });
  const listed = providers.flatMap(({ models }) => models.map(({ value }) => ({ label: value, value })));
  const choices = [...listed, { label: 'Set up another provider', value: '' }];
  const model = typed || (listed[0] ? await chat.pick('Which model?', choices) : '');
  if (!model) return model === '' && setUpModel(chat);
  const { value, warning } = meantModel(model, providers);
  await chat.configure({ model: value });
  return warning && chat.say(warning, 'warning');
}
