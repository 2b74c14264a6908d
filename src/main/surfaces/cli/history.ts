import { realpathSync } from 'node:fs';
import { posix, relative, sep } from 'node:path';
import type { Restoration } from '../../../shared/changes.ts';
import { UsageError } from '../../../shared/errors.ts';
import { revealed } from '../../../shared/escape.ts';
import { count } from '../../../shared/format.ts';
import type { EntrySummary } from '../../../shared/history.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { restoreWith, type Sweeping } from '../../../shared/undo.ts';
import { fileAction } from '../../../shared/wording.ts';
import { formatDiff } from '../../checkout/changes/diff.ts';
import { isWithin } from '../../host/paths.ts';
import { type Options, workspaceOf } from '../options.ts';
import { connectToProject, outputOf, resumedSession, toTheEnd, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';
import { reportRestoration } from './undo.ts';

export type HistoryOptions = Options & Sweeping & { limit?: string; before?: boolean };

interface Context {
  client: Client;
  where: { workspace: string; session?: string };
  options: HistoryOptions;
}

/** As in git, a path is typed from the current folder. With a flag that names the project, it starts at its top. */
function fromProject(path: string, { where, options }: Context): string {
  const isNamed = workspaceOf(options) !== undefined || options.session !== undefined;
  if (isNamed || posix.isAbsolute(path)) return posix.normalize(path);
  return posix.join(...relative(where.workspace, realpathSync.native('.')).split(sep), path);
}

const inLine = (text: string) => revealed(text).replaceAll('\n', '↵');

function linesOf({ id, at, kind, title, author, paths, fileCount, uncovered, interrupted }: EntrySummary): string[] {
  const files = [...paths, ...(fileCount > paths.length ? [count(fileCount - paths.length, 'other')] : [])].join(', ');
  return [
    `${id}  ${new Date(at).toLocaleString('sv')}  ${kind.padEnd(7)}  ${title}`,
    `    ${[author, files, interrupted && 'interrupted'].filter(Boolean).join(' · ')}`,
    ...(uncovered.length > 0 ? [`    Cannot be taken back: ${uncovered.join(', ')}`] : []),
  ].map(inLine);
}

function named(entry: string | undefined): string {
  if (!entry) throw new UsageError('Give the id of an entry. "tenon history" lists them.');
  return entry;
}

function report(result: Restoration, options: Options): number {
  const code = reportRestoration(result, options, false);
  if (result.entry) say(`"tenon history undo ${result.entry}" takes this back.`);
  return code;
}

const verbs: Record<string, (context: Context, ...rest: (string | undefined)[]) => Promise<number>> = {
  async list({ client, where, options }) {
    const limit = Number(options.limit ?? 100);
    if (!Number.isSafeInteger(limit) || limit < 1) throw new UsageError('--limit takes a whole number from 1.');
    const { entries, more } = await client.request('history/list', { ...where, limit });
    const output = outputOf(options);
    if (output === 'json') print(JSON.stringify(entries));
    else if (entries.length === 0) say('Nothing has been changed in this project yet.');
    else
      print(entries.flatMap((entry) => (output === 'stream-json' ? JSON.stringify(entry) : linesOf(entry))).join('\n'));
    if (more) say('There are older entries. A higher --limit lists them.');
    return exitCodes.done;
  },

  async show(context, entry, only) {
    const { client, where, options } = context;
    const detail = await client.request('history/show', { ...where, entry: named(entry) });
    const wanted = only && fromProject(only, context).replace(/(?<=.)\/$/, '');
    const changed = detail.files.map(({ path }) => path).filter((path) => !wanted || isWithin(path, wanted));
    // The engine says why it cannot show a path that the entry did not change.
    const paths = wanted && changed.length === 0 ? [wanted] : changed;
    const diffs = [];
    for (const path of paths) diffs.push(await client.request('history/diff', { ...where, entry: detail.id, path }));
    const texts = diffs.map((diff, at) => {
      if (!diff) return `\n${inLine(paths[at] ?? '')}: too large or too old to show`;
      const { verb, subject } = fileAction(diff);
      return `\n${verb} ${inLine(subject)}\n${diff.binary ? 'A binary file.' : revealed(formatDiff(diff))}`.trimEnd();
    });
    const text = [...linesOf(detail), ...detail.others.map((line) => `    ${inLine(line)}`), ...texts].join('\n');
    print(outputOf(options).endsWith('json') ? JSON.stringify({ ...detail, diffs }) : text);
    return exitCodes.done;
  },

  async undo({ client, where, options }, entry) {
    const result = await toTheEnd(() =>
      restoreWith(options, (choice) => client.request('history/undo', { ...where, entry: named(entry), ...choice })),
    );
    return report(result, options);
  },

  async restore(context, entry, only) {
    const { client, where, options } = context;
    const path = only && fromProject(only, context);
    const moment = { ...where, entry: named(entry), side: options.before ? 'before' : 'after', path } as const;
    const result = await toTheEnd(() =>
      restoreWith(options, (choice) => client.request('history/restore', { ...moment, ...choice })),
    );
    return report(result, options);
  },
};

export async function historyCommand([name = 'list', ...rest]: string[], given: HistoryOptions): Promise<number> {
  const verb = Object.entries(verbs).find(([key]) => key === name.trim().toLowerCase())?.[1];
  if (!verb)
    throw new UsageError(
      `"${name}" is not something to do with the history; choose from ${Object.keys(verbs).join(', ')}`,
    );
  const options = { ...given, output: outputOf(given) };
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options, 'history');
    return verb(
      { client, where: { workspace, session: await resumedSession(client, workspace, options) }, options },
      ...rest,
    );
  });
}
