import { posix } from 'node:path';
import { latestTurn } from '../../../shared/turns.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { decode, isBinary } from '../../checkout/files/encoding.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { findRepository } from '../../checkout/git/repository.ts';
import { isWithin, pathsOf } from '../../host/paths.ts';
import type { Run } from '../../pipeline/run.ts';
import { threadEvents } from './conversation.ts';

const longest = 32_000;

/**
 * The `AGENTS.md` of each folder, given relative to the project. One that is missing or binary counts as none, and so
 * does a link to a secret file or out of `top`.
 */
async function instructionsIn({ host, root }: Checkout, folders: string[], top = root) {
  if (folders.length === 0) return [];
  const { join } = pathsOf(host.machine.platform);
  const slashed = (path: string) => path.replaceAll('\\', '/');
  const files = await host.read(
    folders.map((folder) => ({ path: join(root, folder, 'AGENTS.md'), length: 4 * longest + 4 })),
  );
  return files.map(({ realPath, bytes }) => {
    if (!bytes || isBinary(bytes) || !isWithin(slashed(realPath), slashed(top)) || isSecretFile(slashed(realPath)))
      return '';
    const text = decode(bytes).trim();
    return text.length > longest ? `${text.slice(0, longest).toWellFormed()}\n[The file is cut here.]` : text;
  });
}

/** Every `AGENTS.md` from the top of the repository down to the project, each as a section of the system prompt. */
export async function projectInstructions(checkout: Checkout): Promise<string[]> {
  const { host, root } = checkout;
  const top = (await findRepository(host, root))?.top ?? root;
  const depth = root.slice(top.length).split(/[\\/]/).filter(Boolean).length;
  const folders = Array.from({ length: depth + 1 }, (_, index) => posix.join('.', '../'.repeat(depth - index)));
  const texts = await instructionsIn(checkout, folders, top);
  return folders.flatMap((folder, index) => {
    const name = folder === '.' ? "The project's AGENTS.md" : `${folder}AGENTS.md, from a folder above the project`;
    return texts[index] ? `${name}:\n\n${texts[index]}` : [];
  });
}

function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** Gives the model each nested `AGENTS.md` when its work first enters that folder. */
export function nestedInstructions(run: Run): () => Promise<void> {
  const entered = new Set<string>();
  let summarised = 0;

  return async () => {
    const events = threadEvents(run.events, run.speaker.thread);
    const through = events.findLast((event) => event.type === 'compacted')?.through ?? 0;
    // A summary has replaced the notes, so the folders that this turn works in need theirs again.
    if (through > summarised) entered.clear();
    summarised = through;

    const paths = latestTurn(run.events).flatMap((event) =>
      'seen' in event && event.thread === run.speaker.thread ? Object.keys(event.seen ?? {}) : [],
    );
    const folders = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => !entered.has(folder));
    for (const folder of folders) entered.add(folder);
    const texts = await instructionsIn(run.checkout, folders);
    folders.forEach((folder, index) => {
      const title = `Applied ${folder}/AGENTS.md`;
      const given = events.some((event) => event.type === 'note' && event.title === title && event.seq > summarised);
      if (!texts[index] || given) return;
      const text = `${folder}/AGENTS.md applies to the files in ${folder}:\n\n${texts[index]}`;
      run.record({ type: 'note', title, text });
    });
  };
}
