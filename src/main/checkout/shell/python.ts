import { win32 } from 'node:path';
import type { Host } from '../../host/host.ts';
import { pathsOf } from '../../host/paths.ts';
import type { Process } from '../../host/processes.ts';
import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';

export interface PythonEnvironment {
  kind: 'venv' | 'conda' | 'poetry' | 'pipenv';
  folder: string;
  /** The interpreter. The project may have supplied it, so Tenon must not start it unasked in an untrusted one. */
  python: string;
}

/** Runs one of the user's programs in the project and returns what it printed, or nothing if it failed. */
type Probe = (program: string, args: string[]) => Promise<string | undefined>;

const folderNames = ['.venv', 'venv', '.conda', 'conda', 'env', '.env'];
const manifests = ['pyproject.toml', 'poetry.lock', 'Pipfile', 'environment.yml', 'environment.yaml'];
/** Where the interpreter is on POSIX, in a Windows venv, and in a Windows conda environment. */
const interpreters = ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe'];

/** Looks in the project first, then asks the tool that the project is managed with. It starts no interpreter itself. */
async function findPython(host: Host, root: string, probe: Probe): Promise<PythonEnvironment | undefined> {
  const { join } = pathsOf(host.machine.platform);
  const names = [...folderNames, ...manifests];
  const files = await host.read(
    names.map((name) => ({ path: join(root, name), length: manifests.includes(name) ? 65_536 : 0 })),
  );
  const file = (name: string) => files[names.indexOf(name)];
  const text = (name: string) => file(name)?.bytes?.toString();

  for (const name of folderNames.filter((candidate) => file(candidate)?.stat?.kind === 'folder')) {
    const found = await inspect(host, join(root, name), 'venv');
    if (found) return found;
  }
  const askFor = async (kind: 'poetry' | 'pipenv', args: string[]) =>
    inspect(host, (await probe(kind, args))?.trim().split('\n').at(-1), kind);
  const usesPoetry =
    text('poetry.lock') !== undefined || /\[tool\.poetry|poetry-core/.test(text('pyproject.toml') ?? '');
  const condaName = /^\uFEFF?name:\s*["']?([\w.-]+)/m.exec(text('environment.yml') ?? text('environment.yaml') ?? '');
  return (
    (usesPoetry ? await askFor('poetry', ['env', 'info', '--path']) : undefined) ??
    (text('Pipfile') !== undefined ? await askFor('pipenv', ['--venv']) : undefined) ??
    (condaName?.[1] ? inspect(host, await condaFolder(condaName[1], probe), 'conda') : undefined)
  );
}

async function condaFolder(name: string, probe: Probe): Promise<string | undefined> {
  for (const program of ['conda', 'mamba', 'micromamba']) {
    const listing = await probe(program, ['env', 'list', '--json']);
    const folders = (listing?.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map((quoted): string => JSON.parse(quoted));
    const folder = folders.find((path) => win32.isAbsolute(path) && win32.basename(path) === name);
    if (folder) return folder;
  }
  return undefined;
}

async function inspect(host: Host, folder: string | undefined, kind: PythonEnvironment['kind']) {
  const { join, isAbsolute } = pathsOf(host.machine.platform);
  if (!folder || !isAbsolute(folder)) return undefined;
  const paths = ['conda-meta', ...interpreters].map((path) => ({ path: join(folder, path), length: 0 }));
  const [condaMeta, ...found] = await host.read(paths);
  const interpreter = interpreters[found.findIndex(({ stat }) => stat?.kind === 'file')];
  if (!interpreter) return undefined;
  return { kind: condaMeta?.stat ? 'conda' : kind, folder, python: join(folder, interpreter) } as const;
}

/** The environment as the `activate` script would leave it. */
export function activate(
  { kind, folder, python }: PythonEnvironment,
  env: Record<string, string>,
  platform: NodeJS.Platform,
): Record<string, string> {
  const { join, dirname, delimiter, basename } = pathsOf(platform);
  const windowsConda = dirname(python) === folder;
  const more = windowsConda ? ['Library/mingw-w64/bin', 'Library/usr/bin', 'Library/bin', 'Scripts'] : [];
  const { PYTHONHOME: _home, VIRTUAL_ENV: _other, ...rest } = env;
  return {
    ...rest,
    PATH: [dirname(python), ...more.map((path) => join(folder, path)), env.PATH].join(delimiter),
    ...(kind === 'conda' ? { CONDA_PREFIX: folder, CONDA_DEFAULT_ENV: basename(folder) } : { VIRTUAL_ENV: folder }),
  };
}

const probeTimeoutMs = 15_000;
const probeCacheMs = 5 * 60_000;

type Spawn = (options: { program: string; args: string[]; readOnly: true; userCaches: true }) => Promise<Process>;

/** Looks at the project's folders every time, as a command may just have made one. Only outside probes are cached. */
export class PythonFinder {
  private readonly probes = new Map<string, { at: number; printed: Promise<string | undefined> }>();

  constructor(
    private readonly checkout: Pick<Checkout, 'host' | 'root'>,
    private readonly spawn: Spawn,
  ) {}

  find(): Promise<PythonEnvironment | undefined> {
    return findPython(this.checkout.host, this.checkout.root, (name, args) => {
      const known = this.probes.get(name);
      if (known && Date.now() - known.at < probeCacheMs) return known.printed;
      const printed = this.probe(name, args).catch(() => undefined);
      this.probes.set(name, { at: Date.now(), printed });
      return printed;
    });
  }

  /** As `find`, but it starts no program. */
  findInProject(): Promise<PythonEnvironment | undefined> {
    return findPython(this.checkout.host, this.checkout.root, async () => undefined);
  }

  /** Poetry loads a project's plugins, so even a query runs in the sandbox. */
  private async probe(name: string, args: string[]): Promise<string | undefined> {
    const [program] = await this.checkout.host.which([name]);
    if (!program) return undefined;
    const process = await this.spawn({ program, args, readOnly: true, userCaches: true });
    const { code, stdout } = await capture(process, AbortSignal.timeout(probeTimeoutMs));
    return code === 0 ? stdout : undefined;
  }
}
