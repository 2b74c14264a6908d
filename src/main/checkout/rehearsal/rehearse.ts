import { posix } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Rehearsal } from '../../../shared/rehearsal.ts';
import { isWithin } from '../../host/paths.ts';
import { type AuthorizeHost, nameOfDestination } from '../../network/destination.ts';
import type { FileChange } from '../changes/change.ts';
import type { GitContext } from '../git/git.ts';
import { isInRepository } from '../history/scan.ts';
import type { FollowOptions } from '../shell/follow.ts';
import { type CommandResult, type StartOptions, shellOf } from '../shell/shell.ts';
import { storeWrites } from './apply.ts';
import {
  foldedRows,
  folderRows,
  foldGenerated,
  isInCache,
  listedChanges,
  onlyFillsCaches,
  readWrites,
  requireFaithful,
  SavedMeanwhile,
  withMoves,
} from './changes.ts';
import { readGitData } from './git-data.ts';
import { CannotRehearse, mostChanges, type Overlay, overlaysOf, type Report } from './overlay.ts';
import { type Surroundings, surroundingsOf } from './surroundings.ts';
import { readTimes, setTimes } from './times.ts';

export interface RehearseOptions
  extends GitContext,
    Pick<FollowOptions, 'timeoutMs' | 'onOutput'>,
    Pick<StartOptions, 'readDenials'> {
  /** The paths outside the project that the line names. */
  named: string[];
  /** The programs that it starts by name. */
  programs: string[];
}

export interface Rehearsed {
  result: CommandResult;
  /** It wrote to its `/tmp`, which is thrown away. */
  usedTemporary?: boolean;
  /** Absent if it changed nothing but caches, or did not run to its end. */
  held?: { changes: FileChange[]; rehearsal: Rehearsal };
}

type Finished = Report & { end: 'done' };

/** Errors that an overlay causes, and that the command would not meet without one. */
const overlayLimits: [sign: RegExp, reason: string][] = [
  [/cross-device link|\bEXDEV\b/i, 'it renames a folder, which an overlay cannot do'],
  [
    /too large for defined data type|\bEOVERFLOW\b/i,
    "it changes another user's or group's file, which an overlay cannot do",
  ],
  [/no space left on device|\bENOSPC\b/i, 'there is no room to hold back what it writes'],
];

function requireUnhindered({ output, obstacles, note }: CommandResult): void {
  if (note) throw new CannotRehearse("it changes git's settings");
  const reasons = obstacles.flatMap(({ cause, path }) => {
    if (cause === 'limit') return [];
    if (cause === 'files') return 'it writes to a place that is read-only in a rehearsal';
    if (cause !== 'hidden') return 'it needs the network';
    return `it needs ${path ?? 'credentials or a service'}, which a rehearsal hides`;
  });
  const reason = overlayLimits.find(([sign]) => sign.test(output))?.[1] ?? reasons[0];
  if (reason) throw new CannotRehearse(reason);
}

function requireFinished(report: Report, output: string, { mounts }: Surroundings, root: string): Finished {
  if (report.end === 'done') return report;
  if (report.end === 'cut off') throw new CannotRehearse(`the overlay failed: ${output.trim().slice(-200)}`);
  if (report.end === 'failed') throw new CannotRehearse(report.detail);
  if (report.end === 'too-many') throw new CannotRehearse(`it changes more than ${count(mostChanges, 'file')}`);
  const name = posix.relative(root, report.detail);
  if (!mounts.git.includes(report.detail)) throw new CannotRehearse(`it opens ${name}, which may hold secrets`);
  throw new CannotRehearse(`it reads the repository ${name}, which may hold secrets or more than the project`);
}

/** A file that is deleted while the command runs looks as if the command had made it. Its folder's time gives that away. */
async function requireStillFolders({ checkout }: GitContext, { touched, startedAt }: Finished): Promise<void> {
  const made = new Set(touched.flatMap(({ path, before }) => (before ? [] : path)));
  const parents = [...new Set([...made].map(posix.dirname))].filter((path) => !made.has(path));
  const reads = await checkout.host.read(parents.map((path) => ({ path, length: 0 })));
  if (reads.some(({ stat }) => stat && stat.ctimeMs >= startedAt)) throw new SavedMeanwhile();
}

