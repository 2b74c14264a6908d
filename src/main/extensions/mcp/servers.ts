import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../../shared/errors.ts';
import type { McpServerSettings } from '../../../shared/settings/extensions.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { reportProblems } from '../../checkout/problems.ts';
import type { Tool, ToolQuery } from '../../tools/tool.ts';
import { announcerOf } from '../announce.ts';
import { switchedOff } from './editing.ts';
import { identityOf, readEntries } from './entries.ts';
import { McpServer } from './server.ts';
import { toolsOf } from './tools.ts';

/** Loading the SDK and starting programs takes the processor, which the first request should have to itself. */
const headStartMs = 300;

export type McpServers = ReturnType<typeof createMcpServers>;

/** A checkout's MCP servers, kept in step with the project's settings. */
export function createMcpServers(checkout: Checkout) {
  const announcer = announcerOf(checkout);
  let servers: McpServer[] = [];
  let problems: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  let started = false;
  let provided: Record<string, McpServerSettings> = {};

  /** A server may be one of the dependencies that a new worktree is still getting. */
  const prepared = async () => checkout.worktree?.preparing()?.catch(() => {});

  async function start(): Promise<void> {
    started = true;
    if (checkout.worktree) await prepared();
    await Promise.all(servers.map((server) => server.start()));
  }

  function follow(): void {
    const next = readEntries(checkout, switchedOff(checkout), provided);
    reportProblems(checkout, 'MCP settings', next.problems);
    problems = next.problems;
    const before = servers;
    servers = next.entries.map(
      (entry) =>
        before.find((server) => JSON.stringify(server.entry) === JSON.stringify(entry)) ??
        new McpServer(entry, checkout),
    );
    for (const server of before) if (!servers.includes(server)) void server.close();
    if (!started) return;
    void start();
    announcer.changed();
  }

  follow();
  const stopFollowing = checkout.config.onChange(follow);
  checkout.onClose(async () => {
    stopFollowing();
    clearTimeout(timer);
    await Promise.all(servers.splice(0).map((server) => server.close()));
  });

  return {
    /** Resolves once every server has connected or failed. */
    start,
    startSoon() {
      timer ??= setTimeout(start, headStartMs).unref();
    },
    /** Adds an editor's servers. One replaces an earlier of its name. */
    provide(more: typeof provided) {
      provided = { ...provided, ...more };
      follow();
    },
    retryFailed() {
      for (const server of servers) if (server.state === 'failed') void server.restart();
    },
    /** Given a tool's name, waits only for the server that it could belong to. */
    async tools({ name, waitMs }: ToolQuery = {}): Promise<Tool[]> {
      const all = start();
      const owners = servers.filter((each) => name && each.mayOffer(name));
      const ready = name ? prepared().then(() => Promise.all(owners.map((each) => each.start()))) : all;
      await (waitMs === undefined ? ready : Promise.race([ready, sleep(waitMs, undefined, { ref: false })]));
      const neverListed = owners.every(({ state, definitions }) => state !== 'connected' && definitions.length === 0);
      if (owners[0] && neverListed) throw new Error(owners[0].unavailableReason());
      return toolsOf(servers);
    },
    named(name: string): McpServer {
      const server = servers.find(({ entry }) => entry.name === name);
      if (!server) throw new UsageError(`There is no MCP server named ${name}.`);
      return server;
    },
    /** Those of the servers that a tool's name could belong to. */
    identitiesFor: (tool: string) =>
      servers.filter((each) => each.mayOffer(tool)).map(({ entry }) => identityOf(entry)),
    isEmpty: () => servers.length === 0,
    enabled: () => servers.filter(({ entry }) => !entry.held).map(({ entry }) => entry.name),
    status: () => servers.map((server) => server.status()),
    problems: () => problems,
  };
}
