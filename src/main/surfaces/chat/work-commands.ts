import type { FileDiff, NetChange } from '../../../shared/changes.ts';
import { count, moment } from '../../../shared/format.ts';
import type { EntrySummary } from '../../../shared/history.ts';
import type { JobSummary } from '../../../shared/protocol/shell.ts';
import type { RestoreChoice } from '../../../shared/undo.ts';
import { fileAction } from '../../../shared/wording.ts';
import { diffTexts } from '../../checkout/changes/diff.ts';
import type { TerminalChat } from './chat.ts';
import type { Command } from './commands.ts';
import { drawDiff, drawTitle } from './draw/proposal.ts';
import { drawOutput } from './draw/results.ts';
import { barred, inline, paint, shown, tail, wrap } from './draw/text.ts';
import { runRestore } from './restore.ts';

const mostDiffs = 50;
const checkoutOf = ({ workspace, session }: TerminalChat) => ({ workspace, session });
const titleOf = (stat: NetChange) => drawTitle({ verb: '', subject: fileAction(stat).subject, stat });

async function printDiffs(chat: TerminalChat, files: NetChange[]) {
  for (const file of files.slice(0, mostDiffs)) {
    const sides = await chat.client.request('changes/texts', { before: file.before, after: file.after });
    const diff: FileDiff | string = sides.reason ?? { ...file, ...diffTexts(sides.original, sides.modified) };
    const body = typeof diff === 'string' ? paint.dim(shown(diff)) : (inner: number) => drawDiff(diff, inner);
    chat.print(({ width }) => [...wrap(paint.bold(titleOf(file)), width), ...barred(body, width)]);
  }
  if (files.length > mostDiffs) chat.say(`And ${count(files.length - mostDiffs, 'more file')}.`);
}

async function sessionChanges(chat: TerminalChat) {
  const { client, session } = chat;
  const changes = session ? await client.request('changes/list', { session, limit: 1000 }) : undefined;
  if (!changes?.files[0]) chat.say('This session has changed nothing.');
  return changes ?? { files: [], more: 0 };
}

function entryLabel({ at, kind, title, paths, fileCount }: EntrySummary): string {
  const files = fileCount > 2 ? count(fileCount, 'file') : paths.join(', ');
  return [moment(at), kind, title.slice(0, 80), files].filter(Boolean).join(' · ');
}

async function browseHistory(chat: TerminalChat) {
  const { client } = chat;
  const { entries } = await client.request('history/list', { ...checkoutOf(chat), limit: 500 });
  if (entries.length === 0) return chat.say('Nothing has been changed in this project yet.');
  const choices = entries.map((each) => ({ label: entryLabel(each), words: [each.id], value: each.id }));
  const entry = await chat.pick('Which entry of the history?', choices);
  if (!entry) return;
  const about = { ...checkoutOf(chat), entry };
  const detail = await client.request('history/show', about);
  chat.say([`${entryLabel(detail)} · ${detail.author}`, ...detail.others].join('\n'));
  if (detail.uncovered[0]) chat.say(`Cannot be taken back: ${detail.uncovered.join(', ')}`, 'warning');
  await printDiffs(chat, detail.files);
  const restoreTo = (side: 'before' | 'after') => ({
    label: `Put the whole project as it was just ${side} it`,
    value: (choice: RestoreChoice) => client.request('history/restore', { ...about, side, ...choice }),
  });
  const undo = (choice: RestoreChoice) => client.request('history/undo', { ...about, ...choice });
  const request = await chat.ask({
    title: () => [paint.bold('Take something back?')],
    choices: [
      { label: 'No', words: ['n'], value: undefined },
      { label: 'Undo this entry, and keep what came later', value: undo },
      restoreTo('before'),
      restoreTo('after'),
    ],
  });
  if (request) await runRestore(chat, request);
}

function jobLabel({ id, line, state, exitCode, links }: JobSummary): string {
  const outcome = state === 'exited' ? `exited with ${exitCode}` : state;
  return [id, line, outcome, ...links.map(({ url }) => url)].join(' · ');
}

async function browseJobs(chat: TerminalChat) {
  const { client } = chat;
  const jobs = await client.request('shell/jobs', checkoutOf(chat));
  if (jobs.length === 0) return chat.say('There are no background jobs.');
  const choices = jobs.map((value) => ({ label: jobLabel(value), value }));
  const job = await chat.pick('Which job?', choices);
  if (!job) return;
  const about = { ...checkoutOf(chat), id: job.id };
  const output = await client.request('shell/jobOutput', about);
  chat.print(({ width }) => [
    ...wrap(paint.bold(inline(jobLabel(job))), width),
    ...barred((inner) => drawOutput(output, inner, 50, tail), width),
  ]);
  if (job.state !== 'running' || !(await chat.confirm('Stop this job?'))) return;
  await client.request('shell/killJob', about);
  chat.say('The job was stopped.');
}

/** The commands that show what has been changed and what is running. */
export const workCommands: Command[] = [
  {
    name: 'changes',
    description: 'List the files that this session has changed',
    async run(chat) {
      const { files, more } = await sessionChanges(chat);
      const lines = [...files.map(titleOf), ...(more > 0 ? [`and ${more} more`] : [])];
      chat.print(({ width }) => lines.flatMap((line) => wrap(line, width)));
    },
  },
  {
    name: 'diff',
    description: 'Show all that this session has changed',
    run: async (chat) => printDiffs(chat, (await sessionChanges(chat)).files),
  },
  { name: 'history', description: "Look through the project's history, and take an entry back", run: browseHistory },
  { name: 'jobs', description: 'Show or stop a background job', run: browseJobs },
];
