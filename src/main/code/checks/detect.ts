import { posix } from 'node:path';
import { isWithin } from '../../host/paths.ts';
import { type Folder, type Survey, upFrom } from './folders.ts';
import { type Program, sources, type Target } from './job.ts';

/** A program, the folder to run it in, and what to narrow it to. No targets means the whole folder. */
export interface Assignment<Kind extends Program> {
  program: Kind;
  folder: Folder;
  targets: Target[];
}

/** The programs that a folder uses. */
export type Choose<Kind extends Program> = (folder: Folder) => Kind[];

const sourceFile = Object.values(sources).filter((pattern) => pattern !== sources.any);

export function isSource(path: string): boolean {
  return sourceFile.some((pattern) => pattern.test(path));
}

/** A source file belongs to the nearest project of its own language; anything else to the nearest of any. */
async function above<Kind extends Program>(survey: Survey, target: Target, choose: Choose<Kind>) {
  const start = await survey.folder(target.isFolder ? target.path : posix.dirname(target.path));
  const ownLanguage = !target.isFolder && isSource(target.path);
  for (const folder of upFrom(start)) {
    const programs = choose(folder).filter((program) => !ownLanguage || program.sources.test(target.path));
    if (programs.length > 0) return programs.map((program) => ({ program, folder }));
  }
  return [];
}

/** The projects inside a folder that no outer run covers. Go modules never cover each other. */
async function below<Kind extends Program>(
  survey: Survey,
  path: string,
  choose: Choose<Kind>,
  outer: Assignment<Kind>[],
) {
  const found = [...outer];
  for (const folder of await survey.projectsUnder(path)) {
    const covering = found.filter((each) => isWithin(folder.path, each.folder.path));
    const covered = (program: Kind) =>
      covering.some(
        (each) =>
          each.program.sources === sources.any ||
          (each.program === program && (program.sources !== sources.go || each.folder === folder)) ||
          (program.sources === sources.any && each.folder === folder),
      );
    for (const program of choose(folder)) if (!covered(program)) found.push({ program, folder, targets: [] });
  }
  return found.slice(outer.length);
}

/**
 * Gives each target to the programs of the nearest manifest. A folder with no manifest at or above it
 * stands for the projects inside it; with `nested`, those are looked for in any case.
 */
export async function assign<Kind extends Program>(
  survey: Survey,
  targets: Target[],
  choose: Choose<Kind>,
  nested = false,
): Promise<Assignment<Kind>[]> {
  const assignments = new Map<string, Assignment<Kind>>();
  const whole = new Set<string>();
  const owners = await Promise.all(targets.map((target) => above(survey, target, choose)));
  for (const [index, target] of targets.entries()) {
    const outer = (owners[index] ?? []).map((owner) => ({
      ...owner,
      targets: target.path === owner.folder.path ? [] : [target],
    }));
    const inner =
      target.isFolder && (nested || outer.length === 0) ? await below(survey, target.path, choose, outer) : [];
    for (const each of [...outer, ...inner]) {
      const key = `${each.program.name} ${each.folder.path}`;
      if (each.targets.length === 0) whole.add(key);
      const earlier = assignments.get(key);
      if (earlier) earlier.targets.push(...each.targets);
      else assignments.set(key, each);
    }
  }
  return [...assignments].map(([key, each]) => (whole.has(key) ? { ...each, targets: [] } : each));
}

/** Where to run a program that was asked for by name although no manifest mentions it. */
export async function nearestProject(survey: Survey, { path, isFolder }: Target): Promise<Folder> {
  const folders = upFrom(await survey.folder(isFolder ? path : posix.dirname(path)));
  const manifest = /^(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml)$/;
  return folders.find(({ names }) => names.some((name) => manifest.test(name))) ?? survey.folder('.');
}
