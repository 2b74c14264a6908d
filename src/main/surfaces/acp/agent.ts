import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import {
  type AgentApp,
  type AgentContext,
  agent,
  type ClientCapabilities,
  type InitializeResponse,
  type McpServer,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { messageOf, UsageError } from '../../../shared/errors.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import type { UnsavedFiles } from '../../config/launch.ts';
import { packagePath } from '../../config/paths.ts';
import { Editor } from './editor.ts';
import { AcpSession } from './session.ts';

function introduction(): InitializeResponse {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'tenon', title: 'Tenon', version },
    authMethods: [],
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: { list: {}, resume: {}, close: {} },
    },
  };
}

function serverSettings(server: McpServer): McpServerSettings {
  const byName = (pairs: { name: string; value: string }[]) =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return 'url' in server
    ? { type: server.type, url: server.url, headers: byName(server.headers) }
    : { command: server.command, args: server.args, env: byName(server.env) };
}

const [invalidParams, internalError] = [-32602, -32603];

/** The SDK would word every failure as "Internal error", which is all that an editor shows. */
function explained<Context, Result>(handle: (context: Context) => Promise<Result>) {
  return async (context: Context): Promise<Result> => {
    try {
      return await handle(context);
    } catch (error) {
      if (error instanceof RequestError) throw error;
      throw new RequestError(error instanceof UsageError ? invalidParams : internalError, messageOf(error));
    }
  };
}

interface Opening {
  client: AgentContext;
  params: { cwd: string; sessionId?: string; mcpServers?: McpServer[] };
}

/** Tenon as an agent of the Agent Client Protocol. It is a client of the engine, like every other surface. */
export class AcpAgent {
  private readonly sessions = new Map<string, AcpSession>();
  private capabilities: ClientCapabilities = {};

  /** The editor is asked in the name of the session that is at work in that folder. */
  readonly unsavedFiles: UnsavedFiles = async (root, files) => {
    const there = [...this.sessions.values()].filter(({ editor }) => editor.place.workspace === root);
    return (there.find(({ isBusy }) => isBusy) ?? there[0])?.editor.unsaved(files) ?? [];
  };

  serve(tenon: Client): AgentApp {
    this.forward(tenon);
    return agent({ name: 'tenon' })
      .onRequest('initialize', ({ params }) => {
        this.capabilities = params.clientCapabilities ?? {};
        return introduction();
      })
      .onRequest(
        'session/new',
        explained((context) => this.open(tenon, context, false)),
      )
      .onRequest(
        'session/load',
        explained((context) => this.open(tenon, context, true)),
      )
      .onRequest(
        'session/resume',
        explained((context) => this.open(tenon, context, false)),
      )
      .onRequest(
        'session/list',
        explained(({ params }) => listSessions(tenon, params.cwd)),
      )
      .onRequest(
        'session/prompt',
        explained(({ params, signal }) => this.named(params).prompt(params.prompt, signal)),
      )
      .onRequest(
        'session/set_mode',
        explained(async ({ params }) => void (await this.named(params).options.set('mode', params.modeId))),
      )
      .onRequest(
        'session/set_config_option',
        explained(({ params }) => this.named(params).options.set(params.configId, String(params.value))),
      )
      .onRequest(
        'session/close',
        explained(async ({ params }) => {
          await this.named(params).cancel();
          this.sessions.delete(params.sessionId);
        }),
      )
      .onNotification('session/cancel', ({ params }) => this.sessions.get(params.sessionId)?.cancel());
  }

  private forward(tenon: Client): void {
    const inProject = (id?: string) =>
      [...this.sessions.values()].filter(({ editor }) => !id || editor.place.workspace === id);
    tenon.on('sessions/events', ({ session, events }) => this.sessions.get(session)?.onEvents(events));
    tenon.on('sessions/live', ({ session, live }) => this.sessions.get(session)?.onLive(live));
    tenon.on('sessions/output', ({ session, call, text }) => this.sessions.get(session)?.updates.output(call, text));
    tenon.on('sessions/changed', ({ id, title }) => this.sessions.get(id)?.updates.retitle(title));
    tenon.on('settings/changed', ({ workspace }) => {
      for (const session of inProject(workspace)) session.options.announce();
    });
    tenon.on('workspaces/notice', ({ workspace, level, text }) => {
      for (const { editor } of inProject(workspace)) editor.notice(level, text);
    });
  }

  private named({ sessionId }: { sessionId: string }): AcpSession {
    const session = this.sessions.get(sessionId);
    if (!session) throw RequestError.sessionNotFound(sessionId);
    return session;
  }

  private async open(tenon: Client, { client, params }: Opening, replay: boolean) {
    const { cwd, sessionId, mcpServers = [] } = params;
    const workspace = await openProject(tenon, cwd);
    const { problems, invalid } = await tenon.request('settings/get', { workspace });
    if (invalid) throw new UsageError(problems.join('\n'));
    if (sessionId !== undefined) {
      const stored = (await tenon.request('sessions/list', {})).find(({ id }) => id === sessionId);
      if (!stored) throw RequestError.sessionNotFound(sessionId);
      if (stored.workspace !== workspace) throw new UsageError(`That session belongs to ${stored.workspace}.`);
    }
    if (mcpServers.length > 0) {
      const servers = Object.fromEntries(mcpServers.map((server) => [server.name, serverSettings(server)]));
      await tenon.request('extensions/provide', { workspace, servers });
    }
    const id = sessionId ?? (await tenon.request('sessions/create', { workspace })).id;
    const session =
      this.sessions.get(id) ??
      new AcpSession(tenon, new Editor(client, this.capabilities, { session: id, workspace, cwd }));
    this.sessions.set(id, session);
    return { sessionId: id, ...(await session.open(replay, problems)) };
  }
}

async function openProject(tenon: Client, cwd: string): Promise<string> {
  if (!isAbsolute(cwd)) throw new UsageError(`The folder ${cwd} must be given as an absolute path.`);
  return (await tenon.request('workspaces/open', { location: cwd })).id;
}

async function listSessions(tenon: Client, cwd?: string | null) {
  const stored = await tenon.request('sessions/list', cwd ? { workspace: await openProject(tenon, cwd) } : {});
  const sessions = stored
    .filter(({ empty, workspace }) => !empty && isAbsolute(workspace))
    .map(({ id, workspace, title, updatedAt }) => ({
      sessionId: id,
      cwd: cwd || workspace,
      title,
      updatedAt: new Date(updatedAt).toISOString(),
    }));
  return { sessions };
}
