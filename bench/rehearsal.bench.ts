/**
 * Rehearsal. Needs bubblewrap, perl, git, curl, npm and Python.
 *
 * - Cost: a command through the whole pipeline in Auto, in a repository of 2,000 and of 50,000 files with a `.env`, a
 *   hundred files to a folder. It is timed with rehearsal on and off, in turn; medians of 7, after one to warm up. Off, it
 *   includes the checkpoints, which a rehearsal does not need.
 * - A day: the 60 commands of `day.json` in Manual.
 */
import { setTimeout } from 'node:timers/promises';
import { makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { longestTickMs } from '../src/main/host/files.ts';
import { workForADay } from './day.ts';
import { median, timed } from './measure.ts';

const commands = { 'changes nothing': ': $RANDOM', 'changes one file': 'echo $RANDOM >> notes.txt' };

async function cost(size: number) {
  const root = makeProject({ 'notes.txt': '', '.gitignore': '.env\n' }, { commit: true });
  const files = Array.from({ length: size }, (_, index) => [
    `src/${Math.floor(index / 100)}/${index}.ts`,
    `${index}\n`,
  ]);
  writeFiles(root, { ...Object.fromEntries(files), '.env': 'CURRENCY=EUR\n' });
  // Whatever is younger than this is looked at again each time.
  await setTimeout(longestTickMs);
  const engine = await createEngine({ env: testEnv(), flags: { approval: 'auto', disable: ['lsp', 'checks'] } });
  const client = connect(engine);
  const { id: workspace } = await client.request('workspaces/open', { location: root });
  const { id: session } = await client.request('sessions/create', { workspace });

  async function run(command: string, rehearse: boolean) {
    await client.request('sessions/configure', { session, patch: { rehearse } });
    return timed(async () => {
      const call = { session, name: 'run_command', arguments: JSON.stringify({ command }) };
      const { text } = await client.request('sessions/callTool', call);
      const expected = rehearse && command.includes('>>') ? 'Exit code 0\nApplied:\nEdit notes.txt' : 'Exit code 0';
      if (text !== expected) throw new Error(text);
    });
  }
  for (const [name, command] of Object.entries(commands)) {
    const [on, off]: [number[], number[]] = [[], []];
    for (let round = 0; round <= 7; round++) {
      off.push(await run(command, false));
      on.push(await run(command, true));
    }
    const [rehearsed, plain] = [median(on.slice(1)), median(off.slice(1))];
    console.log(
      `${size} files, a command that ${name}: ${rehearsed.toFixed(0)} ms rehearsed, ${plain.toFixed(0)} ms not`,
    );
    console.log(`  adds ${(rehearsed - plain).toFixed(0)} ms (target 30)`);
  }
  await engine.close();
}

async function day() {
  const plain = await workForADay({ approval: 'manual' });
  const { commands, cards } = await workForADay({ approval: 'manual', rehearse: true });
  const of = (kind: string) => cards.filter(({ proposal }) => proposal.kind === kind).length;
  const blind = plain.cards.filter(({ proposal }) => proposal.kind === 'command').length;
  console.log(
    `A day of ${commands} commands in Manual: ${plain.cards.length} cards, of which ${blind} show only a line`,
  );
  console.log(`  with rehearsal: ${cards.length} cards (target ${Math.floor(plain.cards.length / 3)})`);
  console.log(`  ${of('changes')} show what changed, ${of('command')} only a line, and ${of('outside')} are for hosts`);
  for (const { proposal } of cards) {
    if (proposal.kind === 'command') console.log(`    ${proposal.line}: ${proposal.notRehearsed}`);
  }
}

for (const size of [2000, 50_000]) await cost(size);
await day();
process.exit();
