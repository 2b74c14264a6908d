import { capture } from '../../host/processes.ts';
import type { Checkout } from '../checkout.ts';
import { quoteWords } from '../shell/words.ts';
import type { Touched } from './overlay.ts';

/** A file's modification time, by which build tools decide what to do. */
export interface FileTime {
  path: string;
  mtimeMs: number;
}

const isFile = ({ after }: Touched) => (after?.mode ?? 0) >> 12 === 8;

/**
 * The times that writing the files would not bring about: of one that is as it was otherwise, as after `touch`, and one
 * that was given another time than the present, as by `cp -p` or `mv`. `touched` is by path from the project.
 */
export async function readTimes(
  { host }: Checkout,
  touched: Map<string, Touched>,
  { written, startedAt }: { written: Set<string>; startedAt: number },
): Promise<FileTime[]> {
  const files = [...touched].filter(([, one]) => isFile(one));
  const reads = await host.read(
    files.flatMap(([, { path, upper }]) => [path, upper].map((path) => ({ path, length: 0 }))),
  );
  return files.flatMap(([path], at) => {
    const [before, after] = [reads[2 * at]?.stat, reads[2 * at + 1]?.stat];
    if (!after) return [];
    const { mtimeMs, ctimeMs } = after;
    const counts = written.has(path) ? mtimeMs < startedAt || mtimeMs > ctimeMs : mtimeMs !== before?.mtimeMs;
    return counts ? { path, mtimeMs } : [];
  });
}

/** Leaves out the files that have been saved or replaced since the rehearsal started. */
export async function ofUnchangedFiles({ host, root }: Checkout, times: FileTime[], startedAt: number) {
  if (times.length === 0) return [];
  const reads = await host.read(times.map(({ path }) => ({ path: `${root}/${path}`, length: 0 })));
  return times.filter(({ path }, at) => {
    const { stat, realPath } = reads[at] ?? {};
    return stat && stat.ctimeMs < startedAt && realPath === `${root}/${path}`;
  });
}

const pathsInALine = 200;

export async function setTimes({ host, root }: Checkout, times: FileTime[]): Promise<void> {
  if (times.length === 0) return;
  const groups = new Map<number, string[][]>();
  for (const { path, mtimeMs } of times) {
    const lines = groups.get(mtimeMs) ?? [[]];
    groups.set(mtimeMs, lines);
    if (lines.at(-1)?.push(`./${path}`) === pathsInALine) lines.push([]);
  }
  const script = [...groups].flatMap(([mtimeMs, lines]) =>
    lines.flatMap((paths) => (paths[0] ? `touch -c -h -d @${(mtimeMs / 1000).toFixed(6)} ${quoteWords(paths)}\n` : [])),
  );
  const process = await host.spawn({ program: '/bin/sh', args: [], cwd: root, stdin: true });
  process.stdin?.on('error', () => {}).end(script.join(''));
  await capture(process, AbortSignal.timeout(60_000));
}
