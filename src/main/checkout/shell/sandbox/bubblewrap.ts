import { isWithin } from '../../../host/paths.ts';
import type { Layout, PathRule } from './layout.ts';

const replaced = ['/dev', '/proc', '/tmp', '/etc'];
const neededInEtc = ['alternatives', 'ld.so.cache', 'localtime', 'timezone', 'gitconfig', 'magic'];

/** The arguments of `bwrap`, up to the program that it runs. `isInit` says that the program collects orphans itself. */
export function bubblewrapArguments(layout: Layout, isInit: boolean): string[] {
  const { rules, temporary, network, relay, gitSettings, restricted, cwd } = layout;
  const isTemporaryWritable = rules.some(({ path, access }) => path === temporary && access === 'write');
  const mounts = withAnchors(rules.filter((rule) => !isGoneWithTmp(rule, rules)));
  return [
    ...['--die-with-parent', '--new-session', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    ...(isInit ? ['--as-pid-1'] : []),
    ...(network ? [] : ['--unshare-net']),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', temporary, '/tmp'],
    ...(restricted
      ? ['--tmpfs', '/etc', ...neededInEtc.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`])]
      : []),
    ...(relay ? ['--ro-bind', relay, '/dev/tenon/relay'] : []),
    ...mounts.filter((rule) => !isReadOnlyAlready(rule, mounts)).flatMap(mount),
    ...(gitSettings ? ['--bind', gitSettings.copy, gitSettings.path] : []),
    ...hiddenLinks(mounts),
    // Only now, because the mount points inside a hidden folder had to be made first.
    ...mounts.flatMap(({ access, folder, path }) =>
      folder && ['hidden', 'locked'].includes(access) ? ['--remount-ro', path] : [],
    ),
    ...(restricted ? ['--remount-ro', '/etc'] : []),
    ...(isTemporaryWritable ? [] : ['--remount-ro', '/tmp']),
    ...['--chdir', cwd, '--'],
  ];
}

function mount({ path, access, folder }: PathRule): string[] {
  if (access === 'hidden' || access === 'scratch')
    return folder ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
  // A plain mount allows no devices.
  if (access === 'locked') return folder ? ['--perms', '0000', '--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  return [access === 'write' ? '--bind' : '--ro-bind', path, path];
}

/** The root is mounted read-only, and each further mount slows the start. */
function isReadOnlyAlready({ path }: PathRule, rules: PathRule[]): boolean {
  if (replaced.some((folder) => isWithin(path, folder) || isWithin(folder, path))) return false;
  return rules.every((other) => other.access === 'read' || !isWithin(path, other.path));
}

/** A symlink in a hidden folder is gone with it, as `~/.gitconfig` is where it leads to the user's dotfiles. */
function hiddenLinks(rules: PathRule[]): string[] {
  return rules.flatMap(({ path, link }) => {
    if (!link || rules.findLast((rule) => isWithin(link, rule.path))?.access !== 'hidden') return [];
    const isBehindAnother = rules.some((other) => other.link && other.link !== link && isWithin(link, other.link));
    return isBehindAnother ? [] : ['--symlink', path, link];
  });
}

function isGoneWithTmp(rule: PathRule, rules: PathRule[]): boolean {
  if (rule.access !== 'hidden' || !isWithin(rule.path, '/tmp')) return false;
  return !rules.some(({ access, path }) => access !== 'hidden' && isWithin(rule.path, path));
}

/**
 * Commands can write to the private `/tmp`, and so could swap a mount point's parent for a symlink.
 * What is mounted deep in it therefore hangs from an empty file system at the first level.
 */
function withAnchors(rules: PathRule[]): PathRule[] {
  const anchors = new Set(rules.flatMap(({ path }) => /^\/tmp\/[^/]+(?=\/)/.exec(path) ?? []));
  const missing = [...anchors].filter((anchor) => !rules.some(({ path }) => isWithin(anchor, path)));
  return [...missing.map((path): PathRule => ({ path, access: 'hidden', folder: true })), ...rules];
}
