import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { stateOf, turnsOf, undosOf } from '../../src/main/checkout/history/groups.ts';
import { historyOf } from '../../src/main/checkout/history/history.ts';
import { netChanges, revert } from '../../src/main/checkout/history/net.ts';
import { restore, restoreAsOf, selectGroup, undoEntry } from '../../src/main/checkout/history/restore.ts';
import { Revisions } from '../../src/main/checkout/history/revisions.ts';
import { stagedNameOf } from '../../src/main/host/files.ts';
import { localHost } from '../../src/main/host/local/index.ts';
import { Blobs } from '../../src/main/store/blobs.ts';
import { sha256 } from '../../src/main/store/hash.ts';
import { treeOf } from './files.ts';
import { makeProject, tempFolder, writeFiles } from './project.ts';

const paths = ['a', 'b', 'd/x', 'd/e/y', '.env'];
const lineCount = 5;
const path = fc.constantFrom(...paths);

const change = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      how: fc.constant('line'),
      path,
      lines: fc.array(fc.nat(lineCount - 1), { minLength: 1, maxLength: 3 }),
    }),
  },
  { weight: 1, arbitrary: fc.record({ how: fc.constant('delete'), path }) },
  { weight: 1, arbitrary: fc.record({ how: fc.constant('move'), path, to: path }) },
  { weight: 1, arbitrary: fc.record({ how: fc.constant('chmod'), path }) },
);
const changes = fc.array(change, { minLength: 1, maxLength: 3 });
const common = {
  /** Which of two processes does it. Each has a session of its own. */
  by: fc.nat(1),
  pick: fc.nat(7),
  /** That process is killed after it has written this many files. */
  kill: fc.option(fc.nat(2), { freq: 2, nil: undefined }),
  dies: fc.nat(4).map((roll) => roll === 4),
};
const step = (kind: string, weight: number, more = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...common, ...more }),
});
const answers = { none: undefined, spare: { uncertain: [], overwrite: [] }, all: 'all' };
const answer = fc.constantFrom(...Object.keys(answers));
const steps = fc.oneof(
  step('edit', 4, { changes, newTurn: fc.boolean() }),
  step('command', 4, {
    changes,
    newTurn: fc.boolean(),
    meanwhile: fc.option(fc.record({ change, isUser: fc.boolean() })),
  }),
  step('save', 3, { change }),
  step('undo', 4, { answer }),
  step('redo', 2, { answer }),
  step('revert', 2, { hunk: fc.option(fc.constant(0), { nil: undefined, freq: 2 }) }),
  step('restore', 2),
  step('undoEntry', 1, { answer }),
);

class Killed extends Error {}

/** Tenon's folder, and two processes' connections to its store. It serves many projects in turn, as in real use. */
function makeHome() {
  const folder = tempFolder();
  const stores = [new Blobs(folder), new Blobs(folder)];
  function remove() {
    for (const store of stores) store.close();
    rmSync(dirname(folder), { recursive: true });
  }
  return { folder, stores, local: localHost({}, folder), remove };
}

/** One Tenon process on the project. Once it is killed, it reaches neither the files nor the store. */
function start(root: string, { folder, stores, local }, by: number) {
  const blobs = stores[by];
  const releases = [];
  const state = { writesLeft: undefined, isDead: false };
  const alive =
    (call) =>
    (...args) =>
      state.isDead ? Promise.reject(new Killed()) : call(...args);
  async function write(writes) {
    if (state.writesLeft === undefined) return local.write(writes);
    await local.write(writes.slice(0, state.writesLeft));
    for (const { path, bytes } of writes.slice(state.writesLeft)) {
      if (bytes && existsSync(dirname(path))) writeFileSync(join(dirname(path), stagedNameOf(basename(path))), bytes);
    }
    state.isDead = true;
    throw new Killed();
  }
  const host = { ...local, read: alive(local.read), scan: alive(local.scan), write: alive(write) };
  const dataFolder = join(folder, 'projects', sha256(Buffer.from(root)).slice(0, 16));
  const checkout = {
    id: root,
    root,
    host,
    blobs,
    dataFolder,
    notify() {},
    onClose: (release) => releases.push(release),
  };
  async function end() {
    for (const release of releases) await release();
  }
  return { checkout, history: historyOf(checkout), state, end };
}

