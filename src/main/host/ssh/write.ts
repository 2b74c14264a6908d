import { posix } from 'node:path';
import { hashOrNull, sha256 } from '../../store/hash.ts';
import { type FolderChanges, isLinkMode, type Write, WriteError } from '../files.ts';
import { LinkLost } from './failures.ts';
import type { SshLink } from './link.ts';
import { read } from './read.ts';
import { printing, quote, words } from './script.ts';

/** The remote programs report errors as text, which `LC_ALL=C` keeps in English. */
const codes = Object.entries({
  ENOSPC: /No space left/i,
  EDQUOT: /quota exceeded/i,
  EROFS: /Read-only file system/i,
  EACCES: /Permission denied/i,
  EPERM: /not permitted/i,
  ENOTDIR: /Not a directory/i,
  EISDIR: /Is a directory/i,
  ENAMETOOLONG: /name too long/i,
  ELOOP: /levels of symbolic links|Symbolic link loop/i,
  ENOENT: /No such file|Directory nonexistent/i,
});

function codeIn(stderr: string): string {
  // What comes before the last colon may be a file's name.
  const cause = stderr.trim().split(/: |\n/).at(-1) || 'EIO';
  return codes.find(([, wording]) => wording.test(cause))?.[0] ?? cause;
}

/** The calls of `resources/ssh/write.sh` for one file. */
function stepsOf({ path, bytes, expected, mode }: Write, number: number) {
  const folder = posix.dirname(path);
  const name = sha256(Buffer.from(posix.basename(path))).slice(0, 16);
  const beside = [`.tenon-${name}.tmp`, `.${name}.${Date.now()}.tenon-backup`].map((one) => posix.join(folder, one));
  const choose = `file ${number} ${words([path, ...beside])}`;
  const common = { choose, verify: `verify ${quote(expected ?? '')}` };
  if (!bytes) return { ...common, stage: 'lock 077', swap: 'swap_nothing' };
  const makeFolder = `make_folder ${quote(folder)}`;
  if (isLinkMode(mode)) {
    return { ...common, stage: `${makeFolder} && lock 077`, swap: `swap_link ${quote(Buffer.from(bytes).toString())}` };
  }
  const permissions = mode === undefined ? '' : (mode & 0o7777).toString(8);
  const stage = `${makeFolder} && prepare ${permissions} && { ${printing(bytes)}; } 2>/dev/null | fill`;
  return { ...common, stage, swap: `swap_file ${permissions}` };
}

function writeScript(writes: Write[], root?: string): string {
  const files = writes.map(stepsOf);
  type Steps = (typeof files)[number];
  const each = (step: (file: Steps) => string) => files.map((file) => `${file.choose} && ${step(file)}`);
  const attempt = [
    ...(root
      ? [`number=root && { [ -e ${quote(root)} ] || refuse ENOENT; }`, ...each(() => 'no_link_above "$path"')]
      : []),
    ...each(({ stage }) => stage),
    ...each(({ verify }) => verify),
    // The last swap has no later one that could fail.
    ...each(() => 'keep').slice(0, -1),
    ...each(({ swap }) => swap),
  ];
  // Once it has begun, it finishes or puts everything back, even if nobody is listening any more.
  return `( trap '' HUP PIPE TERM
    steps() {\n${attempt.map((line) => `${line} || return`).join('\n')}\n}
    if steps 2>&1; then\n${each(() => 'tidy').join('\n')}
    else mark "failed $number"\n${each(() => 'put_back').join('\n')}
    fi )`;
}

const writerOf = async (link: SshLink) => (await link.connection()).writer;

export async function write(link: SshLink, unordered: Write[], root?: string): Promise<string[]> {
  if (unordered.length === 0) return [];
  // One order for all writers, so that two of them never wait for each other.
  const writes = unordered.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const files = await writerOf(link);
  const fields = await files.run(writeScript(writes, root)).catch((error) => afterDrop(link, writes, error));
  const made = fields.flatMap(({ bytes, note }) => (note === 'made' ? bytes.toString() : []));
  const failure = fields.find(({ note }) => note.startsWith('failed'));
  if (!failure) return made;
  if (made.length > 0) await arrangeFolders(link, { remove: made.reverse(), make: [] });
  throw new WriteError(
    writes[Number(failure.note.split(' ')[1])]?.path ?? root ?? '',
    codeIn(failure.bytes.toString()),
  );
}

/** A write is never sent twice. If only its reply was lost, it has worked, and must be recorded so that it can be undone. */
async function afterDrop(link: SshLink, writes: Write[], error: unknown): Promise<[]> {
  if (!(error instanceof LinkLost)) throw error;
  const now = await read(
    link,
    writes.map(({ path }) => ({ path, keepLink: true })),
  ).catch(() => undefined);
  if (now && writes.every(({ bytes }, at) => hashOrNull(bytes) === hashOrNull(now[at]?.bytes ?? null))) return [];
  throw new Error(`${error.message} The change was made in full or not at all: read the files to see which.`);
}

export async function arrangeFolders(link: SshLink, { remove, make, modes = [] }: FolderChanges) {
  const steps = [
    ...remove.map((one) => `rmdir ${quote(one)}`),
    ...make.map((one) => `mkdir -p ${quote(one)}`),
    ...modes.map(({ path, mode }) => `chmod ${(mode & 0o7777).toString(8)} ${quote(path)}`),
  ];
  await (await writerOf(link)).run(steps.join('\n'));
}

export async function move(link: SshLink, moves: { from: string; to: string }[]) {
  const files = await writerOf(link);
  for (const { from, to } of moves) {
    const isFree = `{ [ ! -e ${quote(to)} ] && [ ! -L ${quote(to)} ] || refuse EEXIST; }`;
    const steps = `${isFree} && mkdir -p ${quote(posix.dirname(to))} && mv ${words([from, to])}`;
    const [failure] = await files.run(`{ ${steps}; } 2>&1 || mark failed`);
    if (failure?.note === 'failed') throw new WriteError(to, codeIn(failure.bytes.toString()));
  }
}
