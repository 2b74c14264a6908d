import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Direction, restoreWith } from '../../src/shared/undo.ts';
import { call } from './model-server.ts';
import { type Files, writeFiles } from './project.ts';
import { startTenon, type TenonOptions } from './tenon.ts';

/** Bytes, written as one character each. */
export const raw = (text: string) => Buffer.from(text, 'latin1');

/** All that is in a folder: each file's mode and bytes, each link's target and each folder. */
export function treeOf(root: string, below = ''): Record<string, string> {
  const entries = readdirSync(join(root, below)).flatMap((name) => {
    const path = below + name;
    const stats = lstatSync(join(root, path));
    if (stats.isDirectory()) return [[path, 'folder'], ...Object.entries(treeOf(root, `${path}/`))];
    if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(join(root, path))}`]];
    return [[path, `${(stats.mode & 0o777).toString(8)} ${readFileSync(join(root, path), 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}

/** Tenon on a project, with short ways to work on its files as the model and as the user. */
export async function startEditing(files: Files = {}, options: TenonOptions = {}) {
  const tenon = await startTenon({ files, ...options, settings: { disable: ['lsp', 'checks'], ...options.settings } });
  const { root, client, session, model } = tenon;
  const text = async (name: string, args: unknown) => (await tenon.tool(name, args)).text;
  const restore = (direction: Direction, choice = {}, turn?: number) =>
    restoreWith(choice, (chosen) => client.request(`changes/${direction}`, { session, turn, ...chosen }));
  return {
    ...tenon,
    text,
    bytes: (path: string) => readFileSync(join(root, path)),
    tree: () => treeOf(root),
    /** Saves files as the user would, without the model knowing. */
    save: (saved: Files) => writeFiles(root, saved),
    /** `edit_file` after a read. */
    async edit(path: string, old: string, next: string, more = {}) {
      await text('read_file', { path });
      return text('edit_file', { path, old_string: old, new_string: next, ...more });
    },
    /** One turn of the model. A string is a command. Resolves with the turn's id. */
    async work(...steps: (string | Parameters<typeof model.push>[0])[]) {
      model.push(
        ...steps.map((step) => (typeof step === 'string' ? call('run_command', { command: step }) : step)),
        'Done.',
      );
      await tenon.turn();
      return tenon.events.findLast(({ type }) => type === 'turn_started')?.seq as number;
    },
    restore,
    /** On a busy machine any command may count as long, so this restores uncertain files too. */
    undo: (turn?: number) => restore('undo', { uncertain: true }, turn),
    redo: (turn?: number) => restore('redo', {}, turn),
  };
}
