import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { commandIn } from '../../../shared/typing.ts';
import { say } from '../cli/print.ts';
import { runGatewayCommand, stopTurn } from './commands.ts';
import { GatewayConversation } from './conversation.ts';
import type { ChatMessage, Inbox, Messenger, SentFile } from './messenger.ts';
import { type ButtonAction, Outbox, type PostedButtons } from './outbox.ts';

/** How long the last messages get to go out when the gateway ends. */
const shutdownGraceMs = 5000;
const pictureTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

export interface GatewayOptions {
  client: Client;
  workspace: string;
  messenger: Messenger;
  /** The only users who are answered. */
  users: ReadonlySet<string>;
}

/** A message goes with all of its files or not at all, as it may make no sense without them. */
function picturesIn(files: SentFile[]) {
  const refusal = (reason: string) => new Error(`${reason} Your message was not sent.`);
  if (files.length > limits.imagesPerMessage) throw refusal(`I take ${limits.imagesPerMessage} images at most.`);
  const pictures = files.map((file) => {
    const mediaType = pictureTypes.find((type) => type === file.mediaType);
    if (!mediaType) throw refusal('I can read only text and images (PNG, JPEG, GIF, WebP) here.');
    if ((file.bytes ?? 0) > limits.imageBytes)
      throw refusal(`An image holds at most ${limits.imageBytes / 2 ** 20} MiB.`);
    return { mediaType, file };
  });
  return Promise.all(
    pictures.map(async ({ mediaType, file }) => ({ mediaType, base64: (await file.download()).toString('base64') })),
  );
}

function receive(conversation: GatewayConversation, { text, files }: ChatMessage) {
  const command = files.length === 0 ? commandIn(text || '/help') : undefined;
  if (!command) return conversation.act(async () => conversation.send(text, await picturesIn(files)));
  // Stopping must not wait in line behind what it is meant to stop.
  if (command.name.toLowerCase() === 'stop' && conversation.live.status !== 'idle')
    return void stopTurn(conversation).catch((error) => conversation.outbox.say(messageOf(error)));
  conversation.act(() => runGatewayCommand(conversation, command.name, command.argument));
}

async function carryOut(conversation: GatewayConversation, action: ButtonAction): Promise<unknown> {
  switch (action.kind) {
    case 'decide':
      return conversation.decide(action.pending, action.decision);
    case 'send':
      return conversation.send(action.text);
    case 'command':
      return runGatewayCommand(conversation, action.name, action.argument);
    case 'accept':
      return conversation.client.request('checks/accept', { session: await conversation.ensureSession() });
  }
}

/** Serves a project to a chat service until `signal` aborts. */
export async function serveGateway({ client, workspace, messenger, users }: GatewayOptions, signal: AbortSignal) {
  const remembered = await client.request('settings/recall', {});
  const conversations = new Map<string, GatewayConversation>();
  const strangers = new Set<string>();
  const sessionKeyOf = (chat: string) => `gateway:${messenger.name}:${chat}:${workspace}`;
  const inSession = (session: string) => [...conversations.values()].find((each) => each.session === session);

  function conversationIn(chat: string): GatewayConversation {
    const known = conversations.get(chat);
    if (known) return known;
    const key = `buttons:${sessionKeyOf(chat)}`;
    const save = (posted: PostedButtons[]) =>
      client.request('settings/remember', { key, value: posted.length > 0 ? posted : null });
    const outbox = new Outbox(messenger, chat, (remembered[key] ?? []) as PostedButtons[], save);
    const conversation = new GatewayConversation(client, workspace, outbox, sessionKeyOf(chat));
    conversations.set(chat, conversation);
    return conversation;
  }

  const inbox: Inbox = {
    isListed(user) {
      if (users.has(user)) return true;
      if (!strangers.has(user)) say(`Ignoring user ${user}, who is not listed.`);
      strangers.add(user);
      return false;
    },
    message({ chat, user }, message) {
      const isOurs = message.addressed || conversations.has(chat) || sessionKeyOf(chat) in remembered;
      if (isOurs && inbox.isListed(user)) receive(conversationIn(chat), message);
    },
    tap({ chat, user }, token) {
      if (!inbox.isListed(user)) return undefined;
      const conversation = conversationIn(chat);
      const button = conversation.outbox.take(token);
      if (!button) return { text: 'That is no longer waiting.', stale: true };
      conversation.act(() => carryOut(conversation, button.action));
      return { text: button.label };
    },
  };

  const subscriptions = [
    client.on('sessions/events', ({ session, events }) => {
      for (const event of events) inSession(session)?.onEvent(event);
    }),
    client.on('sessions/live', ({ session, live }) => inSession(session)?.onLive(live)),
    client.on('workspaces/notice', ({ text }) => say(text)),
  ];
  try {
    await messenger.listen(inbox, signal);
  } finally {
    // A turn that waits is not stopped: the engine keeps its cards, and their buttons work after the next start.
    const running = [...conversations.values()].filter(({ live }) => live.status === 'running');
    await Promise.all(running.map(stopTurn));
    for (const unsubscribe of subscriptions) unsubscribe();
    await Promise.race([
      Promise.all([...conversations.values()].map(({ outbox }) => outbox.sent)),
      setTimeout(shutdownGraceMs),
    ]);
  }
}
