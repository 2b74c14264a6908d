import { posix } from 'node:path';
import { formatSize } from '../../../shared/format.ts';
import type { FolderEntry, OpenedFile, SaveResult } from '../../../shared/protocol/files.ts';
import type { FileChange } from '../changes/change.ts';
import { mergeTexts } from '../changes/merge.ts';
import type { Checkout } from '../checkout.ts';
import { isBinary } from './encoding.ts';
import { filesOf } from './files.ts';
import { findReadable } from './readable.ts';
import { shownPathsOf } from './shown-paths.ts';
import { TextFile } from './text-file.ts';

const listedEntries = 20_000;
const largestShown = 8 * 2 ** 20;
/** An unsaved text is stored with every key. */
const largestEdited = 2 ** 20;

const pictureTypes: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.ico': 'image/x-icon',
};

export async function listEntries(checkout: Checkout, path: string) {
  const { host } = checkout;
  const files = filesOf(checkout);
  const { absolute, stat } = await files.read(`./${path}`, { length: 0 });
  shownPathsOf(checkout).add(absolute, stat);
  const found = (await host.scan(absolute, { depth: 1 })).filter((entry) => entry.path !== '.git');
  const links = found.filter(({ kind }) => kind === 'symlink');
  const targets = links[0]
    ? await host.read(links.map((link) => ({ path: `${absolute}/${link.path}`, length: 0 })))
    : [];
  const linkedFolders = new Set(links.filter((_, at) => targets[at]?.stat?.kind === 'folder'));
  const { compare } = new Intl.Collator('en', { numeric: true });
  const entries = found
    .map((entry): FolderEntry => {
      return { name: entry.path, kind: entry.kind === 'folder' || linkedFolders.has(entry) ? 'folder' : 'file' };
    })
    .sort((a, b) => compare(b.kind, a.kind) || compare(a.name, b.name));
  return { entries: entries.slice(0, listedEntries), more: Math.max(0, entries.length - listedEntries) };
}

/** Outside the project, such as in a dependency, a file keeps the name that it was asked by. */
export async function readForUser(checkout: Checkout, wanted: string, length: number) {
  const { checkout: place, file, inProject } = await findReadable(checkout, wanted);
  return {
    ...(await filesOf(place).read(`./${file.path}`, { length })),
    ...(!inProject && { path: wanted }),
    inProject,
  };
}

export async function openForEditor(checkout: Checkout, wanted: string): Promise<OpenedFile> {
  const { path, absolute, inProject, stat, bytes } = await readForUser(checkout, wanted, largestShown);
  shownPathsOf(checkout).add(absolute, stat);
  if (!stat || stat.kind === 'folder') return { path, kind: stat ? 'folder' : 'missing' };
  const unshown = (reason: string) => ({ path, kind: 'unshown', reason }) as const;
  if (!bytes) return unshown('It is not a regular file.');
  if (stat.size > largestShown) return unshown(`It is too large to show here (${formatSize(stat.size)}).`);
  const type = pictureTypes[posix.extname(path).toLowerCase()];
  if (!isBinary(bytes)) {
    const readOnly =
      (!inProject && 'It is outside the project.') ||
      (stat.size > largestEdited && 'It is larger than 1 MiB.') ||
      (stat.mode & 0o222 ? undefined : 'It has no write permission.');
    return { path, kind: 'text', text: new TextFile(bytes).text, readOnly };
  }
  if (type) return { path, kind: 'picture', dataUrl: `data:${type};base64,${bytes.toString('base64')}` };
  return unshown(`It is a binary file of ${formatSize(stat.size)}.`);
}

interface Edit {
  path: string;
  base: string;
  text: string;
  overwrite: boolean;
}

/** What saving an edit would write. It writes nothing. */
export async function planSave(checkout: Checkout, edit: Edit): Promise<{ result: SaveResult; change?: FileChange }> {
  const { base, text, overwrite } = edit;
  const { path, bytes = null } = await filesOf(checkout).load(edit.path, { exact: true });
  const file = bytes && !isBinary(bytes) ? new TextFile(bytes) : undefined;
  const direct = overwrite || file?.text === base;
  const merged = direct ? { result: text, clean: true } : file && mergeTexts(base, text, file.text);
  if (!merged?.clean) return { result: { outcome: 'conflict' } };
  const after = file ? file.rewrite(merged.result) : Buffer.from(text);
  return {
    result: { outcome: merged.result === text ? 'saved' : 'merged', text: merged.result },
    change: bytes?.equals(after) ? undefined : { path, before: bytes, after },
  };
}
