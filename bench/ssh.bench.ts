/**
 * What a tool call costs over SSH, against a real OpenSSH server on loopback. Needs a fresh build.
 *
 * - A call is timed inside a turn, from the scripted model's reply to its next request, so it includes policy,
 *   checkpoint and log. Each figure is the median of 7, through a relay that adds 50 ms to each round trip.
 * - Round trips: the same turn is run again with 350 ms added. The difference in time, over that in delay, is the
 *   number of round trips that the call waited for. The long delay outweighs the noise of a busy machine.
 */
import { call, startModelServer } from '../e2e/support/model-server.ts';
import { type Files, makeProject, testEnv } from '../e2e/support/project.ts';
import { busyBoxOnly, startSshd } from '../e2e/support/sshd.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { followTurn } from '../src/shared/protocol/client.ts';
import { median, timed } from './measure.ts';

const rounds = Array.from({ length: 7 }, (_, round) => round);
const files: Files = Object.fromEntries(
  Array.from({ length: 2000 }, (_, at) => [`src/${at % 40}/f${at}.txt`, `value${at} = old\n${'filler\n'.repeat(300)}`]),
);
const pathOf = (at: number) => `src/${at % 40}/f${at}.txt`;

const read = (path: string) => call('read_file', { path });
const edit = (path: string) => call('edit_file', { path, old_string: 'old', new_string: 'new' });

const calls = {
  'a read (target 2)': (at: number) => read(pathOf(at * 40)),
  'a read in a new folder, with the search for its AGENTS.md': (at: number) => read(pathOf(at + 1)),
  'an edit (target 4)': (at: number) => edit(pathOf(at * 40)),
  'a new Python file, with its syntax check in the sandbox': (at: number) =>
    call('write_file', { path: `new${at}.py`, content: 'x = 1\n' }),
  'a grep (target 2)': (at: number) => call('grep', { pattern: `value${at} ` }),
  'a command in the sandbox, between two checkpoints': (at: number) => call('run_command', { command: `echo ${at}` }),
};
type Name = keyof typeof calls;

async function measure(delayMs: number, names: Name[], env?: NodeJS.ProcessEnv) {
  const server = await startSshd({ delayMs, env });
  const steps = names.flatMap((name) => rounds.map(calls[name]));
  const times: number[] = [];
  const model = await startModelServer(() => steps[times.push(performance.now()) - 1] ?? 'Done.');
  const engine = await createEngine({
    env: testEnv({ ...model.env, ...server.env }),
    flags: { approval: 'auto', maxSteps: 100 },
  });
  const client = connect(engine);
  const location = server.address(makeProject(files, { commit: true }));
  const figures: Record<string, number> = {};

  figures.open = await timed(() => client.request('workspaces/open', { location }));
  const { id: workspace, host, root } = await engine.checkout(location);
  const { id: session } = await client.request('sessions/create', { workspace });
  await followTurn(client, session, () => client.request('sessions/send', { session, text: 'Go.' }));
  const failed = model.results().find((result) => result.startsWith('Error'));
  if (failed || times.length <= steps.length) throw new Error(failed ?? 'The turn ended early.');
  const spans = times.slice(1).map((time, at) => time - (times[at] ?? 0));
  for (const [at, name] of names.entries()) {
    const own = spans.slice(at * rounds.length, (at + 1) * rounds.length);
    Object.assign(figures, { [name]: median(own), [`first ${name}`]: own[0] });
  }
  figures.bulk = await timed(() => host.read(Object.keys(files).map((path) => ({ path: `${root}/${path}` }))));

  await engine.close();
  model.close();
  server.close();
  return (name: string) => figures[name] ?? Number.NaN;
}

async function compare(names: Name[], env?: NodeJS.ProcessEnv) {
  const [near, far] = [await measure(50, names, env), await measure(350, names, env)];
  const ms = (name: string) => `${near(name).toFixed(0)} ms`;
  const cost = (name: string) => `${ms(name)}, ${((far(name) - near(name)) / 300).toFixed(1)} round trips`;
  console.log(`  opening the project: ${cost('open')}`);
  for (const name of names) console.log(`  ${name}: ${cost(name)}; the first takes ${ms(`first ${name}`)}`);
  console.log(`  reading all 2,000 files at once: ${ms('bulk')}`);
}

console.log('With the GNU tools and ripgrep');
await compare(Object.keys(calls) as Name[]);
console.log('With only BusyBox');
await compare(['a grep (target 2)'], busyBoxOnly());
process.exit();
