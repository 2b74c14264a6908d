import { autoRetry } from '@grammyjs/auto-retry';
import { type ApiClientOptions, Bot, type Context, GrammyError, HttpError } from 'grammy';
import { codeOf, messageOf, UsageError } from '../../../../shared/errors.ts';
import { proxiedFetch, rootCause } from '../../../network/proxy.ts';
import { download, type Inbox, type Messenger, type Sender, type SentFile } from '../messenger.ts';
import { telegramMessages } from './format.ts';

/** Polling has retries of its own, and a late typing indicator is useless. */
const neverRetried = new Set(['getUpdates', 'sendChatAction', 'answerCallbackQuery']);

/** A network error's own message would quote the address, which holds the token. */
function explained(error: unknown): Error {
  if (error instanceof HttpError)
    return new Error(`Telegram could not be reached (${codeOf(error.error) ?? 'no answer'}).`);
  const code = error instanceof GrammyError && error.error_code;
  if (code === 401 || code === 404) return new UsageError('Telegram does not know this token. @BotFather gives one.');
  return new Error(
    code === 409
      ? 'Another program is reading the messages of this bot. End it, or use another bot.'
      : messageOf(error),
  );
}

/** Each topic of a forum is a chat of its own. */
function senderOf({ chat, from, msg }: Context): Sender {
  return { chat: `${chat?.id}${msg?.is_topic_message ? `/${msg.message_thread_id}` : ''}`, user: String(from?.id) };
}

function addressOf(chat: string) {
  const [id = 0, topic] = chat.split('/').map(Number);
  return { id, topic: { message_thread_id: topic } };
}

/** `filesUrl` is where the bot downloads what people send. */
async function listen(bot: Bot, filesUrl: string, inbox: Inbox, signal: AbortSignal) {
  const sentFile = (file: { file_id: string; file_size?: number }, mediaType?: string): SentFile => ({
    mediaType,
    bytes: file.file_size,
    async download() {
      const { file_path: path } = await bot.api.getFile(file.file_id).catch((error) => {
        throw explained(error);
      });
      return download(`${filesUrl}/${path}`);
    },
  });
  bot.on('message', (context) => {
    const { caption, text = caption, photo, document, voice, video, audio } = context.message;
    // In a group a command names the bot that it is meant for.
    const [, command, named] = /^(\/\w+)@(\w+)/.exec(text ?? '') ?? [];
    if (named && named.toLowerCase() !== context.me.username.toLowerCase()) return;
    // A photo comes in several sizes, the largest last.
    const [picture, other] = [photo?.at(-1), document ?? voice ?? video ?? audio];
    const files = picture ? [sentFile(picture, 'image/jpeg')] : other ? [sentFile(other, other.mime_type)] : [];
    const said = (command ? text?.replace(/^\S+/, command) : text) ?? '';
    if (said || files.length > 0) inbox.message(senderOf(context), { text: said, files, addressed: true });
  });
  bot.on('callback_query:data', (context) => {
    context.answerCallbackQuery(inbox.tap(senderOf(context), context.callbackQuery.data)?.text).catch(() => {});
  });
  signal.addEventListener('abort', () => void bot.stop().catch(() => {}));
  try {
    await bot.start({ allowed_updates: ['message', 'callback_query'] });
  } catch (error) {
    if (!signal.aborted) throw explained(error);
  }
}

/** grammY's signal comes from a polyfill, which `fetch` does not take. */
function request(url: string, { method, headers, body, signal }: RequestInit): Promise<Response> {
  const stop = new AbortController();
  if (signal?.aborted) stop.abort();
  signal?.addEventListener('abort', () => stop.abort());
  return proxiedFetch(process.env)(url, { method, headers, body, signal: stop.signal }).catch((error) => {
    throw rootCause(error);
  });
}

/** Signs in, and fails at once if that cannot work. */
export async function openTelegram(token: string, apiRoot = 'https://api.telegram.org'): Promise<Messenger> {
  // grammY asks for node-fetch's type, but only calls the function.
  const fetch = request as unknown as ApiClientOptions['fetch'];
  const bot = new Bot(token, { client: { apiRoot, timeoutSeconds: 60, fetch } });
  const { api } = bot;
  const [me, webhook] = await Promise.all([api.getMe(), api.getWebhookInfo()]).catch((error) => {
    throw explained(error);
  });
  // Polling would remove the webhook, and so take the bot from whatever uses it.
  if (webhook.url)
    throw new UsageError(`@${me.username} sends its messages to a webhook. Remove that, or use another bot.`);
  bot.botInfo = me;
  const retrying = autoRetry({ maxRetryAttempts: 8 });
  api.config.use((call, method, ...rest) =>
    neverRetried.has(method) ? call(method, ...rest) : retrying(call, method, ...rest),
  );

  return {
    name: `@${me.username}`,
    listen: (inbox, signal) => listen(bot, `${apiRoot}/file/bot${token}`, inbox, signal),
    async send(chat, pieces, buttons) {
      const { id, topic } = addressOf(chat);
      const parts = telegramMessages(pieces);
      const keyboard = buttons.map((row) => row.map(({ label, token }) => ({ text: label, callback_data: token })));
      let last: string | undefined;
      for (const [index, { text, entities }] of parts.entries()) {
        const sent = await api.sendMessage(id, text, {
          ...topic,
          entities,
          // A preview would have Telegram fetch whatever address the model wrote.
          link_preview_options: { is_disabled: true },
          reply_markup: index === parts.length - 1 && keyboard.length > 0 ? { inline_keyboard: keyboard } : undefined,
        });
        last = String(sent.message_id);
      }
      return last;
    },
    removeButtons: async (chat, message) =>
      void (await api.editMessageReplyMarkup(addressOf(chat).id, Number(message))),
    async showTyping(chat) {
      const { id, topic } = addressOf(chat);
      await api.sendChatAction(id, 'typing', topic);
    },
  };
}
