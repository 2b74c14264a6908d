/**
 * The longest block of the main thread in work that grows with a project or a file. Each figure is the longest delay of
 * the event loop during one whole call through the engine, after the same kind of call has loaded its code. The project
 * has 10,000 files and a `.env`, so that results are masked. Needs a fresh build.
 */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import { makeProject, testEnv } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { sha256 } from '../src/main/store/hash.ts';

const lines = (count: number, word = 'value') =>
  Array.from({ length: count }, (_, at) => `export const ${word}${at} = compute(${at}, 'text');\n`).join('');

const engine = await createEngine({ env: testEnv(), flags: { approval: 'auto' } });
const client = connect(engine);

async function measure(fileCount: number, lineCount: number, report: (name: string, ms: number) => void) {
  const sources = Array.from({ length: fileCount }, (_, at) => [`src/${at % 100}/f${at}.ts`, `// ${at}\n${lines(40)}`]);
  const crlf = lines(lineCount).replaceAll('\n', '\r\n');
  const files = {
    ...Object.fromEntries(sources),
    '.env': 'API_KEY=abcdefgh12345678\n',
    'big.ts': lines(lineCount),
    'crlf.ts': crlf,
  };
  const { id: workspace } = await client.request('workspaces/open', { location: makeProject(files) });
  const { id: session } = await client.request('sessions/create', { workspace });

  async function call(name: string, tool: string, args: object) {
    const blocks = monitorEventLoopDelay({ resolution: 1 });
    blocks.enable();
    await delay(5);
    const result = await client.request('sessions/callTool', { session, name: tool, arguments: JSON.stringify(args) });
    await delay(5);
    blocks.disable();
    if (result.status !== 'done') throw new Error(result.text);
    report(name, blocks.max / 1e6);
  }

  await call('the first checkpoint', 'run_command', { command: 'touch made' });
  await call('a later checkpoint', 'run_command', { command: 'touch made' });
  await call('a command that changes 1,000 files', 'run_command', { command: 'sed -i s/text/word/ src/?/*' });
  await call('a command that prints 100 MB', 'run_command', { command: 'yes some output | head -c 100000000' });
  await call('a grep that matches every line', 'grep', { pattern: 'compute' });
  await call('a glob of every file', 'glob', { pattern: '**/*.ts' });
  await call('a read of 20,000 lines', 'read_file', { path: 'big.ts', limit: lineCount });
  await call('an edit in them', 'edit_file', { path: 'big.ts', old_string: 'value7 ', new_string: 'seven ' });
  const everyLine = { path: 'big.ts', old_string: 'compute', new_string: 'derive', replace_all: true };
  await call('an edit of them all', 'edit_file', everyLine);
  await call('the same with CRLF', 'edit_file', {
    ...everyLine,
    path: 'crlf.ts',
    expected_hash: sha256(Buffer.from(crlf)),
  });
  await call('a new file as long', 'write_file', { path: 'new.ts', content: lines(lineCount, 'other') });
}

await measure(20, 100, () => {});
await measure(10_000, 20_000, (name, ms) => console.log(`${name}: ${ms.toFixed(0)} ms (target 50 ms)`));
await engine.close();
