import { posix } from 'node:path';
import { literal } from '../../../shared/escape.ts';
import type { FileEntry, Write } from '../../host/files.ts';
import type { Host } from '../../host/host.ts';
import { isWithin } from '../../host/paths.ts';
import { sha256 } from '../../store/hash.ts';

/** What installers write a folder's absolute path into: editable installs, and the scripts that start programs. */
const installedFile =
  /(^|\/)(pyvenv\.cfg|\.modules\.yaml)$|site-packages\/([^/]*\.(pth|egg-link)|_[^/]*\.py|[^/]*\/direct_url\.json)$|(^|\/)node_modules\/\.bin\/[^/]+$/;
const largestScript = 2 ** 18;

function relocatedLink(path: string, target: string, from: string, to: string): string {
  const absolute = posix.resolve(from, posix.dirname(path), target);
  if (!isWithin(absolute, from)) return absolute;
  const leavesOnTheWay = posix.join(posix.dirname(path), target).startsWith('../');
  return posix.isAbsolute(target) || leavesOnTheWay ? to + absolute.slice(from.length) : target;
}

function relocatedText(text: string, from: string, to: string): string {
  const whole = (path: string) => new RegExp(`(?<![\\w.-])${literal(path)}(?![\\w.-])`, 'g');
  const moved = text.replace(whole(from), () => to);
  const withUrls = encodeURI(from) === from ? moved : moved.replace(whole(encodeURI(from)), () => encodeURI(to));
  // The first line of a script cannot name a path that has a space, or a long one. This is the form that pip uses then.
  const python = new RegExp(`^#!(${literal(to)}/.*/python[\\d.]*)\n`);
  const fits = !to.includes(' ') && to.length < 100;
  return fits ? withUrls : withUrls.replace(python, (_, path) => `#!/bin/sh\n'''exec' "${path}" "$0" "$@"\n' '''\n`);
}

/**
 * Points what was just copied at the copy, where it named the original. A relative link that leaves the folder is made
 * absolute, so that it leads where it did. `environments` are the folders of Python environments.
 */
export async function relocate(host: Host, from: string, to: string, copied: FileEntry[], environments: string[]) {
  const programFolders = new Set(environments.map((folder) => posix.join(folder, 'bin')));
  const suspects = copied.filter(
    ({ path, kind, size }) =>
      kind === 'symlink' ||
      (size < largestScript && (installedFile.test(path) || programFolders.has(posix.dirname(path)))),
  );
  if (suspects.length === 0) return;
  const reads = await host.read(suspects.map(({ path }) => ({ path: `${to}/${path}`, keepLink: true })));
  const writes = suspects.flatMap(({ path, kind, mode }, index): Write[] => {
    const bytes = reads[index]?.bytes;
    if (!bytes || bytes.includes(0)) return [];
    const text = bytes.toString();
    const moved = kind === 'symlink' ? relocatedLink(path, text, from, to) : relocatedText(text, from, to);
    return moved === text ? [] : [{ path: `${to}/${path}`, bytes: Buffer.from(moved), expected: sha256(bytes), mode }];
  });
  if (writes.length > 0) await host.write(writes);
}
