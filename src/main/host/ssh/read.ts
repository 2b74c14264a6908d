import type { FileEntry, FileRead, ReadRequest, ScanOptions, Stat } from '../files.ts';
import type { OutputField } from './channel.ts';
import type { SshLink } from './link.ts';
import { anyFolder, quote, words } from './script.ts';

const batchSize = 250;
const deepest = 1000;
const longest = 2 ** 31 - 1;

const kinds: Record<string, Stat['kind']> = { 8: 'file', 4: 'folder', 10: 'symlink' };

/** Seconds with a fraction, or `2026-01-31 12:00:00.123456789 +0100`. */
function milliseconds(time: string): number {
  const [, day, clock, fraction = '', zone = 'Z'] = /^(\S+) ([\d:]+)(\.\d+)?(?: (\S+))?$/.exec(time) ?? [];
  return day ? Date.parse(`${day}T${clock}${zone}`) + Number(`0${fraction}`) * 1000 : Number(time) * 1000;
}

/** Reads `MODE|SIZE|MTIME|CTIME|PATH//`. No path holds two slashes in a row, whatever else it holds. */
export function parseEntries(listing: OutputField | undefined): Map<string, FileEntry> {
  const entries = new Map<string, FileEntry>();
  for (const record of String(listing?.bytes).split('//\n').slice(0, -1)) {
    const [type = '', size, modified = '', changed = '', ...name] = record.split('|');
    const [path, mode] = [name.join('|').replace(/^\.\//, ''), Number.parseInt(type, 16)];
    const times = { mtimeMs: milliseconds(modified), ctimeMs: milliseconds(changed) };
    entries.set(path, { path, kind: kinds[mode >> 12] ?? 'other', size: Number(size), ...times, mode });
  }
  return entries;
}

/** The batches are sent together, so any number of files costs one round trip. */
export async function read(link: SshLink, requests: ReadRequest[]): Promise<FileRead[]> {
  const batches: Promise<FileRead[]>[] = [];
  for (let at = 0; at < requests.length; at += batchSize) {
    batches.push(readBatch(link, requests.slice(at, at + batchSize)));
  }
  return (await Promise.all(batches)).flat();
}

function pathError(path: string): string | undefined {
  if (path.includes('\0')) return 'EINVAL';
  const tooLong = Buffer.byteLength(path) > 4095 || path.split('/').some((name) => Buffer.byteLength(name) > 255);
  return tooLong ? 'ENAMETOOLONG' : undefined;
}

/** Cuts up what one `head` printed for several files. Nothing, if they are no longer as long as their stats said. */
function splitHeads(printed: Buffer, files: FileRead[], most: number): Buffer[] | undefined {
  const pieces: Buffer[] = [];
  let at = '==> /dev/null <==\n'.length;
  for (const { realPath, stat } of files) {
    const heading = Buffer.from(`\n==> ${realPath} <==\n`);
    const start = at + heading.length;
    if (!stat || !heading.equals(printed.subarray(at, start))) return undefined;
    at = start + Math.min(stat.size, most);
    pieces.push(printed.subarray(start, at));
  }
  return at === printed.length ? pieces : undefined;
}

const lengthOf = ({ length = Infinity }: ReadRequest) => Math.max(0, Math.min(length, longest));

/** Files that are read from their start up to one length, as most are, share a process there. */
async function readBatch(link: SshLink, requests: ReadRequest[], mayShare = requests.length > 4): Promise<FileRead[]> {
  const most = Math.max(...requests.map(lengthOf));
  const shares = (request: ReadRequest) => mayShare && !request.offset && lengthOf(request) === most;
  const fields = await link.query(
    [
      ...requests.map(
        ({ path, keepLink }, at) => `resolve ${quote(pathError(path) ? '/' : path)} ${keepLink ? 1 : ''}; r${at}=$real`,
      ),
      `later=''; entries ${requests.map((_, at) => `"$r${at}"`).join(' ')}`,
      ...requests.map(
        (one, at) => `content "$r${at}" ${one.offset ?? 0} ${lengthOf(one)} ${shares(one) ? `r${at}` : ''}`,
      ),
      `[ -z "$later" ] || together ${most}`,
    ].join('\n'),
  );
  const stats = parseEntries(fields[requests.length]);
  const contents = fields.slice(requests.length + 1);
  const reads = requests.map(({ path }, at): FileRead => {
    const error = pathError(path) ?? fields[at]?.note;
    if (error) return { realPath: path, error };
    const realPath = String(fields[at]?.bytes);
    const [stat, { bytes, note } = {}] = [stats.get(realPath), contents[at]];
    if (!stat) return { realPath };
    if (note && note !== 'later') return { realPath, stat, error: note };
    return { realPath, stat, ...((stat.kind === 'file' || stat.kind === 'symlink') && { bytes }) };
  });
  const sharing = reads.filter((_, at) => contents[at]?.note === 'later');
  if (sharing.length === 0) return reads;
  const pieces = splitHeads(contents[requests.length]?.bytes ?? Buffer.alloc(0), sharing, most);
  if (!pieces) return readBatch(link, requests, false);
  for (const [at, file] of sharing.entries()) file.bytes = pieces[at];
  return reads;
}

/** How much a scan brings along of the files that have changed. */
const mostChanged = { files: '24', bytes: String(2 ** 19) };

/** The latest change time in a scan's result, as the other machine writes it. */
const latestChanges = new WeakMap<FileEntry[], string>();

export async function scan(link: SshLink, folder: string, options: ScanOptions = {}): Promise<FileEntry[]> {
  const { depth = deepest, limit = Infinity, skip = [], previous, withChanged } = options;
  const bounds = [String(Math.min(depth, deepest)), Number.isFinite(limit) ? String(limit) : ''];
  const since = (previous && latestChanges.get(previous)) ?? '';
  const call = withChanged ? `scan_changes ${words([since, mostChanged.files, mostChanged.bytes])}` : 'scan';
  const [listing, latest, ...changed] = await link.query(`${call} ${words([folder, ...bounds, ...anyFolder(skip)])}`);
  const entries = parseEntries(listing);
  for (let at = 0; at + 1 < changed.length; at += 2) {
    const [entry, content] = [entries.get(String(changed[at]?.bytes).slice('./'.length)), changed[at + 1]];
    if (entry && !content?.note && content?.bytes.length === entry.size) entry.bytes = content.bytes;
  }
  const levels: FileEntry[][] = [];
  for (const entry of entries.values()) {
    // A name that is not UTF-8 could not be asked for again.
    if (entry.path.includes('\uFFFD')) continue;
    const level = entry.path.split('/').length;
    levels[level] ??= [];
    levels[level].push(entry);
  }
  const result = levels.flatMap((level) => level.sort((a, b) => (a.path < b.path ? -1 : 1))).slice(0, limit);
  if (latest) latestChanges.set(result, latest.note);
  return result;
}
