import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { shortHash } from '../../../store/hash.ts';
import type { Checkout } from '../../checkout.ts';

/** A project's own temporary folder and caches: real paths, which are the same inside the sandbox and outside. */
export interface PrivateFolders {
  temporary: string;
  cache: string;
}

/** Makes them where they are missing, so they can be deleted at any time. */
export async function privateFolders(checkout: Pick<Checkout, 'host' | 'root' | 'original'>): Promise<PrivateFolders> {
  const { host, root, original = root } = checkout;
  const name = shortHash(original, 12);
  const paths = ['tmp', 'cache'].map((leaf) => posix.join(host.machine.tenonHome, 'sandbox', name, leaf));
  const found = await host.read(paths.map((path) => ({ path, length: 0 })));
  const missing = paths.filter((_, index) => !found[index]?.stat);
  if (missing.length > 0) await host.arrangeFolders({ remove: [], make: missing });
  const [temporary = '', cache = ''] = found.map(({ realPath }) => realPath);
  return { temporary, cache };
}

/** Package managers that do not follow `XDG_CACHE_HOME`, or not on every system. */
const cacheFolders = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'pypoetry',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOLANGCI_LINT_CACHE: 'golangci-lint',
  GRADLE_USER_HOME: 'gradle',
  CCACHE_DIR: 'ccache',
};

interface CacheState {
  folder: string;
  home: string;
  network: boolean;
  /** Cargo has downloaded crates into the private cache. */
  hasCrates: boolean;
}

/** Points package managers at private caches, so that nothing a command stores is later run outside the sandbox. */
export function cacheVariables({ folder, home, network, hasCrates }: CacheState, env: Record<string, string>) {
  const goModules = env.GOMODCACHE ?? `${env.GOPATH?.split(':')[0] || `${home}/go`}/pkg/mod`;
  return {
    ...Object.fromEntries(Object.entries(cacheFolders).map(([name, path]) => [name, `${folder}/${path}`])),
    // Offline, what the user has already downloaded still serves: Go copies from it, and Cargo reads it in place.
    ...(!network && { GOPROXY: `${pathToFileURL(goModules)}/cache/download,https://proxy.golang.org` }),
    ...((network || hasCrates) && { CARGO_HOME: `${folder}/cargo` }),
  };
}

/**
 * Run inside the sandbox with the cache folder as `$1`, since that folder's content cannot be trusted.
 * It links the user's Cargo settings and large downloads, such as test browsers, and clears old temporary files.
 */
export const cacheSetup = `
cd "$1" || exit
link() { [ -e "$1" ] && [ ! -e "$2" ] && mkdir -p "$(dirname "$2")" && ln -s "$1" "$2"; }
link "\${CARGO_HOME:-$HOME/.cargo}/config.toml" cargo/config.toml
for name in ms-playwright Cypress node/corepack; do link "\${XDG_CACHE_HOME:-$HOME/.cache}/$name" "$name"; done
find ../tmp -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + 2>/dev/null
exit 0`;
