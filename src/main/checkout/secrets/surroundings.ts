import { posix } from 'node:path';
import type { Checkout } from '../checkout.ts';
import { decode } from '../files/encoding.ts';
import { findRepository } from '../git/repository.ts';
import { passwordsIn, registryLogins } from './values.ts';

/** Package managers need these in the sandbox, so they cannot be hidden. */
const registrySettings = [
  ...[
    '.npmrc',
    '.yarnrc.yml',
    '.config/pnpm/rc',
    '.m2/settings.xml',
    '.gradle/gradle.properties',
    '.cargo/config.toml',
  ],
  ...['.pip/pip.conf', '.config/pip/pip.conf', '.config/uv/uv.toml', '.config/pypoetry/auth.toml', '.config/go/env'],
  ...['pip/pip.conf', 'pypoetry/auth.toml'].map((name) => `Library/Application Support/${name}`),
  '/etc/pip.conf',
];

/** The logins for registries and proxies that a command finds in the user's settings and variables. */
export async function userLogins({ host }: Pick<Checkout, 'host'>): Promise<string[]> {
  const env = await host.environment();
  const names = [...registrySettings, env.npm_config_userconfig, env.NPM_CONFIG_USERCONFIG, env.PIP_CONFIG_FILE];
  const files = await host.read(
    names.flatMap((name) => (name ? { path: posix.resolve(host.machine.home, name), length: 2 ** 18 } : [])),
  );
  const inFiles = files.flatMap(({ bytes }) => (bytes ? registryLogins(decode(bytes)) : []));
  return [...inFiles, ...Object.values(env).flatMap(passwordsIn)];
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
