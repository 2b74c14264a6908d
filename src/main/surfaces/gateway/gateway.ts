import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { commandIn } from '../../../shared/typing.ts';
import { say } from '../cli/print.ts';
import { runGatewayCommand, stopTurn } from './commands.ts';
import { GatewayConversation } from './conversation.ts';
import type { Inbox, Messenger, Sender } from './messenger.ts';
import { Outbox } from './outbox.ts';

/** How long the last messages get to go out when the gateway ends. */
const shutdownGraceMs = 5000;

export interface GatewayOptions {
  client: Client;
  workspace: string;
  messenger: Messenger;
  /** The only users who are answered. */
  users: ReadonlySet<string>;
}

function receive(conversation: GatewayConversation, text: string | undefined) {
  const { outbox } = conversation;
  if (text === undefined) return outbox.say('I can read only text here.');
  const command = commandIn(text);
  if (!command) return conversation.act(() => conversation.send(text));
  // Stopping must not wait in line behind what it is meant to stop.
  if (command.name.toLowerCase() === 'stop' && conversation.live.status !== 'idle')
    return void stopTurn(conversation).catch((error) => outbox.say(messageOf(error)));
  conversation.act(() => runGatewayCommand(conversation, command.name, command.argument));
}

/** Serves a project to a chat service until `signal` aborts. */
export async function serveGateway({ client, workspace, messenger, users }: GatewayOptions, signal: AbortSignal) {
  const conversations = new Map<string, GatewayConversation>();
  const strangers = new Set<string>();
  const inSession = (session: string) => [...conversations.values()].find((each) => each.session === session);

  function conversationWith({ chat, user }: Sender): GatewayConversation | undefined {
    if (!users.has(user)) {
      if (!strangers.has(user)) say(`Ignoring user ${user}, who is not listed.`);
      strangers.add(user);
      return undefined;
    }
    const sessionKey = `gateway:${messenger.name}:${chat}:${workspace}`;
    const conversation =
      conversations.get(chat) ?? new GatewayConversation(client, workspace, new Outbox(messenger, chat), sessionKey);
    conversations.set(chat, conversation);
    return conversation;
  }

  const inbox: Inbox = {
    message(from, text) {
      const conversation = conversationWith(from);
      if (conversation) receive(conversation, text);
    },
    tap(from, token) {
      const conversation = conversationWith(from);
      if (!conversation) return undefined;
      const action = conversation.outbox.take(token);
      if (action) conversation.act(action.run);
      return action?.label ?? 'That is no longer waiting.';
    },
  };

  client.on('sessions/events', ({ session, events }) => {
    for (const event of events) inSession(session)?.onEvent(event);
  });
  client.on('sessions/live', ({ session, live }) => inSession(session)?.onLive(live));
  client.on('workspaces/notice', ({ text }) => say(text));
  try {
    await messenger.listen(inbox, signal);
  } finally {
    const running = [...conversations.values()].filter(({ live }) => live.status !== 'idle');
    await Promise.all(running.map(stopTurn));
    await Promise.race([
      Promise.all([...conversations.values()].map(({ outbox }) => outbox.sent)),
      setTimeout(shutdownGraceMs),
    ]);
  }
}
