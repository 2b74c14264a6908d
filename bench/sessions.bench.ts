/**
 * What long and many sessions cost, through the built `tenon` and a scripted model that answers at once.
 *
 * - Step: the time from the end of one reply to the arrival of the next request, in a turn of 420 reads with a window
 *   that never fills. Medians of the 21 steps around step 40 and around step 400.
 * - Search and list: sessions of 40 messages, each of 60 words drawn from 5,000 by Zipf's law. Medians of 11, through
 *   the protocol, for the slowest of a rare word, a common one, two words and a two-letter one that occurs nowhere.
 */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { runCli } from '../e2e/support/cli.ts';
import { makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { median, timed } from './measure.ts';

async function steps() {
  const gaps: number[] = [];
  let answered = 0;
  const server = createServer(async (request, response) => {
    await request.toArray();
    if (request.method !== 'POST') return response.writeHead(404).end();
    const step = gaps.push(performance.now() - answered);
    const called = { name: 'read_file', arguments: JSON.stringify({ path: `${step}.txt` }) };
    const delta = step > 420 ? { content: 'Done.' } : { tool_calls: [{ index: 0, id: `c${step}`, function: called }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`);
    answered = performance.now();
  }).listen(0, '127.0.0.1');
  await new Promise((resolve) => server.on('listening', resolve));

  const files = Array.from({ length: 421 }, (_, index) => [`${index}.txt`, `A line of file ${index}.\n`.repeat(30)]);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const env = testEnv({ TENON_BASE_URL: url, TENON_MODEL: 'scripted' });
  writeFiles(env.TENON_HOME as string, { 'config.json': '{"contextWindow": 1000000, "maxSteps": 500}' });
  const { code, stderr } = await runCli(['run', 'Read.'], { cwd: makeProject(Object.fromEntries(files)), env });
  server.close();
  if (code !== 0) throw new Error(stderr);
  const [early, late] = [40, 400].map((step) => median(gaps.slice(step - 10, step + 11))) as [number, number];
  console.log(`A step at 40: ${early.toFixed(1)} ms; at 400: ${late.toFixed(1)} ms`);
  console.log(`  ${(late / early).toFixed(2)} times (target: within 2)`);
}

async function manySessions() {
  const engine = await createEngine({ env: testEnv() });
  const client = connect(engine);
  const { id: workspace } = await client.request('workspaces/open', { location: makeProject() });
  let seed = 1;
  function random() {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  }
  const word = (rank: number) => (rank * 2_654_435_761).toString(36).slice(-6).replaceAll('z', 'y');
  const message = () => Array.from({ length: 60 }, () => word(Math.floor(5000 ** random()))).join(' ');
  const medianOf = async (work: () => Promise<unknown>) => {
    const times: number[] = [];
    for (let round = 0; round < 11; round++) times.push(await timed(work));
    return median(times);
  };

  let stored = 0;
  for (const count of [100, 1000]) {
    for (; stored < count; stored++) {
      const { id } = engine.store.sessions.create(workspace);
      for (let seq = 1; seq <= 40; seq++) engine.store.events.append(id, { type: 'user', text: message(), seq, at: 0 });
    }
    const searches: number[] = [];
    for (const query of [word(4999), word(1), `${word(3)} ${word(900)}`, 'zz'])
      searches.push(await medianOf(() => client.request('sessions/search', { query })));
    const list = await medianOf(() => client.request('sessions/list', {}));
    console.log(
      `${count} sessions: search ${Math.max(...searches).toFixed(1)} ms (target: under 100), list ${list.toFixed(1)} ms`,
    );
  }
  await engine.close();
  client.close();
}

await steps();
await manySessions();
