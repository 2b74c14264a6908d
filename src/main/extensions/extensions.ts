import type { ExtensionsStatus } from '../../shared/extensions.ts';
import type { SlashCommand } from '../../shared/protocol/commands.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { Outcome, ToolGroup } from '../tools/tool.ts';
import type { Hook } from './hooks/definitions.ts';
import type { McpServers } from './mcp/servers.ts';

export interface HookedCall {
  tool: string;
  args: unknown;
  session: string;
  /** The root of that session's checkout. */
  root?: string;
  /** Ends the wait for a hook. */
  signal?: AbortSignal;
}

export interface ExtensionCommand extends SlashCommand {
  /** `prompt` is sent to the model; `markdown` is shown to the user. `root` gives the session's folder, and may have to make it. */
  run(argument: string, root: () => Promise<string>): Promise<{ prompt?: string; markdown?: string }>;
}

/** What MCP servers, plugins, skills and hooks add to a project. */
export interface Extensions {
  readonly servers: McpServers;
  /** The same, with MCP servers that run in that checkout. */
  in(checkout: Checkout): Extensions;
  /** Resolves once plugins and skills are read. It never waits for an MCP server. */
  ready(): Promise<void>;
  /** Only groups that have something configured. `tools()` may wait for servers that are connecting. */
  groups(): ToolGroup[];
  /** The names of the plugins' tools. */
  pluginTools(): string[];
  aliases(): ReadonlyMap<string, string>;
  commands(): ExtensionCommand[];
  /** Lines for the system prompt, such as the list of skills. */
  prompt(): string;
  /** The hooks of the settings files, also those that may not run. */
  hooks(settings: Settings): Hook[];
  /** Rejects if a plugin refuses the call. */
  beforeCall(call: HookedCall): Promise<void>;
  afterCall(call: HookedCall, outcome: Outcome): Promise<Outcome>;
  status(): Promise<ExtensionsStatus>;
  /** Returns a report in Markdown. */
  reload(): Promise<string>;
}
