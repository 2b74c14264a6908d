import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import type { Settings } from '../../../shared/settings/index.ts';
import { packagePath } from '../../config/paths.ts';
import type { Process } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { shellOf } from './shell.ts';

/** A confined Node process that runs `resources/eval-runner.cjs`. */
export interface Runner {
  process: Process;
  send(message: unknown): void;
  /** Ends when the process does. */
  messages: AsyncIterable<unknown>;
}

const mark = '\u001e';
const messageCharacters = 8_000_000;

export async function startRunner(
  checkout: Checkout,
  settings: Settings,
  print: (text: string) => void,
): Promise<Runner> {
  const [program, source] = await Promise.all([
    findNode(checkout),
    readFile(packagePath('resources', 'eval-runner.cjs'), 'utf8'),
  ]);
  // The braces keep the runner's own names out of the snippet's sight.
  const args = ['--input-type=commonjs', '-e', `{${source}}`];
  const process = await shellOf(checkout).spawn({ program, args, stdin: true, readable: [program], settings });
  // A write to a process that has ended fails; its exit says why.
  process.stdin?.on('error', () => {});
  process.stderr.setEncoding('utf8').on('data', print);
  const send = (message: unknown) => void process.stdin?.write(`${JSON.stringify(message)}\n`);
  return { process, send, messages: messagesIn(process.stdout, print) };
}

/** Electron could act as Node, but it needs its whole folder, and the sandbox opens only the program. */
async function findNode({ host }: Pick<Checkout, 'host'>): Promise<string> {
  const [node] = host.remote || process.versions.electron ? await host.which(['node']) : [process.execPath];
  if (!node) throw new Error('eval needs Node.js, and there is no node on the PATH.');
  return node;
}

/** A message runs from a mark to the end of its line. All else is what the snippet prints. */
async function* messagesIn(stdout: Readable, print: (text: string) => void): AsyncIterable<unknown> {
  let rest = '';
  for await (const chunk of stdout.setEncoding('utf8')) {
    rest += chunk;
    while (rest) {
      const start = rest.indexOf(mark);
      print(start < 0 ? rest : rest.slice(0, start));
      rest = start < 0 ? '' : rest.slice(start);
      const end = rest.indexOf('\n');
      if (end < 0) break;
      const line = rest.slice(mark.length, end + 1);
      if (line.startsWith('{"type":')) yield JSON.parse(line);
      else print(line);
      rest = rest.slice(end + 1);
    }
    if (rest.length > messageCharacters) throw new Error('The snippet gave a tool arguments that are too large.');
  }
}
