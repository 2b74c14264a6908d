import { type Checkout, perCheckout } from '../../../checkout/checkout.ts';
import { decode } from '../../../checkout/files/encoding.ts';
import { isWithin } from '../../../host/paths.ts';
import type { FileState } from '../file-state.ts';
import type { CheckJob } from '../job.ts';
import { frameworks } from '../plan.ts';
import type { CheckRun } from '../runs.ts';
import { isTestFile } from '../test-files.ts';
import { type DeclaredTest, declaredTests, titlesIn } from './declared-tests.ts';

const mostFiles = 1000;

const knownOf = perCheckout(() => new Map<string, { version?: string; tests: DeclaredTest[] }>());

/** For each job, the tests that the files under its folder declare. Nothing where there are too many files to read. */
export async function testsDeclaredFor(checkout: Checkout, state: FileState, jobs: CheckJob[]) {
  const { host, root } = checkout;
  const known = knownOf(checkout);
  const candidates = [...state.keys()].filter((path) => isTestFile(path) || path.endsWith('.rs'));
  const lists = jobs.map(async ({ name, folder }) => {
    const sources = frameworks.find((each) => each.name === name)?.sources ?? /^/;
    const paths = candidates.filter((path) => isWithin(path, folder) && sources.test(path));
    if (paths.length > mostFiles) return undefined;
    const unread = paths.filter((path) => known.get(path)?.version !== state.get(path));
    const reads =
      unread.length > 0 ? await host.read(unread.map((path) => ({ path: `${root}/${path}`, length: 2 ** 20 }))) : [];
    for (const [index, path] of unread.entries()) {
      known.set(path, {
        version: state.get(path),
        tests: declaredTests(path, decode(reads[index]?.bytes ?? Buffer.alloc(0))),
      });
    }
    return paths.flatMap((path) => known.get(path)?.tests ?? []);
  });
  return Promise.all(lists);
}

/**
 * Whether a run passed exactly the tests that the files declare. Then none is missing, and no earlier run is needed to
 * know it. A script may never give counts, but a known runner that gives none may have been ended early.
 */
export function accountsForAll({ name, counts, tests }: CheckRun, declared: DeclaredTest[] | undefined): boolean {
  if (!counts) return name === 'script' || declared?.length === 0;
  if (!declared || counts.skipped > 0 || (tests?.length ?? counts.passed) !== declared.length) return false;
  const titles = new Set(tests?.flatMap(({ name }) => (name.endsWith(']') ? [] : titlesIn(name))));
  return !tests || declared.every(({ title }) => titles.has(title));
}
