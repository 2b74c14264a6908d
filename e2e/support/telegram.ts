import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import { png } from './documents.ts';
import { serve } from './loopback.ts';

export const token = '123456789:AAstand-in_token_of_the_test_bot_00';

interface Entity {
  type: string;
  offset: number;
  length: number;
  language?: string;
}

export interface BotMessage {
  message_id: number;
  chat_id: number;
  text: string;
  entities?: Entity[];
  parse_mode?: string;
  link_preview_options?: { is_disabled?: boolean };
  reply_markup?: { inline_keyboard: { text: string; callback_data: string }[][] };
}

type Payload = BotMessage & { offset?: number; timeout?: number; callback_query_id?: string };

/** What the Bot API's documentation forbids in a message. */
export function objection({ text = '', entities = [], parse_mode, reply_markup }: BotMessage): string | undefined {
  const halves = (at: number) => /^[\udc00-\udfff]/.test(text.slice(at));
  const overlap = (one: Entity, other: Entity) =>
    one !== other && one.offset < other.offset + other.length && other.offset < one.offset + one.length;
  const rows = reply_markup?.inline_keyboard ?? [];
  const faults = {
    'message text is empty': !text.trim(),
    'message is too long': text.length > 4096,
    'text must be encoded in UTF-8': /\p{Surrogate}/u.test(text),
    'this stand-in reads no markup': parse_mode !== undefined,
    ENTITIES_TOO_LONG: entities.length > 100,
    ENTITY_BOUNDS_INVALID: entities.some(
      ({ offset, length }) =>
        offset < 0 || length < 1 || offset + length > text.length || halves(offset) || halves(offset + length),
    ),
    'code cannot overlap another entity': entities.some(
      (entity) => ['code', 'pre'].includes(entity.type) && entities.some((other) => overlap(entity, other)),
    ),
    BUTTON_DATA_INVALID: rows
      .flat()
      .some(({ callback_data }) => !callback_data || Buffer.byteLength(callback_data) > 64),
    'a button needs a text in UTF-8': rows.flat().some(({ text }) => !text.trim() || /\p{Surrogate}/u.test(text)),
    REPLY_MARKUP_TOO_LONG: rows.flat().length > 100 || rows.some(({ length }) => length > 8),
  };
  return Object.entries(faults).find(([, found]) => found)?.[0];
}

