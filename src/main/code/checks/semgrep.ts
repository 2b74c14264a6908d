import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { z } from 'zod';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import { packagePath } from '../../config/paths.ts';
import { sha256 } from '../../store/hash.ts';
import { type Folder, folderReader, pathArgument } from './folders.ts';
import { type CheckJob, pathArguments } from './job.ts';
import type { OutputReader } from './output/reader.ts';
import type { Tally } from './output/tally.ts';
import { cacheFolder, isInTargets, type JobSelection } from './plan.ts';

export const installSemgrep = 'pipx install semgrep';

const result = z.object({
  check_id: z.string(),
  path: z.string(),
  start: z.object({ line: z.number(), col: z.number() }),
  extra: z.object({ message: z.string(), severity: z.string() }),
});

const registryConfig = /^(auto$|[prs]\/|https?:\/\/)/;
const projectRules = ['.semgrep.yml', '.semgrep.yaml', '.semgrep'];

function severityOf(word: string) {
  if (/^(ERROR|HIGH|CRITICAL)$/.test(word)) return 'error';
  return /^(WARNING|MEDIUM)$/.test(word) ? 'warning' : 'info';
}

export function readSemgrep(tally: Tally): OutputReader {
  return {
    json: {
      opens: /\{"(version|errors|results)": ?["[]/,
      paths: ['$.results.*', '$.errors.*.message'],
      part(value, key) {
        if (key === 'message') return tally.echo(String(value));
        const found = result.safeParse(value).data;
        if (!found) return;
        const { check_id, path, start, extra } = found;
        tally.add(tally.place(path, start.line, start.col), check_id, extra.message, severityOf(extra.severity));
      },
    },
  };
}

/** Tenon's rules are copied to the host, where semgrep runs, under a name that changes with their text. */
async function bundledRules({ host }: Pick<Checkout, 'host'>, names: string[]) {
  const files = await Promise.all(
    names.map(async (name) => {
      const bytes = await readFile(packagePath('resources', 'semgrep', `${name}.yml`));
      const file = `${name}-${sha256(bytes).slice(0, 8)}.yml`;
      return { path: posix.join(host.machine.tenonHome, 'downloads', 'semgrep', file), bytes, expected: null };
    }),
  );
  async function setUp() {
    const present = await host.read(files.map(({ path }) => ({ path, length: 0 })));
    const missing = files.filter((_, index) => !present[index]?.stat);
    if (missing.length > 0) await host.write(missing);
  }
  return { configs: files.map(({ path }) => path), setUp };
}

async function localConfig(checkout: Checkout, root: Folder, config: string): Promise<string | undefined> {
  const file = await filesOf(checkout).resolve(config);
  if (file.stat) return `./${pathArgument(root, file.path)}`;
  if (registryConfig.test(config)) return undefined;
  throw new Error(
    `There are no semgrep rules at ${config}. Name a file or folder, or a registry pack such as p/python.`,
  );
}

/** Uses the network only for a `config` from the registry. Otherwise the rules are Tenon's and the project's. */
export async function semgrepJob(
  checkout: Checkout,
  { targets, config, deep }: JobSelection & { deep: boolean },
  settings: Settings,
): Promise<CheckJob> {
  const [root, cache, bundled] = await Promise.all([
    folderReader(checkout).folder('.'),
    cacheFolder(checkout, settings),
    bundledRules(checkout, deep ? ['quick', 'deep'] : ['quick']),
  ]);
  const job = (name: string, configs: string[]): CheckJob => ({
    ...{ kind: 'lint', name, folder: '.', strict: true, install: installSemgrep },
    line: quoteWords([
      ...['semgrep', 'scan', '--json', '--metrics=off', '--disable-version-check', '--no-rewrite-rule-ids'],
      ...configs.map((each) => `--config=${each}`),
      ...pathArguments(root, targets),
    ]),
    env: {
      SEMGREP_SETTINGS_FILE: posix.join(cache, 'semgrep', 'settings.yml'),
      SEMGREP_LOG_FILE: posix.join(cache, 'semgrep', 'semgrep.log'),
    },
    wanted: isInTargets(targets),
    read: readSemgrep,
  });
  const own = projectRules.filter((name) => root.names.includes(name));
  const local = (name: string) => ({ ...job(name, [...bundled.configs, ...own]), setUp: bundled.setUp });
  if (!config) return local('semgrep');
  const file = await localConfig(checkout, root, config);
  if (file) return job('semgrep', [file]);
  // semgrep refuses `auto` unless it may send metrics.
  const pack = config === 'auto' ? 'p/default' : config;
  return {
    ...job('semgrep', [pack]),
    network: true,
    offline: local(`semgrep (local rules, as ${pack} is out of reach)`),
  };
}
