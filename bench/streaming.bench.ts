/**
 * How long the user waits for Tenon when the model takes its time: from the end of a reply to the next request.
 *
 * `tenon run` fixes a line in a TypeScript repository of 2,000 files, with its default settings, the sandbox and a real
 * language server. Each run is the first in its project, with no checkpoint stored. The model streams 100 tokens a
 * second, of four characters each: a sentence, and then its call. Beside it runs a model that answers at once, and so
 * leaves no time to warm anything. Medians of 5. Needs a fresh build.
 */
import type { ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { runCli } from '../e2e/support/cli.ts';
import { linkTypeScript } from '../e2e/support/languages.ts';
import { startModelServer } from '../e2e/support/model-server.ts';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import { median } from './measure.ts';

const source = (n: number) =>
  `export const limit${n} = 1;\n\nexport const scale${n} = (value: number) => value * limit${n};\n`;
const files = {
  ...Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`src/part${n % 40}/module${n}.ts`, source(n)])),
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "noEmit": true } }',
  '.gitignore': 'node_modules\n',
};
const path = 'src/part7/module7.ts';
const edit = (from: number) => ({ path, old_string: `limit7 = ${from};`, new_string: `limit7 = ${from + 1};` });
const steps = [
  { label: 'A search', name: 'grep', args: { pattern: 'limit7 ' }, result: /module7/ },
  { label: 'A read', name: 'read_file', args: { path }, result: /limit7/ },
  { label: 'The first edit, with diagnostics', name: 'edit_file', args: edit(1), result: /No new errors/ },
  {
    label: 'The first command that writes',
    name: 'run_command',
    args: { command: 'date > one.txt' },
    result: /code 0/,
  },
  { label: 'A later edit', name: 'edit_file', args: edit(2), result: /No new errors/ },
  { label: 'A later command', name: 'run_command', args: { command: 'date > two.txt' }, result: /code 0/ },
];
const sentence =
  'The limit is set in one module and used by the function beside it, so I will look there, change the value, and then check that nothing else depends on the old one.';

async function streamReply(response: ServerResponse, index: number, tokensPerSecond: number) {
  const send = (delta: object, finish: string | null = null) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`);
  const tokens = (text: string) => text.match(/.{1,4}/gs) ?? [];
  const called = (more: object) => ({ tool_calls: [{ index: 0, ...more }] });
  const { name, args } = steps[index] ?? {};
  const deltas = [
    ...tokens(sentence).map((content) => ({ content })),
    called({ id: `call_${index}`, type: 'function', function: { name, arguments: '' } }),
    ...tokens(JSON.stringify(args)).map((part) => called({ function: { arguments: part } })),
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const start = performance.now();
  for (const [sent, delta] of deltas.entries()) {
    const early = start + (sent * 1000) / tokensPerSecond - performance.now();
    if (early > 0) await delay(early);
    send(delta);
  }
  send({}, 'tool_calls');
  response.end('data: [DONE]\n\n');
}

/** The wait after each reply, in milliseconds. */
async function waitsIn(cwd: string, tokensPerSecond: number): Promise<number[]> {
  const waits: number[] = [];
  let endedAt: number | undefined;
  const model = await startModelServer(async (_, response) => {
    if (endedAt !== undefined) waits.push(performance.now() - endedAt);
    if (waits.length === steps.length) return 'Done.';
    await streamReply(response, waits.length, tokensPerSecond);
    endedAt = performance.now();
  });
  const { code, stderr } = await runCli(['run', 'Go.', '--approval', 'auto', '--trust'], {
    cwd,
    env: { ...env, ...model.env },
  });
  model.close();
  const wrong = model.results().find((text, index) => !steps[index]?.result.test(text));
  if (code !== 0 || wrong !== undefined) throw new Error(wrong ?? stderr);
  return waits;
}

function newProject(): string {
  const root = makeProject(files, { commit: true });
  linkTypeScript(root, 7);
  return root;
}

const env = testEnv({ TENON_NO_DIAGNOSTICS: '' });
await waitsIn(newProject(), Infinity);
const [streaming, instant]: [number[][], number[][]] = [[], []];
for (let round = 0; round < 5; round++) {
  streaming.push(await waitsIn(newProject(), 100));
  instant.push(await waitsIn(newProject(), Infinity));
}
const report = (label: string, pick: (waits: number[]) => number) =>
  console.log(
    `${label}: ${median(streaming.map(pick)).toFixed(0)} ms at 100 tokens a second, ${median(instant.map(pick)).toFixed(0)} ms with no time to warm`,
  );
for (const [index, { label }] of steps.entries()) report(label, (waits) => waits[index] ?? 0);
report('All six', (waits) => waits.reduce((total, wait) => total + wait));
