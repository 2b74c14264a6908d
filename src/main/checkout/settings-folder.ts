import { dirname, join, sep } from 'node:path';
import { brokenLinkText, restrictingFiles, type SettingsFolder, watchFolders } from '../config/folder.ts';
import { unreadText } from '../config/jsonc.ts';
import type { FileRead } from '../host/files.ts';
import type { Host, HostLink } from '../host/host.ts';
import { pathsOf } from '../host/paths.ts';
import { hashOrNull } from '../store/hash.ts';
import { decode, isBinary } from './files/encoding.ts';
import { isSecretFile } from './files/secret-files.ts';
import { findRepository } from './git/repository.ts';

const folders = ['.tenon', '.agents', '.claude'];
const looseFiles = ['.mcp.json', 'lsp.yaml', 'lsp.json'];
export const claudeSettings = ['.claude/settings.json', '.claude/settings.local.json'];
/** The files and folders at the top of a project that hold its settings. */
export const settingsEntries = [...folders, ...looseFiles];

const longestFile = 2 ** 20;

const pollMs = 10_000;

/** A skill's pictures are read for the fingerprint alone, which is no reason to guess at an encoding. */
const textOf = (bytes: Buffer) => (isBinary(bytes) ? bytes.toString() : decode(bytes));

/** Another machine's folder cannot be watched. Polling never causes a new sign-in. */
function poll(link: HostLink, look: () => void): () => void {
  const timer = setInterval(() => link.status().state === 'connected' && look(), pollMs).unref();
  return () => clearInterval(timer);
}

/** Claude Code keeps whole checkouts and its own records there. */
const notClaudeSettings = ['/worktrees', '/logs', '/plans', '/agent-memory', '/agent-memory-local', '__pycache__'];
/** A skill's other files are read when they are used. They start nothing, and can be large. */
const unreadClaudeFiles = /^\.claude\/(skills\/[^/]+\/(?!SKILL\.md$)|.*\.(log|lock|jsonl)$)/;

const isInside = (root: string, path: string) => ['/', sep].some((separator) => path.startsWith(root + separator));

/** A project's own settings files. One that is a link out of the project is left to `inheritedSettingsFolder`. */
export function projectSettingsFolder(host: Host, root: string): SettingsFolder {
  let subfolders: string[] = [];
  // In the home folder `.claude` is the user's own, with all their sessions in it.
  const own = folders.filter((folder) => folder !== '.claude' || root !== host.machine.home);

  async function entriesIn(folder: string) {
    const skip = ['node_modules', '.git', ...(folder === '.claude' ? notClaudeSettings : [])];
    const entries = await host.scan(`${root}/${folder}`, { depth: 6, limit: 2000, skip });
    return entries
      .map(({ kind, path }) => ({ kind, path: `${folder}/${path}` }))
      .filter(({ path }) => !unreadClaudeFiles.test(path));
  }

  async function readAll(entries: { kind: string; path: string }[]) {
    const paths = entries.flatMap(({ kind, path }) => (kind === 'folder' ? [] : path));
    const reads = paths[0]
      ? await host.read(paths.map((path) => ({ path: `${root}/${path}`, length: longestFile })))
      : [];
    return reads
      .map((read, index) => ({ ...read, path: paths[index] ?? '' }))
      .filter(({ realPath }) => isInside(root, realPath));
  }

  return {
    async read() {
      const [loose, ...listed] = await Promise.all([
        readAll(looseFiles.map((path) => ({ kind: 'file', path }))),
        ...own.map(entriesIn),
      ]);
      const entries = listed.flat();
      const found = [...loose, ...(await readAll(entries))];
      // Projects that serve several assistants link `.claude/skills`, or each skill, to another folder.
      const links = found.filter(
        ({ path, stat }) => stat?.kind === 'folder' && /^\.claude\/(skills|commands|agents)(\/[^/]+)?$/.test(path),
      );
      const linked = (await Promise.all(links.slice(0, 100).map(({ path }) => entriesIn(path)))).flat();
      subfolders = [...entries, ...linked].flatMap(({ kind, path }) => (kind === 'folder' ? path : []));
      const isLeak = (path: string, realPath: string) => /^\.claude\/.*\.md$/i.test(path) && isSecretFile(realPath);
      return new Map(
        [...found, ...(await readAll(linked))].flatMap(({ path, realPath, bytes }) =>
          bytes && !isLeak(path, realPath) ? [[path, textOf(bytes)]] : [],
        ),
      );
    },

    async write(path, text) {
      const [current] = await host.read([{ path: `${root}/${path}` }]);
      if (!current || !isInside(root, current.realPath))
        throw new Error(`${path} is a link that leads out of the project.`);
      const expected = hashOrNull(current.bytes ?? null);
      await host.write([{ path: current.realPath, bytes: Buffer.from(text), expected }]);
    },

    watch(paths, changed) {
      if (host.link) return poll(host.link, changed);
      const watched = ['.', ...own, ...subfolders, ...paths.map(dirname)].map((folder) => join(root, folder));
      const matters = (name: string, folder: string) => folder !== root || settingsEntries.includes(name);
      return watchFolders(watched, matters, changed);
    },
  };
}

