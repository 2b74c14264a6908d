import { posix } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';
import { codeOf, messageOf } from '../../../../shared/errors.ts';
import type { Checkout } from '../../../checkout/checkout.ts';
import { shellOf } from '../../../checkout/shell/shell.ts';
import { Deadline, unlessAborted } from '../../../concurrency/timing.ts';
import type { Process } from '../../../host/processes.ts';
import type { ServerPlan } from '../setup/plan.ts';

/** `ContentModified` and `ServerCancelled`. */
const retryCodes: unknown[] = [-32801, -32802];

export interface MessageHandlers {
  request(method: string, params: unknown): unknown;
  notification(method: string, params: unknown): void;
  /** Gets every message in both directions, for the debug log. */
  trace(entry: object): void;
}

/** Starts a server in the sandbox, without the network. Only one that runs project code may write to the project. */
export async function spawnServer(checkout: Checkout, { server, program, root, data, readable }: ServerPlan) {
  await checkout.host.arrangeFolders({ remove: [], make: [data] });
  return shellOf(checkout).spawn({
    ...{ program: program.path, args: server.command.slice(1), env: server.env, readable, stdin: true },
    cwd: posix.join(checkout.root, root),
    readOnly: !server.runsProjectCode,
    orUnconfined: !server.runsProjectCode,
  });
}

/** JSON-RPC with a server's process. */
export class ServerConnection {
  private readonly end = new AbortController();
  /** Aborts with the cause when the server has ended. */
  readonly ended = this.end.signal;
  private readonly rpc: MessageConnection;
  private stderrTail = '';

  constructor(
    private readonly name: string,
    private readonly process: Process,
    handlers: MessageHandlers,
  ) {
    // A server that has stopped reading is noticed by its exit. Writes to this stream never fail.
    const input = new PassThrough();
    if (process.stdin) input.pipe(process.stdin.on('error', () => {}));
    const reader = new StreamMessageReader(process.stdout);
    reader.partialMessageTimeout = 0;
    const writer = new StreamMessageWriter(input);
    const [listen, write] = [reader.listen.bind(reader), writer.write.bind(writer)];
    reader.listen = (handle) =>
      listen((message) => {
        handlers.trace({ heard: message });
        handle(message);
      });
    writer.write = (sent) => {
      handlers.trace({ sent });
      return write(sent);
    };
    this.rpc = createMessageConnection(reader, writer);
    this.rpc.onRequest((method, params) => handlers.request(method, params));
    this.rpc.onNotification((method, params) => handlers.notification(method, params));
    this.rpc.onUnhandledProgress((progress) => handlers.notification('$/progress', progress));
    this.rpc.onError(() => this.close('wrote something that is not the language server protocol'));
    this.rpc.listen();
    process.stderr.setEncoding('utf8').on('data', (text) => {
      handlers.trace({ stderr: text });
      this.stderrTail = (this.stderrTail + text).slice(-2000);
    });
    process.exited.then(
      // Its last output may still be in the pipe.
      ({ code, signal }) =>
        delay(20).then(() => this.close(`stopped (${signal ?? `exit code ${code}`})${this.lastError()}`)),
      (error) => this.close(`could not start: ${messageOf(error)}`),
    );
  }

  async request<Result>(method: string, params: object | undefined, outer: AbortSignal): Promise<Result> {
    const signal = AbortSignal.any([outer, this.ended]);
    for (;;) {
      signal.throwIfAborted();
      const cancellation = new CancellationTokenSource();
      try {
        const sent = params
          ? this.rpc.sendRequest<Result>(method, params, cancellation.token)
          : this.rpc.sendRequest<Result>(method);
        return await unlessAborted(sent, signal);
      } catch (error) {
        if (outer.aborted && !this.ended.aborted) cancellation.cancel();
        if (!retryCodes.includes(codeOf(error))) throw error;
        await delay(100);
      }
    }
  }

  notify(method: string, params?: object): void {
    try {
      void (params ? this.rpc.sendNotification(method, params) : this.rpc.sendNotification(method)).catch(() => {});
    } catch {
      // The server is gone, which `ended` reports.
    }
  }

  /** Asks the server to shut down, and then kills it. Resolves once no process is left. */
  async stop(): Promise<void> {
    const grace = new Deadline(0.3, 'It did not shut down');
    const shutdown = this.request('shutdown', undefined, grace.signal).then(() => {
      this.notify('exit');
      return this.process.exited;
    });
    await grace.within(shutdown).catch(() => {});
    this.close('was stopped');
    await this.process.kill();
  }

  private close(cause: string): void {
    if (this.ended.aborted) return;
    this.end.abort(new Error(`${this.name} ${cause}`));
    this.rpc.dispose();
    void this.process.kill();
  }

  private lastError(): string {
    const lines = stripVTControlCharacters(this.stderrTail)
      .trim()
      .split(/\s*\n\s*/);
    const error = lines.findLast((line) => /error|exception|panic|fatal/i.test(line)) ?? lines.at(-1);
    return error ? `: ${error.slice(0, 300)}` : '';
  }
}
