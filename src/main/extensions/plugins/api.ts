/** The default export of a plugin's module. Every part is optional. */
export interface Plugin {
  tools?: PluginTool[];
  /** Other names for tools, such as `{ cat: 'read_file' }`. */
  aliases?: Record<string, string>;
  commands?: PluginCommand[];
  /** Runs before a call is judged. It can refuse the call, as it also does by throwing; it cannot allow one. */
  beforeCall?(call: PluginCall, context: PluginContext): Awaitable<{ refuse: string } | undefined>;
  /** May return other text for the model to get. */
  afterCall?(call: PluginCall, result: PluginResult, context: PluginContext): Awaitable<string | undefined>;
}

export interface PluginTool<Args = never> {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. Arguments are checked against it before `run`. */
  parameters?: { type: 'object'; [keyword: string]: unknown };
  /** Runs once the call is allowed. Text is the result as it is; any other value becomes JSON. To fail, throw. */
  run(args: Args, context: PluginContext): unknown;
}

export interface PluginCommand {
  /** Without the slash. */
  name: string;
  description: string;
  /** What may follow the name. */
  hint?: string;
  /** `prompt` is sent to the model; `markdown` is shown to the user. */
  run(argument: string, context: PluginContext): Awaitable<{ prompt?: string; markdown?: string }>;
}

export interface PluginCall {
  /** The real name, also when an alias was called. */
  tool: string;
  args: Record<string, unknown>;
  session: string;
}

export interface PluginResult {
  text: string;
  failed: boolean;
}

export interface PluginContext {
  /** The project's folder, or the session's worktree. For an SSH project, that is a path on the other machine. */
  root: string;
  /** Aborts on Stop, and when the time is up. */
  signal: AbortSignal;
}

type Awaitable<Value> = Value | Promise<Value>;
