import { posix } from 'node:path';
import { isWithin } from '../../host/paths.ts';
import { type Folder, type FolderReader, upFrom } from './folders.ts';
import { type CheckProgram, type CheckTarget, type Framework, sources } from './job.ts';

/** A program, the folder to run it in, and what to narrow it to. No targets means the whole folder. */
export interface Assignment<Kind extends CheckProgram> {
  program: Kind;
  folder: Folder;
  targets: CheckTarget[];
}

/** The programs that a folder uses. */
export type ProgramsIn<Kind extends CheckProgram> = (folder: Folder) => Kind[];

const sourceFile = Object.values(sources).filter((pattern) => pattern !== sources.any);

export function isSource(path: string): boolean {
  return sourceFile.some((pattern) => pattern.test(path));
}

const otherSourceFile =
  /\.(java|kts?|scala|groovy|clj|rb|php|p[lm]|cs|fs|swift|mm?|c|cc|cpp|cxx|h|hpp|exs?|erl|hs|ml|dart|lua|zig|jl|[rR]|sh|bash)$/;

/** Source in any language, also in one whose test runners Tenon does not know. */
export const isCode = (path: string) => isSource(path) || otherSourceFile.test(path);

/** A source file belongs to the nearest package of its own language. Any other path belongs to the nearest package. */
async function ownersOf<Kind extends CheckProgram>(
  reader: FolderReader,
  target: CheckTarget,
  programsIn: ProgramsIn<Kind>,
) {
  const start = await reader.folder(target.isFolder ? target.path : posix.dirname(target.path));
  const ownLanguage = !target.isFolder && isSource(target.path);
  for (const folder of upFrom(start)) {
    const programs = programsIn(folder).filter((program) => !ownLanguage || program.sources.test(target.path));
    if (programs.length > 0) return programs.map((program) => ({ program, folder }));
  }
  return [];
}

/** The packages inside a folder that no run of an outer package covers. A Go module never covers another. */
async function packagesInside<Kind extends CheckProgram>(
  reader: FolderReader,
  path: string,
  programsIn: ProgramsIn<Kind>,
  outer: Assignment<Kind>[],
) {
  const found = [...outer];
  for (const folder of await reader.packagesUnder(path)) {
    const covering = found.filter((each) => isWithin(folder.path, each.folder.path));
    const covered = (program: Kind) =>
      covering.some(
        (each) =>
          each.program.sources === sources.any ||
          (each.program === program && (program.sources !== sources.go || each.folder === folder)) ||
          (program.sources === sources.any && each.folder === folder),
      );
    for (const program of programsIn(folder)) if (!covered(program)) found.push({ program, folder, targets: [] });
  }
  return found.slice(outer.length);
}

/**
 * Gives each target to the programs of the nearest manifest. A folder with no manifest at or above it
 * stands for the packages inside it. With `nested`, every folder includes the packages inside it.
 * A target that has no program then goes to those of `otherwise`.
 */
export async function assign<Kind extends CheckProgram>(
  reader: FolderReader,
  targets: CheckTarget[],
  programsIn: ProgramsIn<Kind>,
  nested = false,
  otherwise?: (target: CheckTarget) => Promise<Assignment<Kind>[]>,
): Promise<Assignment<Kind>[]> {
  const assignments = new Map<string, Assignment<Kind>>();
  const whole = new Set<string>();
  const owners = await Promise.all(targets.map((target) => ownersOf(reader, target, programsIn)));
  for (const [index, target] of targets.entries()) {
    const outer = (owners[index] ?? []).map((owner) => ({
      ...owner,
      targets: target.path === owner.folder.path ? [] : [target],
    }));
    const inner =
      target.isFolder && (nested || outer.length === 0)
        ? await packagesInside(reader, target.path, programsIn, outer)
        : [];
    const found = [...outer, ...inner];
    for (const each of found.length === 0 && otherwise ? await otherwise(target) : found) {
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
export async function nearestPackage(reader: FolderReader, { path, isFolder }: CheckTarget): Promise<Folder> {
  const folders = upFrom(await reader.folder(isFolder ? path : posix.dirname(path)));
  const manifest = /^(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml)$/;
  return folders.find(({ names }) => names.some((name) => manifest.test(name))) ?? reader.folder('.');
}

/** Finds the runners for a target by the names of the test files, where no manifest or usual folder shows one. */
export function byTestFiles(reader: FolderReader, frameworks: Framework[]) {
  const known = new Map<string, boolean>();

  async function hasOwnTests(folder: Folder, { testFile, isRoot }: NonNullable<Framework['discovery']>) {
    const files = await reader.filesUnder(folder.path);
    const inner = (await reader.packagesUnder(folder.path, files)).filter((each) => each !== folder && isRoot(each));
    const isOwn = (file: string) => !/(^|\/)\./.test(file) && !inner.some(({ path }) => isWithin(file, path));
    return files.some((file) => testFile.test(file) && isOwn(file));
  }

  return async (target: CheckTarget): Promise<Assignment<Framework>[]> => {
    const folders = upFrom(await reader.folder(target.isFolder ? target.path : posix.dirname(target.path)));
    const found: Assignment<Framework>[] = [];
    for (const program of frameworks) {
      const { discovery, name } = program;
      if (!discovery || (!target.isFolder && isSource(target.path) && !program.sources.test(target.path))) continue;
      const folder = folders.find(discovery.isRoot) ?? (await reader.folder('.'));
      const key = `${name} ${folder.path}`;
      if (!known.has(key)) known.set(key, await hasOwnTests(folder, discovery));
      if (known.get(key)) found.push({ program, folder, targets: target.path === folder.path ? [] : [target] });
    }
    return found;
  };
}
