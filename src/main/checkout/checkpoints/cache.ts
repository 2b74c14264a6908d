import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Checkout } from '../checkout.ts';
import type { Closed } from './scan.ts';
import { type PathVersion, versionAt } from './versions.ts';

/** What a snapshot knows. Its hashes are valid only in the blob store's `epoch`. */
export interface SnapshotState {
  epoch: string;
  versions: Map<string, PathVersion>;
  closed: Closed;
}

type Row = [path: string, size: number, mtimeMs: number, ctimeMs: number, mode: number, hash: string];

const fileOf = ({ dataFolder }: Pick<Checkout, 'dataFolder'>) => join(dataFolder, 'snapshot.json');

/** With this, the next start need not read every file again. It is only a cache: each stamp is checked before use. */
export async function saveState(checkout: Checkout, { epoch, versions, closed }: SnapshotState): Promise<void> {
  const rows: Row[] = [];
  for (const [path, { kind, size, mtimeMs, ctimeMs, mode, hash, recentSince }] of versions) {
    if (kind === 'file' && hash && !recentSince) rows.push([path, size, mtimeMs, ctimeMs, mode, hash]);
  }
  const path = fileOf(checkout);
  await mkdir(checkout.dataFolder, { recursive: true });
  await writeFile(`${path}.new`, JSON.stringify({ epoch, closed: [...closed], rows }));
  await rename(`${path}.new`, path);
}

export async function loadState(checkout: Checkout): Promise<SnapshotState> {
  try {
    const { epoch, closed, rows } = JSON.parse(await readFile(fileOf(checkout), 'utf8'));
    const versions = (rows as Row[]).map(
      ([path, size, mtimeMs, ctimeMs, mode, hash]) =>
        [path, versionAt({ path, kind: 'file', size, mtimeMs, ctimeMs, mode }, { hash })] as const,
    );
    return { epoch, versions: new Map(versions), closed: new Map(closed) };
  } catch {
    return { epoch: '', versions: new Map(), closed: new Map() };
  }
}
