import ignore from 'ignore';
import type { FileEntry, HostFiles } from '../../host/files.ts';
import { decode } from '../files/encoding.ts';

export type IsIgnored = (path: string, isFolder: boolean) => boolean;

export const isIgnoreFile = (path: string) => path === '.gitignore' || path.endsWith('/.gitignore');

export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** The project's `.gitignore` files and `.git/info/exclude`. The nearest file with a matching rule decides. */
export async function readIgnores(host: HostFiles, root: string, entries: FileEntry[]): Promise<IsIgnored> {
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
    if (bytes)
      rules.set(
        folder,
        (rules.get(folder) ?? ignore({ ignorecase: false, allowRelativePaths: true })).add(decode(bytes)),
      );
  }

  return (path, isFolder) => {
    for (let folder = parentOf(path); ; folder = parentOf(folder)) {
      const verdict = rules.get(folder)?.test(path.slice(folder ? folder.length + 1 : 0) + (isFolder ? '/' : ''));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (!folder) return false;
    }
  };
}
