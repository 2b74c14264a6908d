import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/main/api/server.ts';
import { createEngine } from '../../src/main/engine/engine.ts';
import type { SessionEvent } from '../../src/shared/events.ts';
import { followTurn } from '../../src/shared/protocol/client.ts';
import type { Audience, Decision, LiveState } from '../../src/shared/session.ts';
import { type CheckoutOptions, placeFor } from './checkout.ts';
import { type Script, startModelServer } from './model-server.ts';
import { type Files, makeProject, testEnv } from './project.ts';

export interface TenonOptions extends CheckoutOptions {
  files?: Files;
  script?: Script;
  /** The id of a session to continue. Give the first start's `env` and `location` too. */
  session?: string;
}

export const nobody: Audience = { approvals: false, questions: 'none' };

/** The whole engine in this process, with a scripted model, a project and one session. Approval is `auto` unless set. */
export async function startTenon(options: TenonOptions = {}) {
  const model = await startModelServer(options.script);
  const { location, env } = await placeFor(
    options.location ?? makeProject(options.files),
    testEnv({ ...model.env, ...options.env, ...(options.session && model.env) }),
    options.host,
  );
  const engine = await createEngine({ env, flags: { approval: 'auto', ...options.settings }, trust: options.trust });
  const client = connect(engine);
  async function close() {
    await engine.close();
    client.close();
    model.close();
  }
  onTestFinished(close);

  const { id: workspace } = await client.request('workspaces/open', { location });
  const { root } = await engine.checkout(workspace);
  const session = options.session ?? (await client.request('sessions/create', { workspace })).id;
  const events: SessionEvent[] = [];
  let live: LiveState = { status: 'idle', pending: [], queue: [] };
  client.on('sessions/events', (batch) => batch.session === session && events.push(...batch.events));
  client.on('sessions/live', (change) => {
    if (change.session === session) live = change.live;
  });
  const handled = new Set<string>();

  /** The first card that waits and has not been answered through `decide`. */
  async function card() {
    const next = () => live.pending.find(({ id }) => !handled.has(id));
    await expect.poll(next, { interval: 5 }).toBeDefined();
    return next() as LiveState['pending'][number];
  }

  return {
    ...{ engine, client, model, env, workspace, root, session, events, card, close },
    live: () => live,
    /** Sends a message and resolves with `{end, text}` when its turn is over. */
    turn: (text = 'Go.', audience?: Audience) =>
      followTurn(client, session, () => client.request('sessions/send', { session, text, audience })),
    /** One call through the pipeline. By default nobody can approve it. */
    tool: (name: string, args: unknown = {}, audience = nobody) =>
      client.request('sessions/callTool', { session, name, arguments: JSON.stringify(args), audience }),
    async decide(decision: Decision) {
      const { id } = await card();
      handled.add(id);
      await client.request('sessions/decide', { session, pending: id, decision });
    },
    stop: () => client.request('sessions/stop', { session }),
    results: () => events.filter((event) => event.type === 'result'),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    exists: (path: string) => existsSync(join(root, path)),
  };
}