/** The folders above a project, as `../`, `../../` and so on: up to the top of its repository, if it is in one. */
async function foldersAbove(host: Host, root: string): Promise<string[]> {
  const paths = pathsOf(host.machine.platform);
  const top = (await findRepository(host, root))?.top;
  const found: string[] = [];
  for (let folder = root, up = '../'; folder !== top && folder !== paths.dirname(folder); up += '../') {
    folder = paths.dirname(folder);
    // The settings there are the user's own.
    if (folder === host.machine.home || paths.join(folder, '.tenon') === host.machine.tenonHome) break;
    found.unshift(up);
  }
  return found;
}

/** These start programs, so they count only as part of what the user has trusted. */
const trustedOnly = [...looseFiles, ...claudeSettings];

const tenonNames = (start: string) => [`${start}.tenon`, ...restrictingFiles.map((name) => `${start}.tenon/${name}`)];

export const isClaudesAbove = (name: string) => name.startsWith('../') && name.includes('/.claude/');

/**
 * What a project's trust does not cover: the settings and rules of the folders above it, and those of its own that are
 * links out of it. They can only restrict it. A link's name starts with `./`. One that cannot be read is listed as such.
 */
export function inheritedSettingsFolder(host: Host, root: string): SettingsFolder {
  const paths = pathsOf(host.machine.platform);
  const isHome = root === host.machine.home || paths.join(root, '.tenon') === host.machine.tenonHome;
  let above: string[] | undefined;

  function textAt(name: string, { realPath, stat, bytes, error }: FileRead, link?: FileRead): string | undefined {
    const [own, leavesProject] = [name.startsWith('./'), !isInside(root, realPath)];
    if (isClaudesAbove(name)) return bytes && textOf(bytes);
    if (!name.includes('/.tenon'))
      return bytes && leavesProject
        ? unreadText('is a link that leads out of the project, so it is not used')
        : undefined;
    if (!stat && link?.stat) return brokenLinkText;
    if (name.endsWith('/.tenon') || (!stat && !error)) return undefined;
    if (!bytes) return unreadText(`cannot be read (${error ?? 'it is not a file'})`);
    return own && !leavesProject ? undefined : textOf(bytes);
  }

  async function readAll(names: string[]): Promise<[string, string][]> {
    const reads = await host.read(
      names.flatMap((name) => [
        { path: paths.join(root, name), length: longestFile },
        { path: paths.join(root, name), length: 0, keepLink: true },
      ]),
    );
    return names.flatMap((name, at) => {
      const [target, link] = reads.slice(2 * at);
      const text = target && textAt(name, target, link);
      if (text === undefined) return [];
      const isLinked =
        name.startsWith('../') &&
        !isClaudesAbove(name) &&
        !isInside(paths.join(root, name, '../..'), target?.realPath ?? '');
      return [[(isLinked ? './' : '') + name.replace(/\/\.tenon$/, '$&/permissions.json'), text]];
    });
  }

  async function readAbove() {
    above ??= await foldersAbove(host, root);
    return readAll([...above.flatMap(tenonNames), ...above.flatMap((up) => claudeSettings.map((name) => up + name))]);
  }

  return {
    async read() {
      const own = isHome ? [] : [...tenonNames('./'), ...trustedOnly.map((name) => `./${name}`)];
      return new Map((await Promise.all([readAbove(), readAll(own)])).flat());
    },

    write: () => Promise.reject(new Error('Open that folder to change its settings.')),

    // Without a watcher, each turn and each approval still reads them.
    watch: (names, changed) =>
      watchFolders(
        host.remote ? [] : names.map((name) => join(root, dirname(name))),
        (name) => name.includes('.json'),
        changed,
      ),
  };
}
