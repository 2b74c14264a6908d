import type { Checkout } from '../../checkout/checkout.ts';
import { listTracked } from '../../checkout/git/tracked.ts';

/** Never entered, unless a search starts inside. */
export const dependencyFolders = [
  ...['.git', '.hg', '.svn', 'node_modules', 'bower_components', '.venv', 'site-packages', '__pycache__'],
  ...['.tox', '.nox', '.mypy_cache', '.pytest_cache', '.ruff_cache'],
];

const buildFolder =
  /(?<=^|\/)(dist|build|target|out|coverage|_build|\.next|\.nuxt|\.svelte-kit|\.turbo|\.gradle)(?=\/)/g;
const insideEnvironment = /\/(pyvenv\.cfg$|(bin|Scripts|Lib|lib64|[iI]nclude|share|etc|lib\/py[^/]*)\/)/g;

/**
 * Tells one search which of its results are build output that git does not track, or part of a virtual environment.
 * A folder is examined only when a result is in it, so most searches pay nothing for this.
 */
export class GeneratedFolders {
  private readonly untracked = new Map<string, boolean>();
  /** Whether each file exists that would mark an environment or a repository. */
  private readonly marks = new Map<string, boolean>();

  constructor(
    private readonly checkout: Pick<Checkout, 'host' | 'root'>,
    private readonly start: string,
    /** Gets the build folders whose results were dropped. */
    private readonly leftOut: Set<string>,
  ) {}

  /** The paths that are neither build output nor part of a virtual environment. */
  async withoutGenerated(paths: string[]): Promise<Set<string>> {
    const candidates = paths.filter((path) => path.search(insideEnvironment) >= 0 || path.search(buildFolder) >= 0);
    await this.lookFor(
      candidates.flatMap((path) => [
        ...this.environmentMarks(path),
        ...this.buildFolders(path).flatMap((folder) => this.repositoryMarks(folder)),
      ]),
    );
    const withoutGenerated = new Set(paths);
    for (const path of candidates) {
      if (this.anyExists(this.environmentMarks(path)) || (await this.isBuildOutput(path)))
        withoutGenerated.delete(path);
    }
    return withoutGenerated;
  }

  private belowStart(folders: string[]): string[] {
    return this.start === '.' ? folders : folders.filter((folder) => folder.length > this.start.length);
  }

  private buildFolders(path: string): string[] {
    return this.belowStart(
      [...path.matchAll(buildFolder)].map((match) => path.slice(0, match.index + match[0].length)),
    );
  }

  private environmentMarks(path: string): string[] {
    const folders = this.belowStart([...path.matchAll(insideEnvironment)].map(({ index }) => path.slice(0, index)));
    return folders.map((folder) => `${this.checkout.root}/${folder}/pyvenv.cfg`);
  }

  private repositoryMarks(folder: string): string[] {
    const path = `${this.checkout.root}/${folder}/`;
    return [...path.matchAll(/[/\\]/g)].map(({ index }) => `${path.slice(0, index)}/.git`);
  }

  private async lookFor(marks: string[]): Promise<void> {
    const unknown = [...new Set(marks)].filter((path) => !this.marks.has(path));
    if (unknown.length === 0) return;
    const found = await this.checkout.host.read(unknown.map((path) => ({ path, length: 0 })));
    for (const [index, path] of unknown.entries()) this.marks.set(path, found[index]?.stat !== undefined);
  }

  private anyExists(marks: string[]): boolean {
    return marks.some((path) => this.marks.get(path));
  }

  private async isBuildOutput(path: string): Promise<boolean> {
    for (const folder of this.buildFolders(path)) {
      if (!this.untracked.has(folder)) this.untracked.set(folder, !(await this.gitTracks(folder)));
      if (this.untracked.get(folder)) {
        this.leftOut.add(folder);
        return true;
      }
    }
    return false;
  }

  /** Asked from inside the folder, so that a nested repository answers for its own files. */
  private async gitTracks(folder: string): Promise<boolean> {
    return this.anyExists(this.repositoryMarks(folder)) && (await listTracked(this.checkout, folder)).length > 0;
  }
}
