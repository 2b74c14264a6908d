import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout.ts';
import type { PythonEnvironment } from '../../../checkout/shell/python.ts';
import { shellOf } from '../../../checkout/shell/shell.ts';
import { isRecord } from '../../../config/jsonc.ts';
import { shortHash } from '../../../store/hash.ts';
import type { ChosenServer, ServerProgram } from './choose.ts';
import { condaEnvironment } from './install.ts';
import type { Language, ServerSpec } from './language.ts';
import { findUp } from './roots.ts';

/** All that a server is started with. A running one is replaced when its plan is no longer the same. */
export interface ServerPlan {
  language: Language;
  /** Relative to the project. */
  root: string;
  /** With its variables filled in. */
  server: ServerSpec;
  program: ServerProgram;
  /** What the sandbox must show besides the project. */
  readable: string[];
  /** The server's own folder for caches and indexes. */
  data: string;
  /** The state of the settings and files that the server reads only when it starts. */
  startState: unknown[];
}

type Variables = Record<string, string | undefined>;

/** Fills in `{name}`. A value that is only a variable without a value is left out. */
function filled(value: unknown, variables: Variables): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(item, variables)).filter((item) => item !== undefined);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, variables)]));
  if (typeof value !== 'string') return value;
  const whole = /^\{(\w+)\}$/.exec(value)?.[1];
  if (whole && Object.hasOwn(variables, whole)) return variables[whole];
  return value.replace(/\{(\w+)\}/g, (spelled, name) => (Object.hasOwn(variables, name) && variables[name]) || spelled);
}

const withItsModules = (path: string) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path;

async function sitePackages({ host }: Pick<Checkout, 'host'>, { folder }: PythonEnvironment) {
  const versions = (await host.scan(`${folder}/lib`, { depth: 1 })).filter(({ path }) => /^py/.test(path));
  const paths = ['Lib', ...versions.map(({ path }) => `lib/${path}`)].map((lib) => `${folder}/${lib}/site-packages`);
  return (await host.read(paths.map((path) => ({ path, length: 0 })))).find(({ stat }) => stat);
}

export async function planFor(
  checkout: Checkout,
  language: Language,
  root: string,
  choice: ChosenServer & { program: ServerProgram },
) {
  const { config } = checkout;
  const { program, python, libraries = {} } = choice;
  const [{ cache }, packages, marks, env] = await Promise.all([
    shellOf(checkout).sandbox.folders(),
    python && sitePackages(checkout, python),
    findUp(checkout, root, language.restartOn),
    program.source === 'tenon' ? condaEnvironment(checkout.host, program.path) : {},
  ]);
  const name = shortHash(`${language.id}:${root}`, 12);
  const data = posix.join(cache, 'language-servers', name);
  const variables = {
    root: posix.join(checkout.root, root),
    data,
    ...libraries,
    // A server would run the interpreter to find the packages. In an untrusted project it is told where they are.
    python: config.trusted ? python?.python : undefined,
    sitePackages: config.trusted ? undefined : packages?.realPath,
  };
  const loaded = [program.path, program.realPath, ...Object.values(libraries)];
  return {
    ...{ language, root, program, data },
    server: filled({ ...program.server, env: { ...env, ...program.server.env } }, variables) as ServerSpec,
    readable: [...loaded.map(withItsModules), ...(python ? [python.folder] : [])],
    startState: [config.settings.shell, packages?.stat?.mtimeMs, ...marks.map(({ stat }) => stat.mtimeMs)],
  } satisfies ServerPlan;
}
