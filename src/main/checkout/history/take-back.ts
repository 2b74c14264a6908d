import { isRef, type PathChange, type Version } from '../../../shared/history.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Checkout } from '../checkout.ts';
import { type Content, nothing, readContents } from './contents.ts';
import { foldersAbove } from './paths.ts';
import { byPath, type Revision } from './revisions.ts';
import { step } from './step.ts';
import { kindOf, sameContent, sameVersion } from './versions.ts';

/** What one path would become. */
export interface Outcome extends Pick<PathChange, 'carried'> {
  path: string;
  current: Content;
  content: Content;
  /** How far each revision would be taken back, newest first. */
  reached: Map<Revision, Version>;
  /** Says which later work is in the way. */
  conflict?: string;
  /** Why it needs the user's word although nothing is in the way. */
  caution?: string;
  movedFrom?: string;
}

/** Paths that are taken back together or not at all: the two ends of a move, or a database and its journals. */
export type Unit = Map<string, Revision[]>;

export function unitsOf(revisions: Revision[]): Unit[] {
  const paths = byPath(revisions.filter((revision) => !isRef(revision)));
  const units = new Map([...paths].map(([path, own]) => [path, new Map([[path, own]])]));
  for (const { path, origin, database } of revisions) {
    const partners = [
      ...(origin && paths.has(origin.path) ? [origin.path] : []),
      ...Object.keys(database?.files ?? {}),
    ];
    for (const partner of partners) {
      const unit = units.get(path);
      for (const [other, own] of units.get(partner) ?? [[partner, []]]) {
        if (unit) units.set(other, unit.set(other, own));
      }
    }
  }
  return [...new Set(units.values())];
}

/** The paths of these units as they are now, and the folders on the way to them. */
export async function readUnits(checkout: Checkout, units: Unit[]): Promise<Map<string, Content>> {
  const paths = units.flatMap((unit) => [...unit.keys()]);
  const hashes = units
    .flatMap((unit) => [...unit.values()].flat())
    .flatMap(({ before, left }) => [before.hash, left.hash]);
  const contents = await readContents(
    checkout,
    [...new Set([...paths.flatMap(foldersAbove), ...paths])],
    new Set(hashes),
  );
  const isNoFolder = (path: string) => contents.has(path) && kindOf(contents.get(path) ?? nothing) !== 'folder';
  // Where a link stands in the place of a folder, what lies behind it is no part of the project.
  for (const path of [...paths.flatMap(foldersAbove), ...paths]) {
    if (!contents.has(path) && foldersAbove(path).some(isNoFolder)) contents.set(path, nothing);
  }
  return contents;
}

/** Edits to a file after it was moved go back with it. */
interface Carried {
  origin: NonNullable<Revision['origin']>;
  content: Content;
  /** The outcome of the path at which they were made. */
  source: Outcome;
}

function takeBackPath(
  outcome: Outcome,
  revisions: Revision[],
  unit: Unit,
  blobs: Blobs,
  overwrite: boolean,
): Carried[] {
  const carried: Carried[] = [];
  for (const revision of revisions.toReversed()) {
    const { left, before, origin, onlyCopyOf } = revision;
    const { content } = outcome;
    // What has been built again since it was deleted is newer than what was kept.
    if (revision.inClosedFolder && unit.size === 1 && !left.hash && content.hash) {
      outcome.reached.set(revision, before);
      continue;
    }
    const isEditedMove = origin && unit.has(origin.path) && !before.hash && content.hash && !sameContent(content, left);
    const merged = isEditedMove ? step(content, left, origin.version, blobs, false) : undefined;
    if (origin && merged && !merged.conflict) carried.push({ origin, content: merged.content, source: outcome });
    const taken =
      merged && !merged.conflict
        ? { content: nothing, reached: before }
        : step(content, left, before, blobs, overwrite);
    outcome.content = taken.content;
    outcome.conflict ??= taken.conflict;
    outcome.reached.set(revision, taken.reached);
    if (onlyCopyOf && content.hash && !taken.content.hash)
      outcome.caution = `It may be the only copy of ${onlyCopyOf}.`;
  }
  return carried;
}

/** A database is never merged. It comes back unasked only where there is none now, and goes only if it is unchanged. */
function takeBackDatabases(outcomes: Map<string, Outcome>, revisions: Revision[]): void {
  const seen = new Set<string>();
  for (const { database } of revisions) {
    const main = database && !seen.has(database.path) ? outcomes.get(database.path) : undefined;
    if (!database || !main) continue;
    seen.add(database.path);
    const members = Object.entries(database.files).flatMap(([path, version]) => {
      const outcome = outcomes.get(path);
      return outcome ? { outcome, version } : [];
    });
    const hasChanged = members.some(
      ({ outcome, version }) => outcome.conflict || !sameContent(outcome.content, version),
    );
    for (const { outcome, version } of members) {
      outcome.content = sameVersion(outcome.current, version) ? outcome.current : version;
      outcome.conflict = undefined;
      for (const revision of outcome.reached.keys()) outcome.reached.set(revision, revision.before);
    }
    if (!main.current.hash || members.every(({ outcome }) => outcome.content === outcome.current)) continue;
    if (hasChanged) main.conflict = 'It is a database, and has been changed since. It is restored whole or not at all.';
    else if (main.content.hash) main.caution = 'It is a database. It is restored whole, and only if you ask.';
  }
}

/** What the unit's paths would be without the `chosen` revisions. Absent if one of them cannot be read. */
export function takeBack(
  unit: Unit,
  contents: ReadonlyMap<string, Content>,
  blobs: Blobs,
  { overwrite, chosen = () => true }: { overwrite: boolean; chosen?(revision: Revision): boolean },
): Outcome[] | undefined {
  const outcomes = new Map<string, Outcome>();
  const carried: Carried[] = [];
  for (const [path, revisions] of unit) {
    const current = contents.get(path);
    if (!current) return undefined;
    const outcome = { path, current, content: current, reached: new Map() };
    carried.push(...takeBackPath(outcome, revisions.filter(chosen), unit, blobs, overwrite));
    outcomes.set(path, outcome);
  }
  for (const { origin, content, source } of carried) {
    const outcome = outcomes.get(origin.path);
    if (!outcome) continue;
    // The edits may build on a change from before the move, which is being taken back too.
    const landed = step(outcome.content, origin.version, content, blobs, false);
    outcome.content =
      landed.content.hash === content.hash ? { ...landed.content, bytes: content.bytes } : landed.content;
    if (landed.conflict) source.conflict ??= 'It has been changed since.';
  }
  const revisions = [...unit.values()].flat().filter(chosen);
  takeBackDatabases(
    outcomes,
    revisions.toSorted((a, b) => ((a.entries[0]?.id ?? '') < (b.entries[0]?.id ?? '') ? -1 : 1)),
  );
  for (const { path, origin } of revisions) {
    const [source, target] = [outcomes.get(path), origin && outcomes.get(origin.path)];
    if (target?.content.hash && !target.current.hash && source?.current.hash) target.movedFrom = path;
  }
  return [...outcomes.values()];
}
