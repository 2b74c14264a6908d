import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { codeOf } from '../../../shared/errors.ts';
import type { Client, Role } from './client.ts';
import { ConnectError, explain, hostKeyChanged } from './failures.ts';
import { type MarkListener, markFunction, splitAtMarks } from './marks.ts';

const patienceSeconds = 30;
const deaf: MarkListener = { data() {}, mark() {} };

/** A POSIX shell on the other machine, reading its commands from us. Its user sets the two listeners. */
export interface Channel {
  readonly child: ChildProcessWithoutNullStreams;
  /** The shell's process id there. */
  readonly leader: string;
  readonly closed: Promise<void>;
  stdout: MarkListener;
  stderr: MarkListener;
  stop(): void;
}

/** Resolves once the shell has answered on both streams. What a banner or a profile prints before that is dropped. */
export function openChannel(client: Client, role: Role, shell: string, signal: AbortSignal): Promise<Channel> {
  signal.throwIfAborted();
  const token = randomBytes(12).toString('hex');
  const { child, stop } = client.start(client.arguments(role, ['-T'], `exec ${shell}`), token);
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const channel = { child, stop, closed, leader: '', stdout: deaf, stderr: deaf };
  const prompts = client.prompts();
  signal.addEventListener('abort', stop);
  void closed.then(() => signal.removeEventListener('abort', stop));

  return new Promise((resolve, reject) => {
    let printed = '';
    let question: string | undefined;
    let silentStreams = 2;
    let timer: NodeJS.Timeout | undefined;

    function fail(error: Error = explain(client.name, printed, prompts.unanswered)) {
      clearTimeout(timer);
      stop();
      prompts.end(false);
      reject(error);
    }

    function wait() {
      const message = `Cannot connect to ${client.name}: no shell answered within ${patienceSeconds} s.`;
      timer = setTimeout(() => fail(new ConnectError(message)), patienceSeconds * 1000).unref();
    }

    async function answer(prompt: string, id: string, hint: string) {
      clearTimeout(timer);
      if (!(await prompts.answer(join(client.folder, id), prompt, hint))) fail();
      else if (silentStreams > 0) wait();
    }

    function greeted(stream: 'stdout' | 'stderr', text: string) {
      channel.leader = text;
      channel[stream] = deaf;
      if (--silentStreams > 0) return;
      // With StrictHostKeyChecking off, ssh only warns.
      if (hostKeyChanged.test(printed)) return fail();
      clearTimeout(timer);
      prompts.end(true);
      resolve(channel);
    }

    channel.stdout = { ...deaf, mark: (text) => greeted('stdout', text) };
    channel.stderr = {
      data(bytes) {
        if (question === undefined) printed = (printed + bytes).slice(-20_000);
        else question += bytes;
      },
      mark(text) {
        const [, id, hint = ''] = /^asked (\d+) (\w*)$/.exec(text) ?? [];
        if (id) answer(question ?? '', id, hint).catch(fail);
        else if (text !== 'asking') greeted('stderr', text);
        question = text === 'asking' ? '' : undefined;
      },
    };
    for (const stream of ['stdout', 'stderr'] as const) {
      splitAtMarks(child[stream], token, {
        data: (bytes) => channel[stream].data(bytes),
        mark: (text) => channel[stream].mark(text),
      });
    }
    child.once('error', (error) => {
      const missing = 'There is no ssh program on the PATH. Install the OpenSSH client.';
      fail(codeOf(error) === 'ENOENT' ? new ConnectError(missing, true) : error);
    });
    void closed.then(() => fail());
    wait();
    child.stdin.write(`${markFunction(token)}; mark $$; mark $$ >&2\n`);
  });
}
