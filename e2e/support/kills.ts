import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { startCli } from './cli.ts';
import { call, startModelServer, textOf } from './model-server.ts';
import { makeProject, testEnv } from './project.ts';
import { startTenon } from './tenon.ts';

const words = Array.from({ length: 200 }, (_, index) => `word${index} `);
const together = (...replies) => ({ text: words, calls: replies.flatMap(({ calls }) => calls) });
const job = [
  together(call('read_file', { path: 'a.txt' }), call('grep', { pattern: 'one' })),
  together(call('edit_file', { path: 'a.txt', old_string: 'one', new_string: 'two' })),
  together(call('run_command', { command: 'echo ran >> runs.txt' }), call('read_file', { path: 'a.txt' })),
  together(call('task', { prompt: 'Look.' })),
  together(call('write_file', { path: 'b.txt', content: 'b\n' })),
];
const eventsInJob = 26;

function script(request) {
  const [, opening, ...rest] = request.messages;
  const step = rest.filter(({ role }) => role === 'assistant').length;
  const steps = textOf(opening) === 'Look.' ? [call('list_files')] : job;
  return steps[step] ?? { text: words, hold: textOf(opening) === 'Look.' ? undefined : true };
}

/** Runs the job until it has shown `events` events and `delay` more milliseconds have passed, then kills it. */
async function killedRun(cwd, env, events, delay) {
  const { child, printed, done } = startCli(['run', 'Work.', '--approval', 'auto', '--output', 'stream-json'], {
    cwd,
    env,
  });
  const lines = () => printed.stdout.split('\n').slice(0, -1);
  const finished = () => lines().filter((line) => !line.includes('"type":"streamed"'));
  child.stdout.on('data', () => finished().length >= events && setTimeout(() => child.kill('SIGKILL'), delay));
  await done;
  return finished().map((line) => JSON.parse(line));
}

/** Kills `tenon run` at seeded moments. Each time the session must reopen whole, as interrupted, and continue. */
export async function surviveKills(times: number, seed: number) {
  const model = await startModelServer(script);
  const env = testEnv(model.env);
  const moments = fc.sample(fc.tuple(fc.integer({ min: 1, max: eventsInJob }), fc.nat(15)), {
    numRuns: times,
    seed,
    unbiased: true,
  });
  for (const [events, delay] of moments) {
    const location = makeProject({ 'a.txt': 'one\n', 'runs.txt': '' });
    const shown = await killedRun(location, env, events, delay);
    const { session } = shown[0];
    const tenon = await startTenon({ env, location, session });
    const stored = (await tenon.client.request('sessions/open', { session })).events;

    expect(stored.map((event) => ({ ...event, session }))).toEqual(expect.arrayContaining(shown));
    expect(stored.at(-1)).toMatchObject({ type: 'turn_ended', status: 'interrupted' });
    expect((await tenon.turn('Go on.')).end.status).toBe('done');
    expect(tenon.model.refused).toEqual([]);
    expect(['one\n', 'two\n']).toContain(tenon.read('a.txt'));
    expect(['', 'ran\n']).toContain(readFileSync(join(location, 'runs.txt'), 'utf8'));
    expect(tenon.events.filter(({ type, seq }) => type === 'proposed' && seq > stored.at(-1).seq)).toEqual([]);
    await tenon.close();
  }
  expect(model.refused).toEqual([]);
  model.close();
}
