import { pathToFileURL } from 'node:url';
import type { Checkout } from '../../checkout.ts';

/** Package managers that do not follow `XDG_CACHE_HOME`, or not on every system. */
const cacheFolders = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  PNPM_HOME: 'pnpm',
  pnpm_config_store_dir: 'pnpm/store',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  UV_TOOL_DIR: 'uv-tools',
  UV_PYTHON_INSTALL_DIR: 'uv-python',
  POETRY_CACHE_DIR: 'pypoetry',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOLANGCI_LINT_CACHE: 'golangci-lint',
  CARGO_HOME: 'cargo',
  MAVEN_USER_HOME: 'maven',
  GRADLE_USER_HOME: 'gradle',
  CCACHE_DIR: 'ccache',
  CHROME_CONFIG_HOME: 'chrome',
};

const behaviour = {
  // Each of these would raise a card for a host that the work does not need.
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  CHECKPOINT_DISABLE: '1',
  DO_NOT_TRACK: '1',
  // The cache and the project are separate mounts, between which there are no hard links.
  UV_LINK_MODE: 'copy',
  // An environment in the private cache would be of no use outside the sandbox.
  POETRY_VIRTUALENVS_IN_PROJECT: 'true',
};

/** Commands that look for new versions, which the user's module cache would answer with old ones. */
const asksGoForVersions = /\bgo +(?:get|install|list|mod +tidy|run +\S+@)/;

const append = (options: string | undefined, more: string) => (options ? `${options} ${more}` : more);

/** What a sandbox's package managers need to know of the project and of the user's settings. */
export interface PackageManagers {
  /** Those that the project or the command uses, and whose downloads have to be linked first. */
  toLink: (keyof typeof linkDownloads)[];
  /** Points them at caches in `cache`, so that nothing that a command stores is later run outside the sandbox. */
  variables(cache: string): Record<string, string>;
}

export async function findPackageManagers(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  env: Record<string, string>,
  line: string,
): Promise<PackageManagers> {
  const { home, platform } = host.machine;
  const settings =
    platform === 'darwin' ? `${home}/Library/Application Support` : env.XDG_CONFIG_HOME || `${home}/.config`;
  const gradleCaches = `${env.GRADLE_USER_HOME || `${home}/.gradle`}/caches`;
  const manifests = ['pnpm-lock.yaml', 'Cargo.toml', 'pom.xml', 'gradlew'].map((name) => `${root}/${name}`);
  const [goSettings, gradleModules, pnpm, cargo, maven, gradle] = await host.read([
    { path: env.GOENV || `${settings}/go/env`, length: 65_536 },
    ...[`${gradleCaches}/modules-2`, ...manifests].map((path) => ({ path, length: 0 })),
  ]);
  const goProxy =
    env.GOPROXY || /^GOPROXY=(.+)/m.exec(String(goSettings?.bytes))?.[1] || 'https://proxy.golang.org,direct';
  const goModules = env.GOMODCACHE || `${env.GOPATH?.split(':')[0] || `${home}/go`}/pkg/mod`;
  const used = {
    cargo: cargo?.stat || /\bcargo\b/.test(line),
    maven: maven?.stat || /\bmvnw?\b/.test(line),
    gradle: gradle?.stat || /\bgradlew?\b/.test(line),
  };
  return {
    toLink: (['cargo', 'maven', 'gradle'] as const).filter((name) => used[name]),
    variables: (cache) => ({
      // What npm starts gets a setting that is off as an empty variable, which npm itself then ignores.
      ...Object.fromEntries(Object.entries(behaviour).filter(([name]) => !env[name])),
      ...Object.fromEntries(Object.entries(cacheFolders).map(([name, path]) => [name, `${cache}/${path}`])),
      // Before version 11 pnpm reads only this name, about which npm would warn.
      ...((pnpm?.stat || /\bpnpm\b/.test(line)) && { npm_config_store_dir: `${cache}/pnpm/store` }),
      ...(!asksGoForVersions.test(line) && { GOPROXY: `${pathToFileURL(goModules)}/cache/download,${goProxy}` }),
      ...(gradleModules?.stat && { GRADLE_RO_DEP_CACHE: gradleCaches }),
      MAVEN_OPTS: append(env.MAVEN_OPTS, `-Dmaven.repo.local=${cache}/maven/repository`),
    }),
  };
}