async function readHeld(
  command: CommandProposal,
  { report, overlay, surroundings, isRepeat }: Trial & { report: Finished },
  context: GitContext,
) {
  const { checkout } = context;
  const { repository } = surroundings;
  const nameFor = (path: string) => posix.relative(checkout.root, path) || '.';
  const isGitData = (path: string) => repository !== undefined && isWithin(path, repository.commonFolder);
  const touched = report.touched.filter(({ path }) => !isGitData(path));
  const byName = new Map(touched.map((one) => [nameFor(one.path), one]));
  const inRepository = [...byName.keys()].find(isInRepository);
  if (inRepository) throw new CannotRehearse(`it changes ${inRepository}, which a card cannot show`);

  const isIdle = (paths: string[]) => onlyFillsCaches(paths.map((path) => ({ ...byName.get(path), path })));
  const { startedAt } = report;
  const changed = isIdle([...byName.keys()]) ? [] : await readWrites(checkout.host, touched, { startedAt, nameFor });
  const gitTouched = report.touched.filter(({ path }) => isGitData(path));
  const common = repository?.commonFolder ?? '';
  const upper = isWithin(common, checkout.root)
    ? posix.join(overlay.upperOf(checkout.root), nameFor(common))
    : overlay.upperOf(common);
  const git = repository && (await readGitData(context, repository, { touched: gitTouched, upper, startedAt }));
  const hasChanges = !isIdle(changed.map(({ path }) => path));
  const timed = new Map([...byName].filter(([path]) => !command.dryRun && !isInCache(path)));
  const written = new Set(changed.map(({ path }) => path));
  const times = timed.size > 0 ? await readTimes(checkout, timed, { written, startedAt }) : [];
  // A time alone leaves nothing to review, and nothing to undo.
  if (!hasChanges && !git) return void (await setTimes(checkout, times));
  if (hasChanges && !isRepeat) await requireStillFolders(context, { ...report, touched });

  const writes = hasChanges ? withMoves(await foldGenerated(checkout, changed)) : [];
  if (!command.dryRun) requireFaithful(writes, byName);
  const changes = listedChanges(writes);
  const rows = { folded: foldedRows(writes), folders: folderRows(writes), git: git?.lines ?? [] };
  const stored = command.dryRun ? '' : storeWrites(checkout, { writes, git: git?.data, times, startedAt });
  return { changes, ...rows, stored };
}

interface Trial {
  overlay: Overlay;
  surroundings: Surroundings;
  isRepeat: boolean;
}

async function runOn(command: CommandProposal, trial: Trial, options: RehearseOptions): Promise<Rehearsed> {
  const { checkout, timeoutMs, onOutput, named, readDenials } = options;
  const { overlay, surroundings } = trial;
  const { repository, readable, env, mounts } = surroundings;
  const connected = new AbortController();
  const authorizeHost: AuthorizeHost = async (request) => {
    connected.abort(new CannotRehearse(`it connects to ${nameOfDestination(request)}`));
    connected.signal.throwIfAborted();
  };
  const result = await shellOf(checkout).run(command, {
    ...{ timeoutMs, onOutput, authorizeHost, readDenials, readable, env, python: true },
    signal: AbortSignal.any([options.signal, connected.signal]),
    restriction: { locked: [], git: Boolean(repository), overlay: { wrap: overlay.wrap, named } },
  });
  if (options.signal.aborted) return { result };
  connected.signal.throwIfAborted();
  if (result.timedOut) return { result };

  const report = requireFinished(await overlay.report(), result.output, surroundings, checkout.root);
  requireUnhindered(result);
  const found = await readHeld(command, { ...trial, report }, options);
  const usedTemporary = report.written.some((folder) => folder === mounts.discard[0]);
  if (!found) return { result, usedTemporary };
  const { changes, ...rest } = found;
  const rehearsal = { command, output: result.output, exitCode: result.code, ...rest };
  return { result, usedTemporary, held: { changes, rehearsal } };
}

/**
 * Runs a command with all its writes held back, and reads what they were. Nothing outside the overlay happens, so where a
 * save gets in the way it simply runs once more. `whyNot` says why it has to be judged as any other command.
 */
export async function rehearse(
  command: CommandProposal,
  options: RehearseOptions,
  isRepeat = false,
): Promise<Rehearsed | { whyNot: string }> {
  const overlays = overlaysOf(options.checkout);
  let overlay: Overlay | undefined;
  try {
    await overlays.require();
    const surroundings = await surroundingsOf(options);
    overlay = await overlays.create(surroundings.mounts);
    return await runOn(command, { overlay, surroundings, isRepeat }, options);
  } catch (error) {
    options.signal.throwIfAborted();
    if (isRepeat || !(error instanceof SavedMeanwhile)) return { whyNot: messageOf(error).replace(/\.$/, '') };
  } finally {
    overlay?.discard();
  }
  options.onOutput?.('\n[A file was saved meanwhile, so the command is rehearsed again.]\n');
  return rehearse(command, options, true);
}
