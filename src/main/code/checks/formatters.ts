import { posix } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import type { Filter } from './filter.ts';
import { type Folder, folderReader, has, nodeProgram, packageJsonOf, pathArgument, upFrom } from './folders.ts';
import { sources } from './job.ts';
import { biome } from './linters/biome.ts';
import { cargoRoot } from './runners/cargo.ts';

interface Formatter {
  files: RegExp;
  usedIn(folder: Folder): boolean;
  /** `path` is the file, relative to the folder. */
  filter(folder: Folder, path: string): Filter;
}

function rustEdition(folder: Folder): string {
  const editions = [folder, cargoRoot(folder)].map((each) =>
    /^edition\s*=\s*"(\d+)"/m.exec(each.manifest('Cargo.toml')),
  );
  return editions.find(Boolean)?.[1] ?? '2015';
}

const formatters: Formatter[] = [
  {
    files: /\.([cm]?[jt]sx?|vue|jsonc?|s?css|less|html|md|ya?ml|graphql)$/,
    usedIn: (folder) =>
      has(folder, /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/) ||
      packageJsonOf(folder).configures('prettier') ||
      (packageJsonOf(folder).dependsOn('prettier') && !biome.usedIn(folder)),
    filter: (folder, path) => ({ program: nodeProgram(folder, 'prettier'), args: [`--stdin-filepath=${path}`] }),
  },
  {
    files: /\.([cm]?[jt]sx?|jsonc?|css|graphql)$/,
    usedIn: biome.usedIn,
    filter: (folder, path) => ({
      program: nodeProgram(folder, 'biome'),
      args: ['format', `--stdin-file-path=${path}`],
    }),
  },
  {
    files: sources.python,
    usedIn: (folder) => folder.manifest('pyproject.toml').includes('[tool.black]'),
    filter: (_, path) => ({ program: 'black', args: ['--quiet', `--stdin-filename=${path}`, '-'] }),
  },
  {
    files: sources.python,
    usedIn: (folder) => has(folder, /^\.?ruff\.toml$/) || folder.manifest('pyproject.toml').includes('[tool.ruff'),
    filter: (_, path) => ({
      program: 'ruff',
      args: ['format', '--no-cache', '--force-exclude', `--stdin-filename=${path}`],
    }),
  },
  {
    files: sources.go,
    usedIn: (folder) => folder.names.includes('go.mod'),
    filter: () => ({ program: 'gofmt', args: [] }),
  },
  {
    files: sources.rust,
    usedIn: (folder) => folder.names.includes('Cargo.toml'),
    filter: (folder) => ({ program: 'rustfmt', args: [`--edition=${rustEdition(folder)}`] }),
  },
];

/** The formatter that the project has chosen for a file, and the folder to run it in. */
export async function formatterFor(
  checkout: Pick<Checkout, 'host' | 'root'>,
  path: string,
): Promise<(Filter & { folder: string }) | undefined> {
  const candidates = formatters.filter(({ files }) => files.test(path));
  if (candidates.length === 0) return undefined;
  for (const folder of upFrom(await folderReader(checkout).folder(posix.dirname(path)))) {
    const formatter = candidates.find(({ usedIn }) => usedIn(folder));
    if (formatter) return { ...formatter.filter(folder, pathArgument(folder, path)), folder: folder.path };
  }
  return undefined;
}
