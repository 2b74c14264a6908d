import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { startInternet } from '../e2e/support/internet.ts';
import { git, makeProject, testEnv } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import type { PendingApproval } from '../src/shared/session.ts';

const day: { files: Record<string, string>; commands: { command: string; background?: boolean }[] } = JSON.parse(
  readFileSync(new URL('day.json', import.meta.url), 'utf8'),
);

async function listen(greeting: string) {
  const server = createServer((client) => client.end(greeting)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, port: String((server.address() as AddressInfo).port) };
}

/**
 * Runs the usual commands of `day.json` with these settings, against registries, an API and a database that are started
 * here. The user approves each card, and a host for the rest of the session. Rejects if a command fails.
 */
export async function workForADay(settings: Record<string, unknown>) {
  const [internet, database, unused] = await Promise.all([startInternet(), listen('migrated\n'), listen('')]);
  unused.server.close();
  const root = makeProject(day.files, { commit: true });
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.invalid');
  const env = testEnv({
    ...internet.env,
    ...{ PORT: unused.port, DATABASE_PORT: database.port, npm_config_registry: 'http://npm.example.test' },
    ...{ PIP_INDEX_URL: 'http://pypi.example.test/simple', PIP_TRUSTED_HOST: 'pypi.example.test' },
  });
  const engine = await createEngine({ env, flags: { disable: ['lsp'], ...settings } });
  const client = connect(engine);
  const { id: workspace } = await client.request('workspaces/open', { location: root });
  const { id: session } = await client.request('sessions/create', { workspace });

  const cards = new Map<string, PendingApproval>();
  client.on('sessions/live', ({ live }) => {
    for (const card of live.pending) {
      if (card.kind !== 'approval' || cards.has(card.id)) continue;
      cards.set(card.id, card);
      const decision = { approved: true, ...(card.grant?.key === 'hosts' && { always: 'session' as const }) } as const;
      void client.request('sessions/decide', { session, pending: card.id, decision });
    }
  });
  try {
    for (const args of day.commands) {
      const audience = { approvals: true, questions: 'none' } as const;
      const call = { session, name: 'run_command', arguments: JSON.stringify(args), audience };
      const { text, view } = await client.request('sessions/callTool', call);
      if (view?.kind !== 'command' || (view.exitCode ?? 0) !== 0) throw new Error(`${args.command}\n${text}`);
    }
  } finally {
    await engine.close();
    internet.close();
    database.server.close();
  }
  return { commands: day.commands.length, cards: [...cards.values()] };
}
