import { Worker } from 'node:worker_threads';
import { CancellationTokenSource, type MessageConnection } from 'vscode-jsonrpc/node';
import { messageOf } from '../../../shared/errors.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { workerPath } from '../../config/paths.ts';
import type { Log } from '../log.ts';
import { connectionThrough, type PluginLaunch } from './wire.ts';

/**
 * A plugin's code, in a thread of its own. There it can crash, exit or loop without taking Tenon along, and a
 * new thread imports every file afresh, which a module cache would never allow.
 */
export class PluginThread {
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

  async call(method: string, args: unknown[], seconds: number, signal?: AbortSignal): Promise<unknown> {
    const stop = AbortSignal.any([this.ended.signal, ...(signal ? [signal] : [])]);
    stop.throwIfAborted();
    const deadline = new Deadline(seconds, `It did not answer within ${seconds} s.`, stop);
    const cancellation = new CancellationTokenSource();
    return deadline.within(this.connection.sendRequest(method, { args }, cancellation.token)).catch((error) => {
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
