import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import {
  API,
  type APIActionRowComponent,
  type APIButtonComponent,
  type APIInteraction,
  ButtonStyle,
  ChannelType,
  ComponentType,
  GatewayCloseCodes,
  GatewayDispatchEvents,
  GatewayIntentBits,
  type GatewayMessageCreateDispatchData,
  InteractionType,
  MessageFlags,
  MessageType,
} from '@discordjs/core';
import { DiscordAPIError, REST, type RESTOptions } from '@discordjs/rest';
import { WebSocketManager, WebSocketShardEvents } from '@discordjs/ws';
import { messageOf, UsageError } from '../../../../shared/errors.ts';
import { proxiedFetch, rootCause } from '../../../network/proxy.ts';
import { oneLine, say } from '../../cli/print.ts';
import { type ChatButton, download, type Inbox, type Messenger } from '../messenger.ts';
import { discordMessages } from './format.ts';

const { GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
const mostRows = 5;
const mostInRow = 5;
const longestThreadName = 80;
const closingMs = 1000;
const holdThreads = [ChannelType.GuildText, ChannelType.GuildAnnouncement];

const badToken = "Discord does not know this token. Reset it on your application's Bot page.";
/** The library connects again after every other close that this bot can meet. */
const finalCloses: Partial<Record<number, string>> = {
  [GatewayCloseCodes.AuthenticationFailed]: badToken,
  [GatewayCloseCodes.DisallowedIntents]: "Switch on Message Content Intent on your application's Bot page.",
};

function componentsOf(given: ChatButton[][]): APIActionRowComponent<APIButtonComponent>[] {
  const all = given.flat();
  const packed = Array.from({ length: mostRows }, (_, row) => all.slice(row * mostInRow, (row + 1) * mostInRow));
  const rows = given.length > mostRows ? packed.filter(({ length }) => length > 0) : given;
  return rows.map((row) => ({
    type: ComponentType.ActionRow,
    components: row.map(({ label, token }) => ({
      type: ComponentType.Button,
      style: ButtonStyle.Secondary,
      label,
      custom_id: token,
    })),
  }));
}

/** A mention in a channel starts a thread. A thread is a chat of its own, and so is a direct conversation. */
async function onMessage(message: GatewayMessageCreateDispatchData, bot: string, api: API, inbox: Inbox) {
  const { author, channel_id: channel, guild_id: guild } = message;
  if (author.bot || ![MessageType.Default, MessageType.Reply].includes(message.type)) return;
  const text = message.content.replace(new RegExp(`<@!?${bot}>`, 'g'), '').trim();
  const addressed = !guild || message.mentions.some(({ id }) => id === bot);
  if (addressed && !inbox.isListed(author.id)) return;
  let chat = channel;
  if (guild && addressed && holdThreads.includes((await api.channels.get(channel)).type)) {
    const name = oneLine(text, longestThreadName) || 'Tenon';
    chat = (await api.channels.createThread(channel, { name }, message.id)).id;
  }
  const files = message.attachments.map(({ content_type: mediaType, size, url }) => ({
    mediaType,
    bytes: size,
    download: () => download(url),
  }));
  inbox.message({ chat, user: author.id }, { text, files, addressed });
}

/** Discord shows a tap as failed unless it is answered within three seconds. */
async function onTap(interaction: APIInteraction, api: API, inbox: Inbox) {
  if (interaction.type !== InteractionType.MessageComponent) return;
  const { id, token, channel, member, user = member?.user, data } = interaction;
  const answer = inbox.tap({ chat: channel.id, user: user?.id ?? '' }, data.custom_id);
  if (answer?.stale) await api.interactions.reply(id, token, { content: answer.text, flags: MessageFlags.Ephemeral });
  else await api.interactions.deferMessageUpdate(id, token);
}

/** Signs in, and fails at once if that cannot work. The library waits out rate limits. */
export async function openDiscord(token: string, address = 'https://discord.com/api'): Promise<Messenger> {
  const makeRequest = proxiedFetch(process.env) as unknown as RESTOptions['makeRequest'];
  const rest = new REST({ api: address, makeRequest }).setToken(token);
  const api = new API(rest);
  const me = await api.users.getCurrent().catch((error) => {
    if (error instanceof DiscordAPIError && error.status === 401) throw new UsageError(badToken);
    throw new Error(`Discord could not be reached: ${messageOf(rootCause(error))}`);
  });

  return {
    name: `@${me.username} (${me.id})`,
    async listen(inbox, signal) {
      const socket = new WebSocketManager({ token, rest, intents: GuildMessages | DirectMessages | MessageContent });
      const report = (error: unknown) => say(`Discord: ${messageOf(error)}`);
      // Starting a thread takes time, and a later message must not overtake that.
      let received = Promise.resolve();
      socket.on(WebSocketShardEvents.Dispatch, (event) => {
        if (event.t === GatewayDispatchEvents.InteractionCreate) onTap(event.d, api, inbox).catch(report);
        if (event.t === GatewayDispatchEvents.MessageCreate)
          received = received.then(() => onMessage(event.d, me.id, api, inbox)).catch(report);
      });
      socket.on(WebSocketShardEvents.Error, report);
      const failed = new Promise((_, reject) => {
        socket.on(WebSocketShardEvents.Closed, (code) => {
          if (finalCloses[code]) reject(new UsageError(finalCloses[code]));
        });
        socket.connect().catch(reject);
      });
      await Promise.race([failed, signal.aborted || once(signal, 'abort')]);
      // While the library is still signing in, it connects again instead, and this never resolves.
      await Promise.race([socket.destroy(), setTimeout(closingMs)]);
    },
    async send(chat, pieces, buttons) {
      const contents = discordMessages(pieces);
      let last: string | undefined;
      for (const [index, content] of contents.entries()) {
        const sent = await api.channels.createMessage(chat, {
          content,
          allowed_mentions: { parse: [] },
          // A preview would have Discord fetch whatever address the model wrote.
          flags: MessageFlags.SuppressEmbeds,
          components: index === contents.length - 1 ? componentsOf(buttons) : [],
        });
        last = sent.id;
      }
      return last;
    },
    async removeButtons(chat, message) {
      await api.channels.editMessage(chat, message, { components: [], allowed_mentions: { parse: [] } });
    },
    showTyping: async (chat) => void (await api.channels.showTyping(chat)),
  };
}
