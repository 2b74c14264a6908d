import ignore from 'ignore';
import type { FileEntry, HostFiles } from '../../host/files.ts';
import { shortHash } from '../../store/hash.ts';
import { decode } from '../files/encoding.ts';
import { parentOf } from './paths.ts';

export const isIgnoreFile = (path: string) => path === '.gitignore' || path.endsWith('/.gitignore');

/** The project's `.gitignore` files and `.git/info/exclude`. The nearest file with a matching rule decides. */
export class Ignores {
  private readonly folders = new Map<string, string | undefined>([['', undefined]]);

  private constructor(
    private readonly rules: Map<string, ignore.Ignore>,
    /** Differs whenever the rules do. */
    readonly fingerprint: string,
  ) {}

  static async read(host: HostFiles, root: string, entries: Pick<FileEntry, 'path' | 'kind'>[]): Promise<Ignores> {
    const sources = [
      { folder: '', path: '.git/info/exclude' },
      ...entries.flatMap(({ path, kind }) =>
        kind === 'file' && isIgnoreFile(path) ? { folder: parentOf(path), path } : [],
      ),
    ];
    const reads = await host.read(sources.map(({ path }) => ({ path: `${root}/${path}`, length: 2 ** 20 })));
    const rules = new Map<string, ignore.Ignore>();
    for (const [index, { folder }] of sources.entries()) {
      const bytes = reads[index]?.bytes;
      if (!bytes) continue;
      const known = rules.get(folder) ?? ignore({ ignorecase: false, allowRelativePaths: true });
      rules.set(folder, known.add(decode(bytes)));
    }
    const texts = sources.map(({ path }, index) => `${path}\0${reads[index]?.bytes ?? ''}`);
    return new Ignores(rules, shortHash(texts.sort().join('\0'), 16));
  }

  /** The outermost ignored folder that holds `folder`, or is it. */
  ignoredFolderOf(folder: string): string | undefined {
    if (!this.folders.has(folder)) {
      this.folders.set(
        folder,
        this.ignoredFolderOf(parentOf(folder)) ?? (this.matches(folder, '/') ? folder : undefined),
      );
    }
    return this.folders.get(folder);
  }

  has({ path, kind }: Pick<FileEntry, 'path' | 'kind'>): boolean {
    if (kind === 'folder') return this.ignoredFolderOf(path) !== undefined;
    return this.ignoredFolderOf(parentOf(path)) !== undefined || this.matches(path, '');
  }

  private matches(path: string, ending: string): boolean {
    for (let folder = parentOf(path); ; folder = parentOf(folder)) {
      const verdict = this.rules.get(folder)?.test(path.slice(folder ? folder.length + 1 : 0) + ending);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (!folder) return false;
    }
  }
}