const tokensIn = (tree) => new Set(Object.values(tree).join('\n').match(/#\d+/g));
const withoutStaged = (tree) => Object.fromEntries(Object.entries(tree).filter(([name]) => !name.endsWith('.tmp')));

/**
 * Runs steps against two processes on one project, and checks the laws after each. The model is the tree of files at
 * each moment, and who wrote which line: every line that is written holds a token that no other has.
 */
class World {
  private tokens = 0;
  readonly root = makeProject({ '.gitignore': '.env\n' });
  private readonly processes;
  private readonly turnOf = [1, 1];
  /** By turn: the tokens that it wrote or moved, and where it wrote them. */
  private readonly own = new Map<string, { tokens: Set<string>; written: [string, string][] }>();
  /** The tree just before each entry that is known to follow a scan. */
  private readonly moments = new Map<string, object>();

  constructor(private readonly home) {
    writeFiles(this.root, Object.fromEntries(['a', 'd/x', '.env'].map((name) => [name, this.newFile().join('')])));
    this.processes = [0, 1].map((by) => start(this.root, home, by));
  }

  tree = () => treeOf(this.root);
  end = () => Promise.all(this.processes.map((one) => one.end()));
  private newLine = () => `#${++this.tokens}\n`;
  private newFile = () => Array.from({ length: lineCount }, this.newLine);
  private read = (name) => (existsSync(join(this.root, name)) ? readFileSync(join(this.root, name)) : null);
  private known = () => new Revisions(this.processes[0].history.entries());
  private states = () => turnsOf(this.known()).map(stateOf);

  private source(by: number) {
    const source = { session: `s${by}`, turn: this.turnOf[by], message: this.turnOf[by] };
    const key = `${source.session} ${source.turn}`;
    if (!this.own.has(key)) this.own.set(key, { tokens: new Set(), written: [] });
    return { source, own: this.own.get(key) };
  }

  /** What a change makes of the files, as `[path, bytes]`. */
  private effects({ how, path, to, lines }, read, own?) {
    const old = read(path);
    if (how === 'delete') return old ? [[path, null]] : [];
    if (how === 'move' && old && to !== path) {
      for (const token of tokensIn([String(old)])) own?.tokens.add(token);
      return [
        [path, null],
        [to, old, path],
      ];
    }
    if (how !== 'line') return [];
    const first = this.tokens;
    const text = old ? String(old).split(/(?<=\n)/) : this.newFile();
    for (const line of lines) text[Math.min(line, text.length)] = this.newLine();
    for (let token = first + 1; token <= this.tokens; token++) {
      own?.tokens.add(`#${token}`);
      own?.written.push([path, `#${token}\n`]);
    }
    return [[path, Buffer.from(text.join(''))]];
  }

  /** As a command or the user does it. */
  private changeOnDisk(change, own?) {
    const [from, to] = [change.path, change.to ?? ''].map((name) => join(this.root, name));
    const effects = this.effects(change, this.read, own);
    if (change.how === 'chmod' && existsSync(from)) chmodSync(from, statSync(from).mode ^ 0o100);
    if (effects.length === 2) mkdirSync(dirname(to), { recursive: true });
    if (effects.length === 2) renameSync(from, to);
    else if (effects[0]?.[1]) writeFiles(this.root, { [change.path]: effects[0][1] });
    else if (effects[0]) rmSync(from);
  }

  private async edit({ by, changes }) {
    const { source, own } = this.source(by);
    const next = new Map();
    for (const change of changes) {
      const read = (name) => (next.has(name) ? next.get(name).after : this.read(name));
      for (const [path, after, movedFrom] of this.effects(change, read, own)) {
        const before = this.read(path);
        const beforeMode = before && !after ? statSync(join(this.root, path)).mode : undefined;
        next.set(path, { path, before, after, beforeMode, movedFrom });
      }
    }
    const real = [...next.values()].filter(({ before, after }) => before || after);
    for (const one of real)
      if (next.get(one.movedFrom)?.after !== null || !this.read(one.movedFrom)) one.movedFrom = undefined;
    if (real.length > 0) await this.processes[by].history.write({ kind: 'edit', title: 'Edit', source }, real);
  }

  private async command({ by, changes, meanwhile, dies }) {
    const { source, own } = this.source(by);
    const { history } = this.processes[by];
    const named = changes.flatMap(({ path, to = path }) => [path, to]);
    const watch = await history.watch({
      intent: { kind: 'command', title: 'Run', source },
      reach: { paths: named, complete: true },
    });
    const [before, count] = [this.tree(), history.entries().length];
    for (const change of changes) this.changeOnDisk(change, own);
    if (meanwhile?.isUser) {
      // A save to a file that the command names cannot be told from the command's work.
      const { path, to = path } = meanwhile.change;
      this.changeOnDisk(
        meanwhile.change,
        named.includes(path) || named.includes(to) ? { ...own, written: [] } : undefined,
      );
    } else if (meanwhile) await this.edit({ by: 1 - by, changes: [meanwhile.change] });
    if (dies) await this.restart(by);
    else await watch.end();
    const first = this.processes[by].history.entries()[count];
    if (first) this.moments.set(first.id, before);
  }

  /** Law 1: the next start completes the record, and changes none of the user's files. */
  private async restart(by: number) {
    const left = withoutStaged(this.tree());
    await this.processes[by].end();
    this.home.stores[by].close();
    this.home.stores[by] = new Blobs(this.home.folder);
    this.processes[by] = start(this.root, this.home, by);
    await this.processes[by].history.catchUp();
    expect(this.tree()).toEqual(left);
    expect(this.processes[by].history.table.open()).toEqual([]);
  }

  private async takeBack({ kind, by, pick, answer }) {
    const groups = kind === 'undo' ? turnsOf : undosOf;
    const group = groups(this.known()).at(-1 - (pick % 3));
    if (!group) return;
    const [before, was] = [this.tree(), stateOf(group).state];
    const intent = { kind, title: kind, source: group.source && { ...group.source, message: 0 } };
    const select = (known) =>
      selectGroup(
        groups(known).find(({ key }) => key === group.key),
        intent,
      );
    const result = await restore(this.processes[by].checkout, select, { answer: answers[answer] });
    const after = this.tree();
    if (!result.done) expect(after).toEqual(before);
    if (kind !== 'undo') return;

    // Law 5: unless it may overwrite, an undo takes away only the turn's own lines.
    const own = this.own.get(group.key);
    const kept = tokensIn(after);
    if (answer !== 'all')
      expect([...tokensIn(before)].filter((token) => !kept.has(token) && !own.tokens.has(token))).toEqual([]);
    // Law 4: the state follows what was written.
    const { state } = stateOf(turnsOf(this.known()).find(({ key }) => key === group.key));
    if (!result.entry) expect(state).toBe(was);
    if (result.done && result.files.length > 0) expect(state).not.toBe('in place');
    if (
      result.done &&
      result.uncertain.length + result.conflicts.length + result.uncovered.length === 0 &&
      result.entry
    )
      expect(state).toBe('undone');
    const isStill = ([path, line]) => after[path]?.includes(line);
    if (state === 'undone' && was === 'in place' && answer !== 'all') expect(own.written.filter(isStill)).toEqual([]);
  }

  private async revert({ by, pick, hunk }) {
    const { checkout } = this.processes[by];
    const select = (known) =>
      known.all.filter(({ entries: [{ kind, source }] }) => /edit|command/.test(kind) && source.session === `s${by}`);
    const rows = (await netChanges(checkout, select(this.known()))).filter(({ overtaken }) => !overtaken);
    const row = rows[pick % rows.length];
    if (!row) return;
    const wanted = { path: row.path, after: row.after, hunk: row.added + row.removed > 0 ? hunk : undefined };
    await revert(checkout, select, wanted, { kind: 'revert', title: 'Revert' });
  }

  private async restore({ by, pick }) {
    const [entry, tree] = [...this.moments][pick % this.moments.size] ?? [];
    if (!entry) return;
    await restoreAsOf(this.processes[by].checkout, { entry, side: 'before' }, {});
    expect(this.tree()).toEqual(tree);
  }

  /** Any entry, also one in the middle of a turn. */
  private async undoEntry({ by, pick, answer }) {
    const { checkout, history } = this.processes[by];
    const entry = history.entries().at(-1 - pick);
    if (!entry) return;
    await undoEntry(checkout, entry.id, { answer: answers[answer] }).catch((error) => {
      if (!/taken back already/.test(error.message)) throw error;
    });
  }

  async run(step) {
    const { kind, by, kill, dies, pick } = step;
    if (step.newTurn) this.turnOf[by]++;
    if (kind === 'save') return this.changeOnDisk(step.change);
    if (kind === 'command') return this.command(step);

    const [before, states, count] = [this.tree(), this.states(), this.known().entries.length];
    const { state } = this.processes[by];
    state.writesLeft = dies ? kill : undefined;
    await this[kind === 'undo' || kind === 'redo' ? 'takeBack' : kind](step).catch((error) => {
      if (!state.isDead) throw error;
    });
    state.writesLeft = undefined;
    if (state.isDead) await this.restart(by);

    // Law 2: whatever Tenon itself has removed or overwritten is stored.
    const { checkout, history } = this.processes[1 - by];
    const after = this.tree();
    for (const [name, was] of Object.entries(before)) {
      if (was !== after[name] && was !== 'folder')
        expect(checkout.blobs.keep(sha256(Buffer.from(was.slice(4))))).toBe(true);
    }
    // Law 3: the entry can be undone, by the other process too, and so can that undo.
    const entry = history
      .entries()
      .slice(count)
      .findLast((one) => one.kind !== 'outside' && !one.passes);
    if (!entry) return expect(after).toEqual(before);
    if (pick % 2 === 1 || JSON.stringify(after) === JSON.stringify(before)) return;
    const done = this.states();
    const undone = await undoEntry(checkout, entry.id, {});
    expect(this.tree()).toEqual(before);
    if (kind !== 'edit') expect(this.states()).toEqual(states);
    await undoEntry(checkout, undone.entry.id, {});
    expect([this.tree(), this.states()]).toEqual([after, done]);
  }
}

const inLine = (path, line) => ({ how: 'line', path, lines: [line] });
/** While a turn's command runs, the user saves at a line that the turn has edited. Too rare for a short run to find. */
const saveOverOwnLine = ['none', 'spare'].flatMap((answer) => {
  const edit = (by) => ({ kind: 'edit', by, pick: 1, changes: [inLine('a', 3)] });
  const save = (line) => ({
    kind: 'command',
    by: 0,
    changes: [inLine('d/x', 0)],
    meanwhile: { change: inLine('a', line), isUser: true },
  });
  const undo = (pick) => ({ kind: 'undo', by: 0, pick, answer });
  return [[[edit(0), save(3), undo(0)]], [[edit(0), edit(1), save(2), undo(1)]]];
});

/** A turn makes a file and moves or deletes it. A restore, or the undo of that entry, brings it back for the turn's undo. */
const intoMiddleOfTurn = [
  { how: 'move', path: 'b', to: 'a' },
  { how: 'delete', path: 'b' },
].flatMap((removal) => {
  const by = { by: 0, pick: 0, answer: 'none' };
  const turn = [
    { kind: 'edit', ...by, changes: [inLine('b', 0)] },
    { kind: 'command', ...by, changes: [removal] },
  ];
  const killedRedo = { kind: 'redo', ...by, dies: true, kill: 1 };
  return ['restore', 'undoEntry'].flatMap((kind) =>
    [[], [killedRedo]].map((more) => [[...turn, { kind, ...by }, ...more, { kind: 'undo', ...by }]]),
  );
});

/** The undo of a turn that came to nothing has nothing to record. */
const cancelledOut = [
  { kind: 'edit', by: 0, pick: 1, changes: [inLine('b', 0)] },
  { kind: 'edit', by: 0, pick: 1, changes: [{ how: 'delete', path: 'b' }] },
  { kind: 'undo', by: 0, pick: 0, answer: 'none' },
];

/** A restore removes a folder whose file had come and gone. The turn that moved the file away then makes both again. */
const madeAgainAfterRestore = [
  { kind: 'command', by: 0, changes: [inLine('a', 0)] },
  { kind: 'edit', by: 0, pick: 1, changes: [inLine('d/e/y', 0)] },
  { kind: 'command', by: 0, newTurn: true, changes: [{ how: 'move', path: 'd/e/y', to: 'a' }] },
  { kind: 'restore', by: 0, pick: 0 },
  { kind: 'command', by: 0, changes: [inLine('d/e/y', 0)] },
  { kind: 'undo', by: 0, pick: 0, answer: 'none' },
];

/** A turn makes a file and moves it, and the user edits it there. The turn's undo cannot take those edits back to the old name. */
const editedAfterMove = [
  { kind: 'save', by: 0, change: { how: 'delete', path: '.env' } },
  { kind: 'edit', by: 0, pick: 0, changes: [inLine('b', 0)] },
  { kind: 'edit', by: 0, pick: 0, changes: [{ how: 'move', path: 'b', to: '.env' }] },
  { kind: 'save', by: 0, change: inLine('.env', 0) },
  { kind: 'undo', by: 0, pick: 0, answer: 'none' },
];

/**
 * Checks the laws of the history on random sequences of edits, commands, saves, reverts, undos, redos and kills.
 * It leaves out the first `skip` of the seed's sequences.
 */
export async function checkHistoryLaws(numRuns: number, seed: number, skip = 0) {
  let [home, runs] = [makeHome(), 0];
  const property = fc.asyncProperty(fc.array(steps, { minLength: 4, maxLength: 14, size: 'max' }), async (sequence) => {
    if (++runs % 100 === 0) {
      home.remove();
      home = makeHome();
    }
    const world = new World(home);
    try {
      for (const one of sequence) await world.run(one);
    } finally {
      await world.end();
      rmSync(dirname(world.root), { recursive: true });
    }
  });
  const examples = [
    ...saveOverOwnLine,
    ...intoMiddleOfTurn,
    [cancelledOut],
    [madeAgainAfterRestore],
    [editedAfterMove],
  ];
  const part = skip > 0 ? { numRuns, path: String(examples.length + skip) } : { numRuns: examples.length + numRuns };
  await fc.assert(property, { ...part, seed, examples, includeErrorInReport: true }).finally(() => home.remove());
  expect(runs).toBe(part.numRuns);
}

/** Half of the long run. Each half has a test file of its own, so that the two run at once. */
export function testHalfOfLongRun(half: 0 | 1) {
  const sequences = Math.ceil(Number(process.env.HISTORY_SEQUENCES ?? 10_000) / 2);
  const name = `the laws of the history hold for random sequences ${half * sequences + 1} to ${(half + 1) * sequences}`;
  test(name, { timeout: 60_000 + sequences * 1000 }, () => {
    // Files in memory spare the waits for the disk, which no law depends on. The short run uses the disk.
    if (existsSync('/dev/shm')) vi.stubEnv('TMPDIR', '/dev/shm');
    return checkHistoryLaws(sequences, Number(process.env.HISTORY_SEED ?? 1), half * sequences);
  });
}
