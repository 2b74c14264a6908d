import type { FileDiff } from './changes.ts';
import type { CheckVerdict, Evidence } from './checks.ts';
import { revealed } from './escape.ts';
import type { CallResult, TurnEnd } from './events.ts';
import { count } from './format.ts';
import type { Grant, Proposal } from './proposal.ts';
import { registriesPattern } from './registries.ts';
import { modeNote } from './rehearsal.ts';
import type { PendingApproval } from './session.ts';
import { builtInKeys, inUserWords, toolLabel } from './tool-labels.ts';
import type { Diagnosis, ResultView } from './views.ts';

/** A word or two on how something went. Each surface has its own way to show a tone. */
export interface Remark {
  text: string;
  tone: 'neutral' | 'success' | 'warning' | 'danger';
}

export const levelTones = { info: 'neutral', warning: 'warning', error: 'danger' } as const;

/** Each side is a hash or bytes, and `null` where there is no file. */
type ChangedPath = Pick<FileDiff, 'path' | 'movedFrom'> & { before: unknown; after: unknown };

/** A move is proposed as a new file and a deleted one, and drawn as one. */
export function drawnFiles<File extends ChangedPath>(files: File[]): File[] {
  const moved = new Set(files.map(({ movedFrom }) => movedFrom));
  return files.filter(({ path, after }) => after !== null || !moved.has(path));
}

export function fileAction({ path, movedFrom, before, after }: ChangedPath) {
  if (movedFrom) return { verb: 'Move', subject: `${movedFrom} → ${path}` } as const;
  if (before === null) return { verb: 'Create', subject: path } as const;
  return { verb: after === null ? 'Delete' : 'Edit', subject: path } as const;
}

export function diagnosisRemark(diagnosis: Diagnosis): Remark {
  if (diagnosis.state === 'unchecked') return { text: 'Not checked', tone: 'neutral' };
  const { length } = diagnosis.errors;
  if (length > 0) return { text: count(length, 'new error'), tone: 'danger' };
  return diagnosis.missed ? { text: 'Partly checked', tone: 'neutral' } : { text: 'No new errors', tone: 'success' };
}

function jobRemark({ job, jobEnd, exitCode }: ResultView & { kind: 'command' }): Remark {
  if (jobEnd === 'killed') return { text: `Job ${job} was stopped`, tone: 'neutral' };
  if (exitCode === 0) return { text: `Job ${job} finished`, tone: 'neutral' };
  if (exitCode !== null) return { text: `Job ${job} failed: exit ${exitCode}`, tone: 'danger' };
  return jobEnd ? { text: `Job ${job} crashed`, tone: 'danger' } : { text: `Background job ${job}`, tone: 'neutral' };
}

