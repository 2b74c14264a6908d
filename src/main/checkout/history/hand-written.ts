import { posix } from 'node:path';
import type { FileEntry } from '../../host/files.ts';
import type { Checkout } from '../checkout.ts';
import { nameOf } from './paths.ts';
import { isBuildFile, isStaged, neverEntered } from './scan.ts';

/** The folders of build output in which people also keep files of their own. */
export const mayHoldHandWritten = (folder: string) => /^(dist|_?build|out|vendor)$/.test(nameOf(folder));

const generatedFile =
  /\.(map|min\.\w+|d\.[cm]?ts|[ad]|so|dylib|dll|exe|jar|wasm|whl|stamp)$|[.-](?=[\w-]*\d)[\w-]{8,}\.(js|css)$/;

const isGenerated = (path: string) => isBuildFile(path) || isStaged(path) || generatedFile.test(path);

const largestBytes = 2 ** 20;

/** A person saves one file at a time. A tool writes at least this many of one type within this time. */
const batch = { files: 20, ms: 60_000 };

/** How much is listed of each folder, and how much is kept of them all. */
export interface SearchLimits {
  entries: number;
  files: number;
  bytes: number;
}

/** Each file with the number of files of its type that were written at about the same time. */
function withBatchSizes(files: FileEntry[]): { file: FileEntry; batchSize: number }[] {
  const types = new Map<string, FileEntry[]>();
  for (const file of files.toSorted((a, b) => a.mtimeMs - b.mtimeMs)) {
    const type = posix.extname(file.path);
    if (!types.get(type)?.push(file)) types.set(type, [file]);
  }
  return [...types.values()].flatMap((ofType) => {
    let [first, end] = [0, 0];
    return ofType.map((file) => {
      while ((ofType[first]?.mtimeMs ?? Infinity) < file.mtimeMs - batch.ms) first++;
      while ((ofType[end]?.mtimeMs ?? Infinity) <= file.mtimeMs + batch.ms) end++;
      return { file, batchSize: end - first };
    });
  });
}

/** The files in these folders of build output that a person may have written, and that are not `known`. None is read. */
export async function findHandWritten(
  { host, root }: Pick<Checkout, 'host' | 'root'>,
  folders: FileEntry[],
  known: ReadonlySet<string>,
  limits: SearchLimits,
): Promise<FileEntry[]> {
  const options = { skip: [...neverEntered, 'CMakeFiles'], limit: limits.entries };
  const listings = await Promise.all(
    folders.map(async ({ path: folder }) => {
      const entries = await host.scan(`${root}/${folder}`, options);
      const files = entries.filter(({ kind, path }) => kind === 'file' && !isGenerated(path));
      return withBatchSizes(files.map((file) => ({ ...file, path: `${folder}/${file.path}` })));
    }),
  );
  const likeliest = listings
    .flat()
    .filter(({ file, batchSize }) => batchSize < batch.files && !known.has(file.path))
    .filter(({ file }) => file.size > 0 && file.size <= largestBytes)
    .sort((a, b) => a.batchSize - b.batchSize || a.file.size - b.file.size);
  let bytes = 0;
  return likeliest.slice(0, Math.max(0, limits.files)).flatMap(({ file }) => {
    bytes += file.size;
    return bytes <= limits.bytes ? file : [];
  });
}
