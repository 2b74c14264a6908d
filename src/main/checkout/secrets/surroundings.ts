import { posix } from 'node:path';
import type { Checkout } from '../checkout.ts';
import { decode } from '../files/encoding.ts';
import { findRepository } from '../git/repository.ts';
import type { Secret } from './masker.ts';
import { passwordsIn, registryLogins, secretVariables, variablesIn } from './values.ts';

/** Package managers and other tools need these in the sandbox, so they cannot be hidden. */
const toolSettings = [
  ...['.npmrc', '.yarnrc.yml', '.config/pnpm/rc', '.bunfig.toml', '.cargo/config.toml', '.config/go/env'],
  ...['.m2/settings.xml', '.gradle/gradle.properties', '.sbt/.credentials', '.ivy2/.credentials'],
  ...['.pip/pip.conf', '.config/pip/pip.conf', '.config/uv/uv.toml', '.config/pypoetry/auth.toml', '.condarc'],
  ...['.bundle/config', '.gemrc', '.composer/auth.json', '.config/composer/auth.json', '.nuget/NuGet/NuGet.Config'],
  ...['.gitconfig', '.config/git/config', '.terraformrc', '.sentryclirc', '.databrickscfg', '.cursor/mcp.json'],
  ...['.fly/config.yml', '.pulumi/credentials.json', '.config/netlify/config.json', '.config/stripe/config.toml'],
  ...['pip/pip.conf', 'pypoetry/auth.toml'].map((name) => `Library/Application Support/${name}`),
  '/etc/pip.conf',
];

const shellSettings = [
  ...['.profile', '.bash_profile', '.bashrc', '.zshenv', '.zprofile', '.zshrc'],
  ...['.config/fish/config.fish', '.env', '.envrc'],
];

/** The logins and keys that a command can find in the user's settings. Those in variables were set in some file too. */
export async function userLogins({ host }: Pick<Checkout, 'host'>): Promise<Secret[]> {
  const env = await host.environment();
  const chosen = [
    ...[env.npm_config_userconfig, env.NPM_CONFIG_USERCONFIG, env.PIP_CONFIG_FILE, env.BUNDLE_USER_CONFIG],
    env.COMPOSER_HOME && `${env.COMPOSER_HOME}/auth.json`,
  ];
  const names = [...shellSettings, ...toolSettings, ...chosen.flatMap((name) => name || [])];
  const files = await host.read(
    names.map((name) => ({ path: posix.resolve(host.machine.home, name), length: 2 ** 18 })),
  );
  const inFiles = names.flatMap((name, at) => {
    const bytes = files[at]?.bytes;
    if (!bytes) return [];
    const values = shellSettings.includes(name)
      ? variablesIn(decode(bytes)).flatMap(secretVariables)
      : registryLogins(name, decode(bytes)).map((value) => ({ value, name: undefined }));
    const path = posix.isAbsolute(name) ? name : `~/${name}`;
    return values.map(({ value, name = 'a login' }) => ({ value, label: `${name} in ${path}` }));
  });
  const variables = secretVariables({ ...(await host.wholeEnvironment()), ...env });
  return [...inFiles, ...variables.map(({ value, name }) => ({ value, label: `the variable ${name}` }))];
}

/** The passwords and tokens in the addresses of the repository's remotes. */
export async function remoteLogins({ host, root }: Pick<Checkout, 'host' | 'root'>): Promise<string[]> {
  const repository = await findRepository(host, root);
  const [config] = repository ? await host.read([{ path: `${repository.commonFolder}/config`, length: 2 ** 18 }]) : [];
  const text = String(config?.bytes ?? '');
  return [...passwordsIn(text), ...(text.match(/(?<=https?:\/\/)[\w-]{30,}(?=[:@])/g) ?? [])];
}

/** Where the project is one package of a repository, the `.env` files that its programs may load from above. */
export async function envFilesAbove({ host, root }: Pick<Checkout, 'host' | 'root'>): Promise<string[]> {
  const { top = root } = (await findRepository(host, root)) ?? {};
  const levels = posix.relative(root, top).split('/').filter(Boolean);
  const names = ['.env', '.env.local', '.env.development', '.env.test', '.env.production', '.envrc'];
  return levels.flatMap((_, level) => names.map((name) => '../'.repeat(level + 1) + name));
}
