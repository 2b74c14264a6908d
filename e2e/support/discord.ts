import { json } from 'node:stream/consumers';
import { serve } from './loopback.ts';
import { serveSocket } from './socket.ts';

const token = 'MTAw.stand.in';
const [bot, channel] = ['100', '200'];
const buttonsOf = ({ components = [] }) => components.flatMap((row) => row.components);

/** What Discord's documentation forbids in a message, and what would let it ping someone. */
export function discordObjection(message) {
  const { content = '', components = [], allowed_mentions: mentions } = message;
  const faults = {
    'an empty message': !content.trim(),
    'content over 2,000 characters': content.length > 2000,
    'too many buttons': components.length > 5 || components.some((row) => row.components.length > 5),
    'a button is too long': buttonsOf(message).some(
      ({ label, custom_id }) => label.length > 80 || custom_id.length > 100,
    ),
    'it may ping': JSON.stringify(mentions) !== '{"parse":[]}',
  };
  return Object.entries(faults).find(([, found]) => found)?.[0];
}

/** A stand-in for Discord's HTTP API and gateway on loopback, with one channel. */
export async function startDiscord(picture, { contentIntent = true, socketHost = '127.0.0.1' } = {}) {
  const [messages, refused, hints, threads] = [[], [], [], new Set()];
  let lastId = 1000;
  let limit = { after: Infinity, until: 0 };
  let identified = null;
  const dispatch = (t, d) => socket.send({ op: 0, s: ++lastId, t, d });
  const socket = await serveSocket(
    (client) => client.send('{"op":10,"d":{"heartbeat_interval":45000}}'),
    ({ op }, client) => {
      if (op === 1) socket.send({ op: 11 });
      if (op !== 2) return;
      if (!contentIntent) return client.close(4014);
      dispatch('READY', { session_id: 'a', resume_gateway_url: socket.url, user: { id: bot }, guilds: [] });
      identified = client;
    },
  );

  const starts = { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 };
  const routes = {
    'GET /users/@me': () => ({ id: bot, username: 'tenon' }),
    'GET /gateway/bot': () => ({
      url: socket.url.replace('127.0.0.1', socketHost),
      shards: 1,
      session_start_limit: starts,
    }),
    'GET /channels/ID': ([id]) => ({ id, type: id === channel ? 0 : 11 }),
    'POST /channels/ID/typing': () => ({}),
    'POST /channels/ID/messages/ID/threads': ([, id]) => threads.add(id) && { id },
    'POST /interactions/ID/tap/callback': (_, { data }) => ({ shown: data && hints.push(data.content) }),
    'PATCH /channels/ID/messages/ID': ([, id], body) =>
      Object.assign(
        messages.find((each) => each.id === id),
        body,
      ),
    'POST /channels/ID/messages'([thread], body) {
      const fault = threads.has(thread) ? discordObjection(body) : 'not in a thread';
      if (fault) refused.push(fault);
      messages.push({ ...body, thread, id: String(++lastId) });
      return messages.at(-1);
    },
  };

  const { url } = await serve(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, url).pathname).replace('/v10', '');
    const route = `${request.method} ${path.replace(/\d+/g, 'ID')}`;
    const answer = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    const body = await json(request).catch(() => undefined);
    if (path === '/picture') return response.end(picture);
    if (request.headers.authorization !== `Bot ${token}` && !path.startsWith('/interactions'))
      return answer(401, { message: '401: Unauthorized', code: 0 });
    if (route === 'POST /channels/ID/messages' && Date.now() < limit.until) refused.push('sent again too early');
    if (route === 'POST /channels/ID/messages' && messages.length === limit.after) {
      limit = { after: Infinity, until: Date.now() + 900 };
      return answer(429, { retry_after: 1, global: false }, { 'retry-after': '1' });
    }
    answer(200, routes[route](path.match(/\d+/g), body));
  });

  return {
    env: { TENON_DISCORD_TOKEN: token, TENON_DISCORD_API: url },
    users: { listed: '7', stranger: '9' },
    ...{ refused, hints },
    connected: () => identified?.readyState === 1,
    limitAfter(more) {
      limit = { after: messages.length + more, until: 0 };
    },
    /** Returns the thread that the message is in, or starts. */
    write(user, text, { thread, mention, withPicture } = {}) {
      const id = String(++lastId);
      dispatch('MESSAGE_CREATE', {
        ...{ id, type: 0, guild_id: '1', channel_id: thread ?? channel, author: { id: user } },
        content: mention ? `<@${bot}> ${text}` : text,
        mentions: mention ? [{ id: bot }] : [],
        attachments: withPicture ? [{ content_type: 'image/png', size: picture.length, url: `${url}/picture` }] : [],
      });
      return thread ?? id;
    },
    tap: (user, thread, custom_id) =>
      dispatch('INTERACTION_CREATE', {
        ...{ id: String(++lastId), type: 3, token: 'tap', channel: { id: thread } },
        ...{ member: { user: { id: user } }, data: { custom_id, component_type: 2 } },
      }),
    texts: (thread) =>
      messages.filter((each) => each.thread === thread).map(({ content }) => content.replaceAll('\\', '')),
    buttons: () => messages.flatMap(buttonsOf).map(({ label, custom_id }) => ({ label, token: custom_id })),
  };
}
