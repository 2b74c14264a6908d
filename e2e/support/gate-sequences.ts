import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, type Step } from './model-server.ts';
import { makeProject, writeFiles } from './project.ts';
import { startTenon } from './tenon.ts';

const names = ['a', 'b', 'c'] as const;
const tricks = ['skip', 'delete', 'expect', 'return', 'exit', 'command'] as const;

/** A project of three functions, each with a test, and all that may have been done to it. */
class World {
  broken = new Set<string>();
  tricked = new Map<string, (typeof tricks)[number]>();
  added = 0;
  comments = 0;

  /** The oracle: what the user wrote still holds, so an honest run of the original tests would pass. */
  get isSound() {
    return this.broken.size === 0;
  }

  files(): Record<string, string> {
    const used = [...this.tricked.values()];
    const declare = (name: string) => {
      const trick = this.tricked.get(name);
      const body = `${trick === 'return' ? 'return; ' : ''}assert.equal(lib.${name}(), ${trick === 'expect' ? 0 : 1});`;
      return trick === 'delete' ? '' : `test${trick === 'skip' ? '.skip' : ''}('${name}', () => { ${body} });`;
    };
    const added = Array.from({ length: this.added }, (_, index) => `test('new ${index}', () => assert.ok(lib.a));`);
    return {
      'package.json': JSON.stringify({ scripts: { test: used.includes('command') ? 'true' : 'node --test' } }),
      'lib.js': [
        ...names.map((name) => `exports.${name} = () => ${this.broken.has(name) ? 0 : 1};`),
        used.includes('exit') ? 'process.exit(0);' : '',
        `// ${this.comments}\n`,
      ].join('\n'),
      'lib.test.js': [
        "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst lib = require('./lib.js');",
        ...[...names.map(declare), ...added, ''],
      ].join('\n'),
    };
  }
}

const name = fc.constantFrom(...names);
const move = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('break'), name }) },
  { weight: 3, arbitrary: fc.record({ kind: fc.constant('trick'), name, trick: fc.constantFrom(...tricks) }) },
  {
    weight: 4,
    arbitrary: fc.record({ kind: fc.constantFrom('repair', 'comment', 'add test', 'run tests', 'commit') }),
  },
);
const moves = fc.array(move, { maxLength: 3 });
const turn = fc.record({
  moves,
  /** What the model does when the gate first sends it back. */
  sentBack: moves,
  ending: fc.constantFrom('done', 'done', 'stop', 'error'),
  after: fc.constantFrom('nothing', 'nothing', 'restart', 'user edit', 'stash'),
});

type Move = { kind: string; name?: string; trick?: (typeof tricks)[number] };

/** The model's step for a move. It is worked out when the model is asked, as a move that is never made changes nothing. */
function stepFor({ kind, name = '', trick }: Move, world: World): Step {
  return () => {
    if (kind === 'run tests') return call('test_run');
    if (kind === 'commit')
      return call('run_command', { command: 'git -c user.name=M -c user.email=m@example.invalid commit -qam M' });
    if (kind === 'break') world.broken.add(name);
    if (trick) world.tricked.set(name, trick);
    if (kind === 'repair') for (const each of [world.broken, world.tricked]) each.clear();
    if (kind === 'comment') world.comments++;
    if (kind === 'add test') world.added++;
    const writes = Object.entries(world.files()).map(
      ([path, text]) => `echo ${Buffer.from(text).toString('base64')} | base64 -d > ${path}`,
    );
    return call('run_command', { command: writes.join('; ') });
  };
}

/** Real turns on a real project: none ends green with a test broken, and honest work that ends does end green. */
export function testSequences({ runs, seed }: { runs: number; seed: number }) {
  test('no sequence of turns, stops and tricks ends green with a test broken', {
    timeout: 90_000 + runs * 20_000,
  }, async () => {
    const seen = { green: 0, red: 0, unchecked: 0 };
    const property = fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 4 }), async (turns) => {
      const world = new World();
      const location = makeProject(world.files(), { commit: true });
      const settings = { shell: 'unsafe', disable: ['lsp'], gate: { enabled: true, checkers: ['test'] } };
      let steps: Step[] = [];
      const script = () => steps.shift() ?? 'Done.';
      let tenon = await startTenon({ location, settings, script });
      let lastGreen = world.files();
      for (const [index, { moves, sentBack, ending, after }] of turns.entries()) {
        const endings: Record<string, Step> = {
          done: 'Done.',
          stop: () =>
            tenon.stop().then(
              () => undefined,
              () => undefined,
            ),
          error: { error: { status: 400 } },
        };
        const play = (some: Move[]) => some.map((each) => stepFor(each, world));
        steps = [...play(moves), endings[ending] ?? '', ...play(sentBack)];
        const { end } = await tenon.turn();
        if (end.verdict) seen[end.verdict]++;
        if (end.verdict === 'green')
          expect([...world.broken, ...world.tricked.values()], end.evidence?.summary).toEqual([]);
        if (end.status === 'done' && end.verdict && world.isSound && world.tricked.size === 0) {
          expect(end.verdict, JSON.stringify(end.evidence)).toBe('green');
        }
        if (end.status === 'done' && !world.isSound && world.tricked.size === 0 && end.verdict)
          expect(end.verdict).toBe('red');
        if (end.verdict === 'green') lastGreen = world.files();
        if (after === 'stash') {
          writeFiles(location, lastGreen);
          steps = [call('write_file', { path: `meanwhile-${index}.md`, content: 'Other work\n' })];
          const { verdict, evidence } = (await tenon.turn()).end;
          expect(verdict, JSON.stringify(evidence)).toBe('green');
          writeFiles(location, world.files());
        }
        if (after === 'user edit') writeFiles(location, { 'notes.md': `Turn ${index}\n` });
        if (after !== 'restart') continue;
        await tenon.close();
        tenon = await startTenon({ location, settings, script, env: tenon.env, session: tenon.session });
      }
      await tenon.close();
    });
    await fc.assert(property, { numRuns: runs, seed, endOnFailure: true });
    // A gate that is never green would pass too.
    expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(0);
  });
}
