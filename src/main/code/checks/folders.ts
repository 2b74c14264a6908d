import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../../shared/json.ts';
import type { Checkout } from '../../checkout/checkout.ts';

/** What the detection of test runners, linters and formatters needs to know about a folder. */
export interface Folder {
  /** Relative to the checkout's root, which is `.`. */
  path: string;
  parent?: Folder;
  /** The names directly in it, and the paths of the entries of its `listedFolders`. */
  names: string[];
  /** The text of one of its manifests, or '' if there is none. */
  manifest(name: Manifest): string;
}

const manifests = ['package.json', 'pyproject.toml', 'setup.cfg', 'tox.ini', 'go.mod', 'Cargo.toml'] as const;
type Manifest = (typeof manifests)[number];

const packageMarkers = new Set([...manifests, 'setup.py', 'pytest.ini']);
const listedFolders = ['test', 'tests', 'bin', 'script', 'node_modules/.bin'];
const skippedFolders = ['node_modules', '.git', '.venv', 'venv', 'target', 'vendor', 'dist', 'testdata', 'fixtures'];
const manifestBytes = 2 ** 20;

/** Reads each folder once. Make a new one for every run, because a turn may add a manifest. */
export function folderReader({ host, root }: Pick<Checkout, 'host' | 'root'>) {
  const known = new Map<string, Promise<Folder>>();

  async function list(path: string, inner: string): Promise<string[]> {
    const entries = await host.scan(posix.join(root, path, inner), { depth: 1, limit: 2000 });
    return entries.map((entry) => posix.join(inner, entry.path));
  }

  async function read(path: string): Promise<Folder> {
    const [parent, names, files] = await Promise.all([
      path === '.' ? undefined : folder(posix.dirname(path)),
      list(path, '.'),
      host.read(manifests.map((name) => ({ path: posix.join(root, path, name), length: manifestBytes }))),
    ]);
    const inner = listedFolders.filter((name) => names.includes(name.replace(/\/.*/, '')));
    return {
      path,
      parent,
      names: names.concat(...(await Promise.all(inner.map((name) => list(path, name).catch(() => []))))),
      manifest: (name) => new TextDecoder().decode(files[manifests.indexOf(name)]?.bytes),
    };
  }

  function folder(path: string): Promise<Folder> {
    const found = known.get(path) ?? read(path);
    known.set(path, found);
    return found;
  }

  /** The paths of the files under a folder, without dependencies and build output. */
  async function filesUnder(path: string): Promise<string[]> {
    const entries = await host.scan(posix.join(root, path), { depth: 6, limit: 50_000, skip: skippedFolders });
    return entries.filter(({ kind }) => kind === 'file').map((entry) => posix.join(path, entry.path));
  }

  /** The folders under `path` that have a manifest, outermost first. `files` are those under it, if they are known. */
  async function packagesUnder(path: string, files?: string[]): Promise<Folder[]> {
    const isLeftOut = (name: string) => name.startsWith('.') || skippedFolders.includes(name);
    const found = (files ?? (await filesUnder(path)))
      .filter((file) => packageMarkers.has(file.slice(file.lastIndexOf('/') + 1)))
      .filter((file) => !posix.relative(path, file).split('/').some(isLeftOut))
      .map(posix.dirname);
    return Promise.all([...new Set(found)].sort().map(folder));
  }

  return { folder, filesUnder, packagesUnder };
}

export type FolderReader = ReturnType<typeof folderReader>;

/** A folder that has just these manifests, for reading a version of them that is not on disk. */
export function folderOf(texts: Partial<Record<Manifest, string>>): Folder {
  return { path: '.', names: Object.keys(texts), manifest: (name) => texts[name] ?? '' };
}

/** The folder and those above it, nearest first. */
export function upFrom(folder: Folder): Folder[] {
  return folder.parent ? [folder, ...upFrom(folder.parent)] : [folder];
}

export function has(folder: Folder, name: RegExp): boolean {
  return folder.names.some((each) => name.test(each));
}

/** A path of the checkout as an argument for a program that runs in `folder`. It never looks like an option. */
export function pathArgument(folder: Folder, path: string): string {
  const relative = posix.relative(`/${folder.path}`, `/${path}`) || '.';
  return /^[-@]/.test(relative) ? `./${relative}` : relative;
}

/** The project's own copy of a Node program if it has one, or else the name, for PATH to find. */
export function nodeProgram(folder: Folder, name: string): string {
  const bin = `node_modules/.bin/${name}`;
  const owner = upFrom(folder).find(({ names }) => names.includes(bin));
  return owner ? pathArgument(folder, posix.join(owner.path, bin)) : name;
}

const table = z.record(z.string(), z.unknown()).catch({});
const packageSchema = z.looseObject({
  name: z.string().catch(''),
  scripts: table,
  dependencies: table,
  devDependencies: table,
});

/** A package.json that does not parse declares nothing; the program that needs it will say what is wrong. */
export function packageJsonOf(folder: Folder) {
  const declared = packageSchema.safeParse(parseJson(folder.manifest('package.json'))).data ?? packageSchema.parse({});
  const { test, lint } = declared.scripts;
  return {
    name: declared.name,
    scripts: declared.scripts,
    testScript: typeof test === 'string' && !test.includes('no test specified') ? test.trim() : '',
    lintScript: typeof lint === 'string' ? lint.trim() : '',
    dependsOn: (name: string) => name in declared.dependencies || name in declared.devDependencies,
    configures: (key: string) => key in declared,
  };
}