/** Sends every program to Tenon's proxy. The user's own proxy, whose address may hold a password, is used from there. */
export function proxyVariables(port: number, env: Record<string, string>): Record<string, string> {
  const address = `http://127.0.0.1:${port}`;
  const direct = 'localhost,127.0.0.1,::1,0.0.0.0';
  const standard = { http_proxy: address, https_proxy: address, all_proxy: address, no_proxy: direct };
  const inherited = Object.keys(env).filter((name) => /^(?:ftp|npm_config(?:_https?)?)_proxy$/i.test(name));
  const java = ['http', 'https']
    .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`)
    .join(' ');
  const maven = '-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true';
  return {
    ...standard,
    ...Object.fromEntries(Object.entries(standard).map(([name, value]) => [name.toUpperCase(), value])),
    ...Object.fromEntries([...inherited, 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'].map((name) => [name, address])),
    MAVEN_OPTS: append(env.MAVEN_OPTS, `${java} ${maven}`),
    GRADLE_OPTS: append(env.GRADLE_OPTS, java),
  };
}

/**
 * The scripts below run inside the sandbox, in the cache folder, because that folder's content cannot be trusted.
 * They make what the user has already downloaded serve there too, through links to files that stay read-only.
 */
export const cacheScript = (body: string) => `
cd "$1" || exit
link() { [ -e "$1" ] && [ ! -e "$2" ] && mkdir -p "\${2%/*}" && ln -s "$1" "$2"; }
link_files() { [ -d "$1" ] && mkdir -p "$2" && cp -Rsn "$1/." "$2"; }
${body}
exit 0`;

export const prepareCache = `
for name in ms-playwright Cypress node/corepack; do link "\${XDG_CACHE_HOME:-$HOME/.cache}/$name" "./$name"; done
for python in "\${UV_PYTHON_INSTALL_DIR:-$HOME/.local/share/uv/python}"/*; do link "$python" "uv-python/\${python##*/}"; done`;

export const linkDownloads = {
  // The index is copied, because Cargo updates its files in place.
  cargo: `
from=\${CARGO_HOME:-$HOME/.cargo}
link "$from/config.toml" cargo/config.toml
link_files "$from/registry/cache" cargo/registry/cache
link_files "$from/git/db" cargo/git/db && rm -f cargo/git/db/*/FETCH_HEAD
for index in "$from"/registry/index/*; do
  [ -f "$index/config.json" ] && [ ! -e "$index/.git" ] && mkdir -p cargo/registry/index && cp -Rn "$index" cargo/registry/index
done
find -L cargo/registry/cache -type l -exec rm -f {} +`,
  // Only artifacts that never change are linked. A snapshot is copied, as `mvn install` writes over it.
  maven: `
from=$HOME/.m2/repository
[ ! -e maven/repository ] && link_files "$from" maven/repository || exit 0
find maven/repository -type l ! -name '*.jar' ! -name '*.pom' -exec rm -f {} +
find maven/repository -type d -name '*-SNAPSHOT' -prune | while read -r to; do rm -rf "$to"; cp -R "$from/\${to#maven/repository/}" "$to"; done`,
  gradle: `
from=\${GRADLE_USER_HOME:-$HOME/.gradle}
for name in gradle.properties init.gradle init.gradle.kts init.d; do link "$from/$name" "gradle/$name"; done
for part in "$from"/wrapper/dists/*/*/*; do case $part in *.lck) ;; *) link "$part" "gradle/\${part#"$from"/}" ;; esac; done`,
};