const endsInFilter =
  /[^|]\|&?\s*(tail|head|tee|cat|grep|sed|awk|sort|uniq|cut|wc)(?: (?:[^|;&\n'"]|'[^']*'|"[^"]*")*)?\s*$/;

/** The program at the end of a pipeline, if its exit code hides that of the command before it. */
export function finalFilter(line: string): string | undefined {
  return line.includes('pipefail') ? undefined : endsInFilter.exec(line)?.[1];
}

/** Absent for a call that simply did what it proposed. */
export function resultRemark({ status, view }: CallResult, proposal?: Proposal): Remark | undefined {
  if (status === 'denied') return { text: 'Denied', tone: 'warning' };
  if (status === 'interrupted') return { text: 'Interrupted', tone: 'neutral' };
  if (view?.kind === 'command' && view.timedOut) return { text: 'Timed out', tone: 'danger' };
  if (status === 'failed') return { text: 'Failed', tone: 'danger' };
  if (view?.kind === 'edit' && view.written?.length === 0) return { text: 'Dropped by you', tone: 'warning' };
  if (view?.kind === 'edit' && view.revised) return { text: 'Revised by you', tone: 'neutral' };
  if (view?.kind === 'page' && view.problems > 0) return { text: count(view.problems, 'problem'), tone: 'warning' };
  if (view?.kind === 'findings') return { text: view.summary, tone: view.passed ? 'success' : 'danger' };
  if (view?.kind !== 'command') return undefined;
  if (view.rehearsed === 'revised') return { text: 'Revised by you', tone: 'neutral' };
  if (view.rehearsed === 'discarded' && view.exitCode === 0) return { text: 'Nothing was kept', tone: 'neutral' };
  if (view.job) return jobRemark(view);
  const filter = proposal?.kind === 'command' ? finalFilter(proposal.line) : undefined;
  if (view.exitCode === 0) return filter ? { text: `Exit code hidden by ${filter}`, tone: 'neutral' } : undefined;
  return { text: view.exitCode === null ? 'Killed' : `Exit ${view.exitCode}`, tone: 'danger' };
}

/** Why a call asks when nothing is special about it. A card that shows the call has no need to add these. */
export const routineReasons = {
  read: 'It reads files.',
  edit: 'It changes files.',
  delete: 'It deletes a file.',
  command: 'It runs a command.',
  test: 'It runs the tests.',
  lint: 'It runs a checker.',
  web: 'It uses the web.',
  browse: 'It looks at a page.',
  interact: 'It clicks or types on a page.',
  extension: 'It calls an extension.',
  eval: 'It runs code that can call tools.',
};

const requestVerbs = new Map(
  Object.entries({
    Asked: 'Ask',
    Checked: 'Check',
    Ended: 'End',
    Followed: 'Follow',
    Handed: 'Hand',
    Listed: 'List',
    Loaded: 'Load',
    Looked: 'Look',
    Searched: 'Search',
    Updated: 'Update',
  }),
);

/** A read is described in the past tense, which is not true of one that waits or was refused. */
export function requestedProposal(proposal: Proposal): Proposal {
  if (proposal.kind !== 'read') return proposal;
  return { ...proposal, summary: proposal.summary.replace(/^\w+/, (verb) => requestVerbs.get(verb) ?? verb) };
}

/** What a call does, in one line. `subject` is a path or a command. */
export interface Title {
  verb: string;
  subject?: string;
  stat?: Pick<FileDiff, 'added' | 'removed'>;
}

export function fileTitle(file: FileDiff): Title {
  const { verb, subject } = fileAction(file);
  const note = modeNote(file);
  return { verb, subject: note ? `${subject} (${note})` : subject, stat: file.binary ? undefined : file };
}

/** `open` means that the source is shown beside the title, which then need not repeat it. */
export function titleOf(proposal: Proposal, open = false): Title {
  switch (proposal.kind) {
    case 'changes': {
      const files = drawnFiles(proposal.files);
      const total = (part: 'added' | 'removed') => files.reduce((sum, file) => sum + file[part], 0);
      const stat = { added: total('added'), removed: total('removed') };
      const { command } = proposal.rehearsal ?? {};
      if (command && open) return { verb: command.dryRun ? 'Dry run of a command' : 'Rehearsed command', stat };
      if (command) return { ...titleOf(command), stat };
      if (files.length === 1 && files[0]) return fileTitle(files[0]);
      return { verb: `Change ${count(files.length, 'file')}`, stat };
    }
    case 'command': {
      const { line, folder } = proposal;
      if (!open) return { verb: proposal.dryRun ? 'Dry run' : 'Run', subject: line };
      if (proposal.dryRun) return { verb: 'Dry run of a command' };
      return folder && folder !== '.' ? { verb: 'Run a command in', subject: folder } : { verb: 'Run a command' };
    }
    case 'eval':
      return { verb: 'Run a script' };
    default:
      return { verb: proposal.summary };
  }
}

/** Exactly what would run, be sent or be revealed. */
export function sourceOf(proposal: Proposal): { code: string; language?: string } | undefined {
  if (proposal.kind === 'command') return { code: proposal.line, language: 'bash' };
  if (proposal.kind === 'changes') return proposal.rehearsal && sourceOf(proposal.rehearsal.command);
  if (proposal.kind === 'eval') return { code: proposal.code, language: 'js' };
  if ('detail' in proposal && proposal.detail) return { code: proposal.detail };
  return proposal.kind === 'read' && proposal.paths?.length ? { code: proposal.paths.join('\n') } : undefined;
}

export function cautionsOf(proposal: Proposal): Remark[] {
  const command = proposal.kind === 'command' ? proposal : undefined;
  const exitCode = proposal.kind === 'changes' && proposal.rehearsal?.exitCode;
  return [
    exitCode && `Exit ${exitCode}`,
    command && (command.unsandboxed || command.shell !== 'sandboxed') && 'No sandbox',
    command?.network && 'Whole network',
    command?.background && 'Background',
    proposal.kind === 'outside' && proposal.privateAddress && 'Private address',
  ].flatMap((text) => (text ? { text, tone: 'warning' } : []));
}

/** Why a card asks, unless the card shows that by itself. */
export function specialReason({ reason, proposal }: PendingApproval): string | undefined {
  if (proposal.kind === 'changes' && proposal.rehearsal) {
    const special = Object.values(routineReasons).reduce((rest, routine) => rest.replace(routine, ''), reason);
    return inUserWords(special.trim()) || undefined;
  }
  return Object.values(routineReasons).includes(reason) ? undefined : inUserWords(reason);
}

const grantReaches: Record<string, string> = {
  network: 'with access to the whole network',
  unsandboxed: 'outside the sandbox, with access to all your files and the network',
  protected: 'which may hold secrets',
};

/** All that "always allow" would allow. */
export function grantSubject({ key, patterns }: Grant): string {
  // The pattern of an extension's tool names the extension.
  if (patterns.length === 0 || !builtInKeys.includes(key)) return toolLabel(key);
  if (key === 'hosts' && patterns[0] === registriesPattern) return 'the usual package registries';
  return [...patterns, grantReaches[key]].filter(Boolean).join(', ');
}

const verdicts = {
  green: { text: 'Checks passed', tone: 'success' },
  red: { text: 'Checks still failing', tone: 'danger' },
  unchecked: { text: 'Not checked', tone: 'neutral' },
} as const;

const troubles = {
  stopped: { text: 'Stopped', tone: 'warning' },
  failed: { text: 'The turn failed.', tone: 'danger' },
  limit: { text: 'The turn reached its limit.', tone: 'warning' },
  interrupted: { text: 'This turn was interrupted. Nothing runs again until you ask.', tone: 'warning' },
} as const;

export function troubleOf({ status, message }: TurnEnd): Remark | undefined {
  return status === 'done' ? undefined : { ...troubles[status], ...(message && { text: message }) };
}

/** Green with old failures, and a round that ran and did not end green, call for a look. */
export function verdictRemark(verdict: CheckVerdict, evidence?: Evidence): Remark {
  const { text, tone } = verdicts[verdict];
  const isMixed = verdict === 'green' ? evidence?.totals.still_failing : verdict === 'unchecked' && evidence?.runs[0];
  return { text: evidence?.summary ?? text, tone: isMixed ? 'warning' : tone };
}

export function lossRemark({ uncovered }: TurnEnd): Remark | undefined {
  return uncovered && { text: `Cannot be undone: ${revealed(uncovered.join(', '))}`, tone: 'warning' };
}

export function changeRemarks(end: TurnEnd): Remark[] {
  const { changedFiles, verdict, evidence } = end;
  const changed: Remark = { text: `Changed ${count(changedFiles.length, 'file')}`, tone: 'neutral' };
  const remarks = [
    verdict && changedFiles.length > 0 && changed,
    verdict && verdictRemark(verdict, evidence),
    lossRemark(end),
  ];
  return remarks.flatMap((remark) => remark || []);
}
