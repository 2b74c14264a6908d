import type { Checkout } from '../../checkout.ts';
import { decode } from '../../files/encoding.ts';
import { placeFile } from './private-folders.ts';

/** The part of the user's hidden registry settings that one command gets. */
export interface RegistryAccess {
  env: Record<string, string>;
  /** Paths on the host that `env` names. */
  files: string[];
  /** What must not reach a model. */
  secrets: string[];
}

const installs = {
  npm: /\b(?:npm|pnpm|yarn|bun)\b[^;&|\n]*? (?:install|i|ci|add|update|up|upgrade|outdated|view|info|audit|dedupe|fetch|create|dlx)(?![\w:-])|\byarn *(?:$|[;&|]|--)/,
  netrc:
    /\b(?:pip3?|pipenv|pdm|poetry|uv)\b[^;&|\n]*? (?:install|download|sync|add|lock|update|run)\b|\bgo +(?:get|mod|build|install|test|vet)\b/,
  cargo: /\bcargo +(?:\+\S+ +)?(?:fetch|add|update|build|check|test|clippy|generate-lockfile)\b/,
};

const npmCredential = /^\s*(\/\/\S+:)?(?:_auth|_authToken|_password|username|key|keyfile|certfile)\s*=\s*(.*?)\s*$/;
/** A token for the public registry can publish packages, and reading needs none. */
const publicNpm = /^\/\/registry\.(?:npmjs\.org|yarnpkg\.com)\//;

/** Keeps the registries and other settings. `variables` fills in a credential that is written as `${NAME}`. */
function npmSettings(text: string, installing: boolean, variables: NodeJS.ProcessEnv) {
  const secrets: string[] = [];
  const lines = text.split(/\r?\n/).flatMap((written) => {
    if (/^\s*(?:[#;]|(?:https?-)?proxy\s*=)/.test(written)) return [];
    const [isCredential, registry = ''] = npmCredential.exec(written) ?? [];
    const login = /(?<=:\/\/)[^/@\s]+@/;
    if (!installing || publicNpm.test(registry)) return isCredential ? [] : written.replace(login, '');
    const line = isCredential ? written.replace(/\$\{(\w+)\??\}/g, (_, name) => variables[name] ?? '') : written;
    const secret = isCredential ? npmCredential.exec(line)?.[2] : login.exec(line)?.[0].replace(/^[^:]*:|@$/g, '');
    if (secret && !/username|file\s*=/.test(line)) secrets.push(secret.replace(/^["']|["']$/g, ''));
    return line;
  });
  return { text: `${lines.join('\n')}\n`, secrets };
}

/** The entries for the hosts that `settings` names as an index. The others are logins to other services. */
function netrcEntries(text: string, settings: string): string[] {
  const hosts = [...settings.matchAll(/https?:\/\/(?:[^/@\s]+@)?([\w.-]+)/g)].map(([, host = '']) =>
    host.toLowerCase(),
  );
  const entries = text.replace(/^\s*#.*/gm, '').split(/(?<=^|\s)(?=machine\s|default\s)/);
  return entries.filter((entry) => hosts.includes(/^machine\s+(\S+)/.exec(entry)?.[1]?.toLowerCase() ?? ''));
}

/** The tokens of named registries, as the variables that Cargo reads. That of crates.io is for publishing only. */
function cargoTokens(text: string): [string, string][] {
  const tables = text.matchAll(/^\s*\[registries\.["']?([\w-]+)["']?\][^[]*?^\s*token\s*=\s*["'](.+?)["']/gm);
  return [...tables].map(([, name = '', token = '']) => [
    `CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}_TOKEN`,
    token,
  ]);
}

/**
 * Only a command that installs packages gets credentials, and only for registries in the user's own settings. The
 * project has no say in which, since a command can change the project.
 */
export async function registryAccess(
  { host }: Pick<Checkout, 'host'>,
  env: Record<string, string>,
  { line, network }: { line: string; network: boolean },
): Promise<RegistryAccess> {
  const { home } = host.machine;
  const read = async (...paths: string[]) =>
    (await host.read(paths.map((path) => ({ path, length: 2 ** 18 })))).map(({ bytes }) =>
      bytes ? decode(bytes) : '',
    );
  const access: RegistryAccess = { env: {}, files: [], secrets: [] };
  async function provide(variable: string, name: string, text: string) {
    access.env[variable] = await placeFile(host, name, text);
    access.files.push(access.env[variable]);
  }

  // With the whole network, a command has the real file.
  const [npmrc] = network ? [] : await read(env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || `${home}/.npmrc`);
  if (npmrc) {
    const installing = installs.npm.test(line);
    const { text, secrets } = npmSettings(npmrc, installing, await host.wholeEnvironment());
    await provide('npm_config_userconfig', installing ? 'npmrc-install' : 'npmrc', text);
    access.env.NPM_CONFIG_USERCONFIG = access.env.npm_config_userconfig ?? '';
    access.secrets.push(...secrets);
  }
  if (installs.netrc.test(line)) {
    const files = ['.netrc', '.pip/pip.conf', '.config/pip/pip.conf', '.config/uv/uv.toml', '.config/go/env'];
    const [netrc = '', ...settings] = await read(...files.map((name) => `${home}/${name}`), '/etc/pip.conf');
    const variables = Object.keys(env).filter((name) => /^(?:PIP|UV)_.*INDEX|^GOPROXY$/.test(name));
    const entries = netrcEntries(netrc, [...settings, ...variables.map((name) => env[name])].join('\n'));
    if (entries.length > 0) await provide('NETRC', 'netrc', `${entries.join('\n')}\n`);
    access.secrets.push(...entries.flatMap((entry) => /\bpassword\s+(\S+)/.exec(entry)?.[1] ?? []));
  }
  if (installs.cargo.test(line)) {
    const folder = env.CARGO_HOME || `${home}/.cargo`;
    const tokens = cargoTokens((await read(`${folder}/credentials`, `${folder}/credentials.toml`)).join('\n'));
    Object.assign(access.env, Object.fromEntries(tokens));
    access.secrets.push(...tokens.map(([, token]) => token));
  }
  return access;
}
