import { Worker } from 'node:worker_threads';
import { CancellationTokenSource, type MessageConnection } from 'vscode-jsonrpc/node';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import type { PluginStatus } from '../../../shared/extensions.ts';
import { count } from '../../../shared/format.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { workerPath } from '../../config/paths.ts';
import { refuseBuiltInNames } from '../../tools/catalog.ts';
import { outsideTool } from '../../tools/declaration.ts';
import type { Outcome, Tool } from '../../tools/tool.ts';
import { announcerOf } from '../announce.ts';
import type { PluginSource } from '../collection.ts';
import type { ExtensionCommand, HookedCall } from '../extensions.ts';
import { Log } from '../log.ts';
import { connectionThrough, type Manifest, manifestSchema, type PluginLaunch } from './messages.ts';

const seconds = { load: 10, hook: 10, command: 60, tool: 600 };

const commandAnswer = z.object({ prompt: z.string().optional(), markdown: z.string().optional() });
const refusal = z.object({ refuse: z.unknown().refine(Boolean) });

/** What one plugin adds. A broken one adds nothing. */
export class LoadedPlugin {
  tools: Tool[] = [];
  commands: ExtensionCommand[] = [];
  aliases: [string, string][] = [];
  private hooks: Manifest['hooks'] = [];
  private thread?: PluginThread;
  private problem?: string;
  private readonly log: Log;

  constructor(
    private readonly source: PluginSource,
    private readonly checkout: Checkout,
  ) {
    this.log = new Log(announcerOf(checkout).changed);
  }

  /** Never rejects: a plugin that cannot be loaded is reported. */
  async load(): Promise<void> {
    const { url } = this.source;
    if (!url) return;
    const { root, config } = this.checkout;
    try {
      const thread = new PluginThread({ url, root }, config.env, this.log, (cause) => this.break(cause));
      this.thread = thread;
      const manifest = manifestSchema.parse(await thread.call('load', [], seconds.load));
      await refuseBuiltInNames([...manifest.tools.map(({ name }) => name), ...Object.keys(manifest.aliases)]);
      this.tools = manifest.tools.map((tool) => this.toolOf(tool, thread));
      this.commands = manifest.commands.map((command) => ({
        ...command,
        run: async (argument, root) => {
          const answer = await thread
            .call(`command ${command.name}`, [argument], seconds.command, undefined, await root())
            .catch(this.fail);
          return commandAnswer.safeParse(answer).data ?? this.fail('A command returns { prompt } or { markdown }.');
        },
      }));
      this.aliases = Object.entries(manifest.aliases);
      this.hooks = manifest.hooks;
    } catch (error) {
      this.break(messageOf(error));
    }
  }

  /** A hook that fails refuses the call: it may be a guard. */
  async beforeCall({ signal, root, ...call }: HookedCall): Promise<void> {
    if (!this.hooks.includes('beforeCall')) return;
    const answer = await this.thread?.call('beforeCall', [call], seconds.hook, signal, root).catch((error) => {
      signal?.throwIfAborted();
      return { refuse: `its hook failed. ${messageOf(error)}` };
    });
    const refused = refusal.safeParse(answer).data;
    if (refused) throw new Error(`The plugin ${this.source.name} refused this call: ${refused.refuse}`);
  }

  /** The call has already happened, so a hook that fails leaves its result as it is. */
  async afterCall({ signal, root, ...call }: HookedCall, outcome: Outcome): Promise<Outcome> {
    if (!this.hooks.includes('afterCall')) return outcome;
    const result = { text: outcome.text, failed: outcome.failed ?? false };
    const text = await this.thread
      ?.call('afterCall', [call, result], seconds.hook, signal, root)
      .catch((error) => this.log.add(`afterCall failed for ${call.tool}: ${messageOf(error)}`));
    return typeof text === 'string' ? { ...outcome, text } : outcome;
  }

  status(): PluginStatus {
    const { name, file, url } = this.source;
    const adds = [
      count(this.tools.length, 'tool'),
      count(this.commands.length, 'command'),
      count(this.aliases.length, 'alias', 'aliases'),
      count(this.hooks.length, 'hook'),
    ].filter((part) => !part.startsWith('0'));
    const state = this.problem ? 'broken' : url ? 'loaded' : 'untrusted';
    return { name, file, state, problem: this.problem, adds: adds.join(', '), log: this.log.lines() };
  }

  async close(): Promise<void> {
    await this.thread?.close();
  }

  private toolOf(declaration: Manifest['tools'][number], thread: PluginThread): Tool {
    const { name } = declaration;
    const target = this.source.name;
    return outsideTool(
      declaration,
      { target, summary: `Run ${name} of the plugin ${target}` },
      (args, { signal, checkout }) =>
        thread.call(`tool ${name}`, [args], seconds.tool, signal, checkout.root).catch(this.fail),
    );
  }

  private readonly fail = (error: unknown): never => {
    throw new Error(`The plugin ${this.source.name} failed. ${messageOf(error)}`);
  };

  private break(cause: string): void {
    if (this.problem) return;
    // A plugin from another machine is imported as a data URL, which would put its whole text in the message.
    this.problem = cause.replace(/data:text\/javascript;base64,[\w+/=]*/g, this.source.file).replace(/\s+/g, ' ');
    [this.tools, this.commands, this.aliases, this.hooks] = [[], [], [], []];
    announcerOf(this.checkout).warn(`The plugin ${this.source.file} is skipped. ${this.problem}`);
    announcerOf(this.checkout).changed();
    void this.close();
  }
}

/**
 * A plugin's code, in a thread of its own. There it can crash, exit or loop without taking Tenon along, and a
 * new thread imports every file again, which a module cache would never allow.
 */
class PluginThread {
  private readonly worker: Worker;
  private readonly connection: MessageConnection;
  private readonly ended = new AbortController();

  constructor(launch: PluginLaunch, env: NodeJS.ProcessEnv, log: Log, crashed: (cause: string) => void) {
    this.worker = new Worker(workerPath('plugin'), { workerData: launch, env, stdout: true, stderr: true });
    for (const stream of [this.worker.stdout, this.worker.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => log.write(text));
    }
    const crash = (cause: string) => {
      if (this.ended.signal.aborted) return;
      this.ended.abort(new Error(cause));
      crashed(cause);
    };
    this.worker.on('error', (error) => crash(`It crashed: ${messageOf(error)}`));
    this.worker.on('exit', (code) => crash(`It exited with code ${code}.`));
    this.connection = connectionThrough(this.worker);
    this.connection.listen();
  }

  async call(method: string, args: unknown[], seconds: number, signal?: AbortSignal, root?: string): Promise<unknown> {
    const stop = AbortSignal.any([this.ended.signal, ...(signal ? [signal] : [])]);
    stop.throwIfAborted();
    const deadline = new Deadline(seconds, `It did not answer within ${seconds} s.`, stop);
    const cancellation = new CancellationTokenSource();
    return deadline.within(this.connection.sendRequest(method, { args, root }, cancellation.token)).catch((error) => {
      if (!this.ended.signal.aborted) cancellation.cancel();
      throw error;
    });
  }

  async close(): Promise<void> {
    this.ended.abort(new Error('It was unloaded.'));
    this.connection.dispose();
    await this.worker.terminate();
  }
}
