import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { treeOf } from './files.ts';
import { makeProject, writeFiles } from './project.ts';
import { startRehearsing } from './rehearsal.ts';

const name = fc.constantFrom('a', 'b', 'd', 'e', 'l', 'x y', 'é');
const path = fc.array(name, { minLength: 1, maxLength: 3, size: 'xsmall' }).map((names) => `'${names.join('/')}'`);
const existing = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/b', 'e', 'l', 'bin', 'out', 'out/a');
const anyPath = fc.oneof(existing, path);
const text = fc.constantFrom('one', 'two', 'a\\r\\nb', '\\000\\377', '');

const forms: ((path: string, other: string, text: string) => string)[] = [
  (path, _, text) => `printf '${text}' > ${path}`,
  (path, _, text) => `printf '${text}' >> ${path}`,
  (path, _, text) => `mkdir -p ${path} && printf '${text}' > ${path}/a`,
  (path) => `mkdir -p ${path}`,
  (path) => `rm -rf ${path}`,
  (path) => `rm -rf ${path}; mkdir ${path}`,
  (path, _, text) => `rm -rf ${path}; printf '${text}' > ${path}`,
  (path, other) => `rm -rf ${path}; ln -s ${other} ${path}`,
  (path, other) => `[ -d ${path} ] && ! [ -L ${path} ] && [ -e ${other} ] || mv -T ${path} ${other}`,
  (path, other) => `[ -e ${other} ] || cp -R ${path} ${other}`,
  (path, other) => `ln -sfn ${other} ${path}`,
  (path) => `chmod 700 ${path}`,
  (path) => `chmod +x ${path}`,
  (path) => `touch ${path}`,
  (path) => `touch -d @1000000000 ${path}`,
  (path) => `sed -i s/one/uno/ ${path}`,
  (path) => `mkdir -p ${path} && (cd ${path} && for n in 1 2 3 4 5 6 7; do echo $n > $n; done)`,
];

const step = fc.tuple(fc.constantFrom(...forms), anyPath, anyPath, text).map(([form, ...rest]) => form(...rest));
const script = fc.array(step, { minLength: 1, maxLength: 7 }).map((steps) => `{\n${steps.join('\n')}\n} 2>/dev/null`);

function reset(root: string) {
  for (const entry of readdirSync(root)) rmSync(join(root, entry), { recursive: true });
  const files = { a: 'one\n', b: 'two\n', 'd/a': 'one\n', 'd/e/b': 'three\n', 'e/a': '', 'out/a': 'built\n' };
  writeFiles(root, { ...files, bin: Buffer.from([0, 1, 255]), '.gitignore': 'out\n' });
  for (const name of [...Object.keys(files), 'bin', '.gitignore']) utimesSync(join(root, name), 1.1e9, 1.1e9);
  chmodSync(join(root, 'b'), 0o755);
  symlinkSync('d', join(root, 'l'));
}

/** With the modes of folders too. */
function whole(root: string) {
  const { stdout } = spawnSync('find', ['.', '-type', 'd', '-printf', '%p %m\\n'], { cwd: root, encoding: 'utf8' });
  return { ...treeOf(root), '.': stdout.split('\n').sort().join() };
}

/** The files that are older than any test, with their times. */
function oldFiles(root: string) {
  const args = ['.', '-type', 'f', '!', '-newermt', '@1200000000', '-printf', '%p %Ts\\n'];
  return spawnSync('find', args, { cwd: root, encoding: 'utf8' }).stdout.split('\n').sort();
}

/** Denying a random script leaves the tree as it was. Approving gives the tree that running it gives, and undo the first. */
export async function checkRehearsalLaws(numRuns: number, seed: number) {
  let approves = false;
  const { root, run, cards, undo } = await startRehearsing({ approve: () => approves });
  const direct = makeProject();
  const law = fc.asyncProperty(script, async (line) => {
    for (const folder of [root, direct]) reset(folder);
    const before = whole(root);
    const { status } = spawnSync('bash', ['-c', line], { cwd: direct });
    const after = whole(direct);
    const hasChanges = JSON.stringify(after) !== JSON.stringify(before);
    cards.length = 0;

    approves = false;
    await run(line);
    expect(whole(root)).toEqual(before);
    approves = true;
    if (!hasChanges) reset(root);
    expect(await run(line)).toMatch(new RegExp(`^Exit code ${status}\\b`));
    expect([whole(root), oldFiles(root)]).toEqual([after, oldFiles(direct)]);
    expect(cards.map(({ proposal, reason }) => (proposal.kind === 'changes' ? '' : reason))).toEqual(
      hasChanges ? ['', ''] : [],
    );
    if (hasChanges) await undo();
    expect(whole(root)).toEqual(before);
  });
  await fc.assert(law, { numRuns, seed, endOnFailure: true });
}
