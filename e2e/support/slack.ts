import { text as readText } from 'node:stream/consumers';
import { expect } from 'vitest';
import { serve } from './loopback.ts';
import { serveSocket } from './socket.ts';

const env = { TENON_SLACK_TOKEN: 'xoxb-1-stand-in', TENON_SLACK_APP_TOKEN: 'xapp-1-stand-in' };

const leaves = ({ blocks = [] }) =>
  blocks.flatMap((block) => (block.type === 'rich_text' ? block.elements.flatMap(({ elements }) => elements) : []));
const buttonsOf = ({ blocks = [] }) => blocks.flatMap((block) => (block.type === 'actions' ? block.elements : []));

export const slackText = (message) =>
  leaves(message)
    .map(({ text }) => text)
    .join('');

/** What Slack's documentation forbids in a message, and what would ping someone. */
export function slackObjection(message) {
  const { text = '', blocks = [] } = message;
  const buttons = buttonsOf(message);
  const faults = {
    no_text: !text && blocks.length === 0,
    msg_too_long: text.length > 4000,
    msg_blocks_too_long: blocks.length > 50 || JSON.stringify(blocks).length > 12_000,
    invalid_blocks:
      leaves(message).some((leaf) => !leaf.text) ||
      buttons.length > 25 ||
      buttons.some((button) => button.text.text.length > 75 || button.action_id.length > 255),
    'it pings': /<[@!]/.test(text) || message.link_names || leaves(message).some(({ type }) => type !== 'text'),
  };
  return Object.entries(faults).find(([, found]) => found)?.[0];
}

/** A stand-in for Slack's Web API and Socket Mode on loopback, with one channel. */
export async function startSlack(picture) {
  const [messages, refused, hints, acknowledged] = [[], [], [], new Set()];
  let lastId = 0;
  let limit = { after: Infinity, until: 0 };
  const socket = await serveSocket(
    (client) => client.send('{"type":"hello"}'),
    ({ envelope_id }) => acknowledged.add(envelope_id),
  );

  const methods = {
    'auth.test': () => ({ user: 'tenon', user_id: 'UBOT', team_id: 'T1' }),
    'apps.connections.open': () => ({ url: socket.url }),
    'assistant.threads.setStatus': () => ({}),
    'chat.postEphemeral': ({ text }) => ({ message_ts: String(hints.push(text)) }),
    'chat.delete'({ ts }) {
      const at = messages.findIndex((each) => each.ts === ts);
      return at < 0 ? { ok: false, error: 'message_not_found' } : { ts: messages.splice(at, 1)[0].ts };
    },
    'chat.postMessage'(form) {
      const message = { ...form, blocks: JSON.parse(form.blocks), ts: `${++lastId}.0` };
      const error = slackObjection(message) ?? (form.unfurl_links === 'false' ? undefined : 'it unfurls');
      if (error) refused.push(error);
      else messages.push(message);
      return { ok: !error, error, ts: message.ts };
    },
  };

  const { url } = await serve(async (request, response) => {
    const name = request.url.slice(1);
    const token = name === 'apps.connections.open' ? env.TENON_SLACK_APP_TOKEN : env.TENON_SLACK_TOKEN;
    const answer = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    const form = Object.fromEntries(new URLSearchParams(await readText(request)));
    if (request.headers.authorization !== `Bearer ${token}`) return answer({ ok: false, error: 'invalid_auth' });
    if (name === 'picture') return response.end(picture);
    if (name === 'chat.postMessage' && Date.now() < limit.until) refused.push('sent again too early');
    if (name === 'chat.postMessage' && messages.length === limit.after) {
      limit = { after: Infinity, until: Date.now() + 900 };
      return response.writeHead(429, { 'retry-after': '1' }).end();
    }
    answer({ ok: true, ...methods[name](form) });
  });

  async function deliver(type, payload) {
    const id = `envelope${++lastId}`;
    socket.send({ type, envelope_id: id, payload });
    await expect.poll(() => acknowledged.has(id), { interval: 10 }).toBe(true);
  }

  return {
    env: { ...env, TENON_SLACK_API: url },
    users: { listed: 'U7', stranger: 'U9' },
    ...{ refused, hints, connected: socket.connected },
    limitAfter(more) {
      limit = { after: messages.length + more, until: 0 };
    },
    /** Resolves with the thread that the message is in, or starts. */
    async write(user, text, { thread, mention, withPicture } = {}) {
      const ts = `${++lastId}.0`;
      const files = withPicture && [{ mimetype: 'image/png', size: picture.length, url_private: `${url}/picture` }];
      const event = { type: 'message', channel: 'C1', user, ts, thread_ts: thread, files };
      const payload = { event: { ...event, subtype: files && 'file_share', text: mention ? `<@UBOT> ${text}` : text } };
      // Twice, as after a lost acknowledgement.
      await deliver('events_api', payload);
      await deliver('events_api', payload);
      return thread ?? ts;
    },
    tap: (id, thread_ts, action_id) =>
      deliver('interactive', {
        type: 'block_actions',
        ...{ user: { id }, channel: { id: 'C1' }, message: { thread_ts }, actions: [{ action_id }] },
      }),
    texts: (thread) => messages.filter(({ thread_ts }) => thread_ts === thread).map(slackText),
    buttons: () => messages.flatMap(buttonsOf).map(({ text, action_id }) => ({ label: text.text, token: action_id })),
  };
}
