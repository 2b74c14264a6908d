import { isWithin } from '../../../host/paths.ts';
import type { Layout, PathRule } from './layout.ts';

/** The arguments of `bwrap`, up to the program that it runs. */
export function bubblewrapArguments({ rules, temporary, network, cwd }: Layout): string[] {
  const mounts = withAnchors(rules.filter((rule) => !isGoneWithTmp(rule, rules)));
  return [
    ...['--die-with-parent', '--new-session', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    ...(network ? [] : ['--unshare-net']),
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', temporary, '/tmp'],
    ...mounts.flatMap(mount),
    // Only now, because the mount points inside a hidden folder had to be made first.
    ...mounts.flatMap(({ access, folder, path }) => (access === 'hidden' && folder ? ['--remount-ro', path] : [])),
    ...['--chdir', cwd, '--'],
  ];
}

function mount({ path, access, folder }: PathRule): string[] {
  if (access === 'hidden') return folder ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
  return [access === 'write' ? '--bind' : '--ro-bind', path, path];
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
