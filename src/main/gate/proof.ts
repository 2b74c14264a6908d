import type { Overlay } from '../checkout/copy/scratch-copy.ts';
import type { CheckJob } from '../code/checks/job.ts';
import { testJobs } from '../code/checks/plan.ts';
import type { TestEdits } from '../code/checks/test-code/test-edits.ts';
import { isTestFile } from '../code/checks/test-files.ts';
import { isWithin } from '../host/paths.ts';
import { type ChangedFile, differs, overlayOf, textsOf } from './changes.ts';
import type { CheckScope } from './scope.ts';
import type { Plan } from './test-scope.ts';

/** Rust keeps a module's tests at the end of its file. */
const codeThenTests = (text?: string | null) => (text ?? '').split(/(?=#\[cfg\(test\)\])/);

/** The base's code with today's tests. */
function proofOverlay(files: ChangedFile[], edits: TestEdits): Overlay {
  const ofTests = new Set([...edits.testFiles, ...edits.settings]);
  const code = files.filter((file) => differs(file) && !ofTests.has(file.path) && !file.path.endsWith('.md'));
  const overlay = new Map(overlayOf(code));
  const mixed = code.filter(({ path, before }) => before && edits.tests.some(({ file }) => file === path));
  for (const { path, before, after } of mixed.map(textsOf)) {
    const [[oldCode = ''], [newCode = '', ...tests]] = [codeThenTests(before), codeThenTests(after)];
    if (tests.length === 0) continue;
    if (oldCode.trim() === newCode.trim()) overlay.delete(path);
    else overlay.set(path, { bytes: Buffer.from([oldCode, ...tests].join('\n')) });
  }
  return overlay;
}

/** How to run the new and changed tests without the change. Nothing unless both tests and code were changed. */
export function proofFor({ run, all, state }: CheckScope, edits: TestEdits, jobs: CheckJob[], plan: Plan) {
  const written = edits.tests.filter(({ change }) => change !== 'removed' && change !== 'skipped');
  const files = [...new Set([...written.map(({ file }) => file), ...edits.testFiles.filter(isTestFile)])].filter(
    (path) => state.has(path),
  );
  const overlay = proofOverlay(all, edits);
  if (files.length === 0 || overlay.size === 0) return undefined;
  const whole = jobs.filter(({ folder }) => files.some((path) => isWithin(path, folder)));
  const targets = files.map((path) => ({ path, isFolder: false }));
  // A script may build first, and Cargo picks tests by target, not by file.
  const canNarrow =
    files.every(isTestFile) &&
    !run.settings.gate.test.config &&
    whole.every(({ line }) => !/^(npm|cargo|bin\/|script\/)/.test(line));
  const narrowed: Plan = async (copy) =>
    canNarrow
      ? testJobs(copy, { targets })
      : (await plan(copy)).filter(({ folder }) => whole.some((job) => job.folder === folder));
  return { overlay, plan: narrowed };
}