/** A mock of Telegram's Bot API on loopback, and the people who write to the bot. */
export async function startTelegram({ webhook = '' } = {}) {
  const messages: BotMessage[] = [];
  const refused: string[] = [];
  const toasts = new Map<string, string | undefined>();
  const chats = new Set<number>();
  let updates: { update_id: number }[] = [];
  let lastId = 0;
  let poller: ServerResponse | undefined;
  let flood = { after: Infinity, until: 0 };

  const answer = (response: ServerResponse, result: unknown) => response.end(JSON.stringify({ ok: true, result }));
  const fail = (response: ServerResponse, error_code: number, description: string, parameters?: object) =>
    response.writeHead(error_code).end(JSON.stringify({ ok: false, error_code, description, parameters }));
  const refuse = (response: ServerResponse, why: string) => {
    refused.push(why);
    return fail(response, 400, `Bad Request: ${why}`);
  };

  const methods: Record<string, (payload: Payload, response: ServerResponse) => unknown> = {
    getMe: (_, response) =>
      answer(response, { id: 123456789, is_bot: true, first_name: 'Tenon', username: 'tenon_bot' }),
    getWebhookInfo: (_, response) => answer(response, { url: webhook }),
    deleteWebhook: (_, response) => answer(response, true),
    getFile: (_, response) => answer(response, { file_path: 'photos/a.png' }),
    sendChatAction: (_, response) => answer(response, true),
    getUpdates({ offset = 0, timeout }, response) {
      if (poller) fail(poller, 409, 'Conflict: terminated by other getUpdates request');
      updates = updates.filter(({ update_id }) => update_id >= offset);
      poller = updates.length === 0 && timeout ? response : undefined;
      if (!poller) answer(response, updates);
    },
    sendMessage(payload, response) {
      const early = Date.now() < flood.until;
      if (early) refused.push('sent again before retry_after was over');
      if (early || messages.length === flood.after) {
        flood = { after: Infinity, until: Date.now() + 900 };
        return fail(response, 429, 'Too Many Requests: retry after 1', { retry_after: 1 });
      }
      const fault = chats.has(payload.chat_id) ? objection(payload) : 'chat not found';
      if (fault) return refuse(response, fault);
      messages.push({ ...payload, message_id: ++lastId });
      return answer(response, { message_id: lastId });
    },
    editMessageReplyMarkup({ chat_id, message_id, reply_markup }, response) {
      const message = messages.find((each) => each.message_id === message_id && each.chat_id === chat_id);
      if (!message?.reply_markup)
        return refuse(response, message ? 'message is not modified' : 'message to edit not found');
      message.reply_markup = reply_markup;
      return answer(response, true);
    },
    answerCallbackQuery({ callback_query_id = '', text }, response) {
      if (toasts.has(callback_query_id) || text?.length > 200) return refuse(response, 'query ID or text is invalid');
      toasts.set(callback_query_id, text);
      return answer(response, true);
    },
  };

  const { url } = await serve(async (request, response) => {
    if (request.url === `/file/bot${token}/photos/a.png`) return void response.end(png(8, 8));
    const [, given, name = ''] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url ?? '') ?? [];
    const payload = (await json(request).catch(() => ({}))) as Payload;
    if (given !== token) fail(response, 401, 'Unauthorized');
    else (methods[name] ?? (() => fail(response, 404, 'Not Found')))(payload, response);
  });

  function deliver(update: object) {
    updates.push({ ...update, update_id: ++lastId });
    if (poller) answer(poller, updates);
    poller = undefined;
  }

  /** Someone in a chat with the bot; by default their own. */
  function person(id: number, chatId = id) {
    const from = { id, is_bot: false, first_name: 'User' };
    const chat = { id: chatId, type: chatId > 0 ? 'private' : 'group' };
    const received = () => messages.filter(({ chat_id }) => chat_id === chatId);
    const buttons = () => received().flatMap(({ reply_markup }) => reply_markup?.inline_keyboard.flat() ?? []);
    const tapped = new Set<string>();
    chats.add(chatId);
    const post = (content: object) => deliver({ message: { message_id: ++lastId, date: 1, chat, from, ...content } });

    /** Resolves with the few words that the bot answers. */
    async function press(data: string) {
      const query = String(++lastId);
      deliver({ callback_query: { id: query, from, data, message: { message_id: 1, date: 1, chat } } });
      await expect.poll(() => toasts.has(query), { interval: 10 }).toBe(true);
      return toasts.get(query);
    }

    /** The data of a button that has not been tapped, once there is one. */
    async function button(label: string) {
      const find = () => buttons().find(({ text, callback_data }) => text === label && !tapped.has(callback_data));
      await expect.poll(find, { interval: 10 }).toBeDefined();
      return find()?.callback_data ?? '';
    }

    return {
      ...{ received, post, press, button },
      labels: () => buttons().map(({ text }) => text),
      write: (text: string) => post({ text }),
      reads: (shown: string | RegExp) =>
        expect.poll(() => received().at(-1)?.text ?? '', { interval: 10 }).toMatch(shown),
      async tap(label: string) {
        const data = await button(label);
        for (const { callback_data } of buttons()) tapped.add(callback_data);
        await press(data);
        return data;
      },
    };
  }

  return {
    ...{ url, messages, refused, person },
    polled: () => expect.poll(() => poller && !poller.destroyed, { interval: 10 }).toBe(true),
    /** Answers "too many requests" once this many more messages have been sent. */
    floodAfter(more: number) {
      flood.after = messages.length + more;
    },
  };
}
