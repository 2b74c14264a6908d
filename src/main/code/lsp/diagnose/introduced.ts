import type { Checkout } from '../../../checkout/checkout.ts';
import type { Server } from '../client/server.ts';
import { wordPattern } from '../mentions.ts';
import { type Group, serversOf } from '../servers.ts';
import { checkFiles, patience, serverInTime } from './check.ts';
import { addedErrors } from './compare.ts';
import { dependantsOf, stemOf } from './dependants.ts';
import { joined, type Report, type Revision, unchecked } from './report.ts';

const mostFiles = 40;

/** `proposed` changes are checked in the server's memory. `written` ones are taken as they are on disk now. */
export type Stage = 'proposed' | 'written';

/** The errors that a change brings into its own files and into those that use them. */
export async function introducedErrors(checkout: Checkout, revisions: Revision[], stage: Stage, signal: AbortSignal) {
  const groups = await serversOf(checkout).group(revisions.map(({ path }) => path));
  const reports = groups.map(async (group) => {
    const own = revisions.filter(({ path }) => group.paths.includes(path));
    try {
      const dependants = dependantsOf(checkout, group, own, signal).catch(() => []);
      if (own.every(({ after }) => after === undefined) && (await dependants).length === 0) return joined([]);
      const [server, others] = await Promise.all([serverInTime(checkout, group, signal), dependants]);
      return await server.use(signal, () => compare(server, group, own, others, stage, signal));
    } catch (error) {
      return unchecked(group.paths, error);
    }
  });
  return joined(await Promise.all(reports));
}

/** The old text is only checked if the new one has errors, so a clean change costs one round. */
async function compare(
  server: Server,
  { keeper }: Group,
  revisions: Revision[],
  others: string[],
  stage: Stage,
  signal: AbortSignal,
): Promise<Report> {
  // A server cannot be told to imagine that a file is gone. An empty one comes nearest.
  const side = (name: 'before' | 'after') =>
    new Map(revisions.map((revision) => [revision.path, revision[name] ?? '']));
  const present = revisions.filter(({ after }) => after !== undefined).map(({ path }) => path);
  const overlay = stage === 'proposed' ? side('after') : undefined;
  const now = await checkFiles(server, present.slice(0, mostFiles), {
    others,
    overlay,
    seconds: patience(keeper),
    signal,
  });
  const tooMany =
    present.length > mostFiles
      ? [unchecked(present.slice(mostFiles), `one change has at most ${mostFiles} files checked`)]
      : [];

  const errors = now.findings.filter(({ severity }) => severity === 'error');
  const suspects = [...new Set(errors.map(({ file }) => file))].map((path) => {
    const revision = revisions.find((each) => each.path === path);
    const former = revision?.movedFrom ?? (revision && revision.before === undefined ? undefined : path);
    return { path, former, text: server.documents.textOf(path) ?? '' };
  });
  const formerPaths = suspects.flatMap(({ former }) => former ?? []);
  const then = await checkFiles(server, formerPaths, { overlay: side('before'), seconds: patience(keeper), signal });
  // A server may not believe in a file that is open but gone from the disk, and then complains of that on both sides.
  const gone = revisions
    .filter(({ after }) => stage === 'written' && after === undefined)
    .map(({ path }) => stemOf(path));
  const namesGone = new RegExp(wordPattern(gone));
  const oldErrors = then.findings.filter(
    ({ severity, message }) => severity === 'error' && !(gone.length > 0 && namesGone.test(message)),
  );

  const compared = suspects.map(({ path, former, text }): Report => {
    if (former && !then.checked.includes(former)) return unchecked([path], then.unchecked[0]?.reason);
    const old = oldErrors.filter(({ file }) => file === former);
    const before = { text: (former && server.documents.textOf(former)) ?? '', errors: old };
    const findings = addedErrors(before, { text, errors: errors.filter(({ file }) => file === path) });
    return { findings, checked: [path], unchecked: [] };
  });
  const clean = now.checked.filter((file) => !suspects.some(({ path }) => path === file));
  return joined([{ ...now, findings: [], checked: clean }, ...compared, ...tooMany]);
}
