import type { Checkout } from '../../checkout/checkout.ts';
import { isSource, nearestProject } from './detect.ts';
import { packageOf, surveyOf, upFrom } from './folders.ts';
import { type Job, type Program, sources, type Target } from './job.ts';
import { readPrinted } from './linters/printed.ts';
import { frameworks, frameworksIn, linters, within } from './plan.ts';

/** A command line of the caller's. It is read as the program that it names, or else as the project's usual one. */
export async function givenJob(
  checkout: Checkout,
  kind: Job['kind'],
  line: string,
  target: Target,
  named?: Program,
): Promise<Job> {
  const folder = await nearestProject(surveyOf(checkout), target);
  const programs: Program[] = kind === 'test' ? frameworks : linters;
  const recognised = named ?? programs.find(({ command }) => command?.test(line));
  const reader = recognised ?? (kind === 'test' ? frameworksIn(folder)[0] : undefined);
  const noTestsCode = frameworks.find((each) => each === reader)?.noTestsCode;
  const read: Job['read'] = (tally) => {
    const own = reader?.read(tally, folder) ?? {};
    if (kind === 'test') return own;
    const printed = readPrinted(tally);
    return { ...own, line: (text, stream) => own.line?.(text, stream) || void printed(text) };
  };
  return { kind, name: recognised?.name ?? 'command', folder: folder.path, line, given: true, noTestsCode, read };
}

/** The `lint` script of the nearest package that has one, unless it runs a linter that is among the `planned` jobs. */
export async function lintScriptJob(checkout: Checkout, target: Target, planned: Job[]): Promise<Job | undefined> {
  if (!target.isFolder && isSource(target.path) && !sources.script.test(target.path)) return undefined;
  const nearest = await nearestProject(surveyOf(checkout), target);
  const folder = upFrom(nearest).find((each) => packageOf(each).lintScript);
  if (!folder) return undefined;
  const { lintScript } = packageOf(folder);
  if (linters.some(({ name, command }) => command?.test(lintScript) && planned.some((job) => job.name === name))) {
    return undefined;
  }
  return {
    ...{ kind: 'lint', name: 'npm run lint', folder: folder.path, line: 'npm run --silent lint', script: true },
    install: "Install the project's dependencies",
    ...(target.path !== folder.path && { wanted: within([target]) }),
    read(tally) {
      const printed = readPrinted(tally);
      return { line: (text) => void printed(text) };
    },
  };
}
