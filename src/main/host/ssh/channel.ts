import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from '../../../shared/errors.ts';
import type { Role, SshClient } from './client.ts';
import { ConnectError, explain, hostKeyChanged, LinkLost } from './failures.ts';

interface MarkListener {
  data(bytes: Buffer): void;
  mark(text: string): void;
}

/** The shell function that writes a mark: NUL, a token that no file or program can know, some text and a newline. */
const markFunction = (token: string) => `mark() { printf "\\000%s%s\\n" ${token} "\${1-}"; }`;
const newToken = () => randomBytes(12).toString('hex');

/** Separates a stream's own bytes from the marks in between. Only what may be the start of a mark is held back. */
function splitAtMarks(stream: Readable, token: () => string, listener: MarkListener): void {
  const opening = () => Buffer.from(`\0${token()}`);
  let held: Buffer = Buffer.alloc(0);
  const release = (length: number) => {
    if (length > 0) listener.data(held.subarray(0, length));
    held = held.subarray(length);
  };
  stream.on('data', (chunk: Buffer) => {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (let start = held.indexOf(opening()); start >= 0; start = held.indexOf(opening())) {
      release(start);
      const end = held.indexOf('\n');
      if (end < 0) return;
      const text = held.toString('utf8', opening().length, end);
      held = held.subarray(end + 1);
      listener.mark(text);
    }
    const tail = held.subarray(Math.max(0, held.lastIndexOf(0)));
    release(held.length - (tail.equals(opening().subarray(0, tail.length)) ? tail.length : 0));
  });
  stream.on('end', () => release(held.length));
}

/** The shell reads up to the closing brace before it runs anything, so a script that is cut off does nothing. */
const quietly = (script: string) => `{ :\n${script}\n} </dev/null 2>/dev/null`;

const timeoutSeconds = 30;
const ignoreOutput: MarkListener = { data() {}, mark() {} };

/** A POSIX shell on the other machine, reading its commands from us. Its user sets the two listeners. */
export interface ShellChannel {
  readonly child: ChildProcessWithoutNullStreams;
  /** The shell's process id there. */
  readonly leader: string;
  /** What its first script printed. */
  readonly greeting: string;
  readonly closed: Promise<void>;
  stdout: MarkListener;
  stderr: MarkListener;
  stop(): void;
}

/**
 * Resolves once the shell has answered on both streams. What a banner or a profile prints before that only explains a failure.
 *
 * sshd takes input only a round trip after the command, so the command itself answers, and runs `first`. That is sent
 * before the host key has been judged, and other users can see it: it holds nothing private, and its token serves only
 * for the greeting. The user's shell may be fish or csh, so `first` is one line with no `'` or `!`.
 */
export function openChannel(
  client: SshClient,
  role: Role,
  shell: string,
  signal: AbortSignal,
  first = ':',
): Promise<ShellChannel> {
  signal.throwIfAborted();
  const [greetingToken, token] = [newToken(), newToken()];
  const tokens = { stdout: greetingToken, stderr: greetingToken };
  const greet = `${markFunction(greetingToken)}; mark; { ${first}; } </dev/null 2>/dev/null; mark $$; mark $$ >&2`;
  const command = `exec /bin/sh -c '${greet}; exec ${shell}'`;
  const { child, stop } = client.start(client.arguments(role, ['-T'], command), greetingToken);
  const closed = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const channel = { child, stop, closed, leader: '', greeting: '', stdout: ignoreOutput, stderr: ignoreOutput };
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

    function remember(bytes: Buffer) {
      printed = (printed + bytes).slice(-20_000);
    }

    function wait() {
      const message = `Cannot connect to ${client.name}: no shell answered within ${timeoutSeconds} s.`;
      timer = setTimeout(() => fail(new ConnectError(message)), timeoutSeconds * 1000).unref();
    }

    async function answer(prompt: string, id: string, hint: string) {
      clearTimeout(timer);
      if (!(await prompts.answer(join(client.folder, id), prompt, hint))) fail();
      else if (silentStreams > 0) wait();
    }

    function onReady(stream: 'stdout' | 'stderr', text: string) {
      channel.leader = text;
      channel[stream] = ignoreOutput;
      tokens[stream] = token;
      if (--silentStreams > 0) return;
      // With StrictHostKeyChecking off, ssh only warns.
      if (hostKeyChanged.test(printed)) return fail();
      clearTimeout(timer);
      prompts.end(true);
      child.stdin.write(`${markFunction(token)}\n`);
      resolve(channel);
    }

    let greeting: Buffer[] | undefined;
    channel.stdout = {
      data: (bytes) => void (greeting ? greeting.push(bytes) : remember(bytes)),
      mark(text) {
        if (greeting) {
          channel.greeting = Buffer.concat(greeting).toString();
          onReady('stdout', text);
        }
        greeting = [];
      },
    };
    channel.stderr = {
      data(bytes) {
        if (question === undefined) remember(bytes);
        else question += bytes;
      },
      mark(text) {
        const [, id, hint = ''] = /^asked (\d+) (\w*)$/.exec(text) ?? [];
        if (id) answer(question ?? '', id, hint).catch(fail);
        else if (text !== 'asking') onReady('stderr', text);
        question = text === 'asking' ? '' : undefined;
      },
    };
    for (const stream of ['stdout', 'stderr'] as const) {
      splitAtMarks(child[stream], () => tokens[stream], {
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
  });
}

/** What was printed up to a mark, and that mark's text. */
export interface OutputField {
  bytes: Buffer;
  note: string;
}

/** Runs short scripts one after the other. None waits for the reply to the last, so each costs one round trip. */
export class RemoteShell {
  private readonly waiting: { resolve(fields: OutputField[]): void; reject(error: Error): void }[] = [];
  private lost?: LinkLost;

  constructor(
    private readonly channel: ShellChannel,
    name: string,
  ) {
    let chunks: Buffer[] = [];
    let fields: OutputField[] = [];
    channel.stdout = {
      data: (bytes) => void chunks.push(bytes),
      mark: (note) => {
        fields.push({ bytes: Buffer.concat(chunks), note });
        chunks = [];
        if (note !== 'done') return;
        this.waiting.shift()?.resolve(fields);
        fields = [];
      },
    };
    void channel.closed.then(() => {
      this.lost = new LinkLost(name);
      for (const { reject } of this.waiting.splice(0)) reject(this.lost);
    });
  }

  run(script: string): Promise<OutputField[]> {
    return new Promise((resolve, reject) => {
      if (this.lost) return reject(this.lost);
      this.waiting.push({ resolve, reject });
      this.channel.child.stdin.write(`${quietly(script)}; mark done\n`);
    });
  }
}
