import { once } from 'node:events';
import { SocketModeClient } from '@slack/socket-mode';
import { type ActionsBlock, LogLevel, WebAPIPlatformError, WebClient } from '@slack/web-api';
import { z } from 'zod';
import { messageOf, UsageError } from '../../../../shared/errors.ts';
import { proxiedFetch, proxyFor } from '../../../network/proxy.ts';
import { type ChatButton, download, type Inbox, type Messenger } from '../messenger.ts';
import { slackMessages, typedText } from './format.ts';

/** Edits, joins and other bots' messages do not match. */
const messageEvent = z.object({
  subtype: z.enum(['file_share', 'thread_broadcast']).optional(),
  bot_id: z.undefined().optional(),
  user: z.string(),
  channel: z.string(),
  channel_type: z.string().optional(),
  ts: z.string(),
  thread_ts: z.string().optional(),
  text: z.string().default(''),
  files: z.array(z.object({ mimetype: z.string(), size: z.number(), url_private: z.string() }).partial()).default([]),
});

const tapEvent = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ thread_ts: z.string() }),
  actions: z.tuple([z.object({ action_id: z.string() })]),
});

interface Envelope {
  ack(): Promise<void>;
  body: { event?: unknown };
}

const buttonsInBlock = 25;
const rememberedMessages = 1000;

/** Each thread is a chat of its own. */
function addressOf(chat: string) {
  const [channel = '', thread = ''] = chat.split('/');
  return { channel, thread_ts: thread };
}

function explained(error: unknown): Error {
  if (!(error instanceof WebAPIPlatformError)) return new Error(`Slack could not be reached: ${messageOf(error)}`);
  return new UsageError(`Slack refused a token (${error.data.error}). Copy both again from the app's settings.`);
}

function actionsBlock(buttons: ChatButton[]): ActionsBlock {
  const elements = buttons.slice(0, buttonsInBlock).map(({ label, token }) => ({
    type: 'button' as const,
    action_id: token,
    text: { type: 'plain_text' as const, text: label, emoji: false },
  }));
  return { type: 'actions', elements };
}

/** Signs in, and fails at once if that cannot work. The library waits out rate limits. */
export async function openSlack(token: string, appToken: string, api = 'https://slack.com/api'): Promise<Messenger> {
  const options = { slackApiUrl: `${api}/`, fetch: proxiedFetch(process.env), timeout: 60_000 };
  const logLevel = LogLevel.ERROR;
  const web = new WebClient(token, { ...options, logLevel });
  const me = await new WebClient(token, { ...options, logLevel, retryConfig: { retries: 0 } }).auth
    .test()
    .catch((error) => Promise.reject(explained(error)));
  const seen = new Set<string>();

  /** A shared file may live on another site, which must not get the token. */
  async function downloadFile(url = '') {
    const isSlacks = URL.canParse(url) && `.${new URL(url).host}`.endsWith(`.${new URL(api).host}`);
    if (!isSlacks) throw new Error('That image is not stored in Slack. Upload it instead.');
    return download(url, { authorization: `Bearer ${token}` });
  }

  function onMessage(event: z.infer<typeof messageEvent>, inbox: Inbox) {
    const { user, channel, ts, thread_ts: thread = ts, text } = event;
    // Slack sends an event again if it missed the acknowledgement, and sends a mention as two events.
    if (seen.has(`${channel}/${ts}`)) return;
    seen.add(`${channel}/${ts}`);
    if (seen.size > rememberedMessages) seen.delete(seen.values().next().value ?? '');
    const files = event.files.map(({ mimetype, size, url_private: url }) => ({
      mediaType: mimetype,
      bytes: size,
      download: () => downloadFile(url),
    }));
    const addressed = event.channel_type === 'im' || text.includes(`<@${me.user_id}>`);
    inbox.message(
      { chat: `${channel}/${thread}`, user },
      { text: typedText(text, me.user_id ?? ''), files, addressed },
    );
  }

  function onTap({ user: { id: user }, channel, message, actions }: z.infer<typeof tapEvent>, inbox: Inbox) {
    const chat = `${channel.id}/${message.thread_ts}`;
    const answer = inbox.tap({ chat, user }, actions[0].action_id);
    if (answer?.stale) web.chat.postEphemeral({ ...addressOf(chat), user, text: answer.text }).catch(() => {});
  }

  return {
    name: `@${me.user} in ${me.team_id}`,
    async listen(inbox, signal) {
      const dispatcher = await proxyFor(new URL(api), process.env);
      const socket = new SocketModeClient({ appToken, logLevel, dispatcher, clientOptions: { ...options } });
      socket.on('slack_event', ({ ack, body }: Envelope) => {
        ack().catch(() => {});
        const [message, tap] = [messageEvent.safeParse(body.event).data, tapEvent.safeParse(body).data];
        if (message) onMessage(message, inbox);
        if (tap) onTap(tap, inbox);
      });
      const ended = signal.aborted || once(signal, 'abort');
      await Promise.race([ended, socket.start().catch((error) => Promise.reject(explained(error)))]);
      await ended;
      await socket.disconnect();
    },
    async send(chat, pieces, buttons) {
      // An unfurled link would have Slack fetch whatever address the model wrote.
      const common = { ...addressOf(chat), mrkdwn: false, unfurl_links: false, unfurl_media: false };
      for (const message of slackMessages(pieces)) await web.chat.postMessage({ ...common, ...message });
      if (buttons.length === 0) return undefined;
      // The buttons get a message of their own, as Slack can only replace all of a message's blocks.
      const blocks = [actionsBlock(buttons.flat())];
      return (await web.chat.postMessage({ ...common, text: 'Waiting for your answer', blocks })).ts;
    },
    removeButtons: async (chat, ts) => void (await web.chat.delete({ channel: addressOf(chat).channel, ts })),
    async showTyping(chat) {
      const { channel, thread_ts } = addressOf(chat);
      await web.assistant.threads.setStatus({ channel_id: channel, thread_ts, status: 'is working…' });
    },
  };
}
