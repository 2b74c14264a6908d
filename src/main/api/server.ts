import { ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { type Client, createClient } from '../../shared/protocol/client.ts';
import { type Channel, connectionOver, usageErrorCode } from '../../shared/protocol/connection.ts';
import type { Notify } from '../../shared/protocol/index.ts';
import { check, describeForForm } from '../config/schema-check.ts';
import type { Engine } from '../engine/engine.ts';
import type { Subject } from './subject.ts';

/** A subject's schemas and handlers are loaded by its first request. */
const subjects = new Map<string, () => Promise<{ default: Subject }>>([
  ['bots', () => import('./bots.ts')],
  ['changes', () => import('./changes.ts')],
  ['checks', () => import('./checks.ts')],
  ['commands', () => import('./commands.ts')],
  ['drafts', () => import('./drafts.ts')],
  ['extensions', () => import('./extensions.ts')],
  ['files', () => import('./files.ts')],
  ['git', () => import('./git.ts')],
  ['history', () => import('./history.ts')],
  ['lsp', () => import('./lsp.ts')],
  ['models', () => import('./models.ts')],
  ['permissions', () => import('./permissions.ts')],
  ['preview', () => import('./preview.ts')],
  ['sessions', () => import('./sessions.ts')],
  ['settings', () => import('./settings.ts')],
  ['shell', () => import('./shell.ts')],
  ['ssh', () => import('./ssh.ts')],
  ['workspaces', () => import('./workspaces.ts')],
  ['worktrees', () => import('./worktrees.ts')],
]);

async function handle(name: string, params: unknown, engine: Engine): Promise<unknown> {
  const subject = (await subjects.get(name.split('/', 1)[0] ?? '')?.())?.default;
  const [request, handler] = name.includes('/') ? [subject?.requests[name], subject?.handlers[name]] : [];
  if (!request || !handler) throw new ResponseError(ErrorCodes.MethodNotFound, `There is no request "${name}".`);
  try {
    engine.store.file.heal();
    const parsed = check(request.params, params ?? {});
    if (parsed.success) return await handler(parsed.data as never, engine);
    throw new UsageError(parsed.error.issues.map(describeForForm).join(' '));
  } catch (error) {
    throw new ResponseError(error instanceof UsageError ? usageErrorCode : ErrorCodes.InternalError, messageOf(error));
  }
}

/** Answers one surface. Returns the function that hangs up; runs and cards go on without it. */
export function serve(engine: Engine, channel: Channel): () => void {
  const connection = connectionOver(channel);
  const forward: Notify = (name, payload) => void connection.sendNotification(name, payload).catch(() => {});
  connection.onRequest((name, params) => handle(name, params, engine));
  connection.listen();
  engine.listeners.add(forward);
  return () => {
    engine.listeners.delete(forward);
    connection.dispose();
  };
}

/** The protocol within one process. Closing the client hangs up. */
export function connect(engine: Engine): Client {
  const receivers: ((message: unknown) => void)[] = [];
  const end = (own: 0 | 1): Channel => ({
    send: (message) => receivers[1 - own]?.(message),
    listen(receive) {
      receivers[own] = receive;
      return () => delete receivers[own];
    },
  });
  const hangUp = serve(engine, end(0));
  const client = createClient(end(1));
  return {
    ...client,
    close() {
      client.close();
      hangUp();
    },
  };
}
