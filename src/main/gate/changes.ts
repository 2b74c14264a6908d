import { mergeFiles } from '../checkout/changes/merge.ts';
import type { Overlay } from '../checkout/copy/scratch-copy.ts';
import { decode, isBinary } from '../checkout/files/encoding.ts';
import { filesOf } from '../checkout/files/files.ts';
import type { TextVersions } from '../code/checks/test-code/test-edits.ts';
import { pace } from '../concurrency/timing.ts';
import type { Run } from '../pipeline/run.ts';
import { hashOrNull } from '../store/hash.ts';
import { byPath, type Step, storedBytes } from './history.ts';

/** A file that the session has touched, at the base and now. `null` is no file, and `undefined` one that cannot be had. */
export interface ChangedFile {
  path: string;
  before: Buffer | null | undefined;
  after: Buffer | null | undefined;
  beforeMode?: number;
}

/** Takes one step back out of a file, and keeps what others did since. Where both changed a line, the base has the older. */
function withoutStep(run: Run, current: Buffer | null, { before, after }: Step): Buffer | null | undefined {
  const hash = hashOrNull(current);
  if (hash === before) return current;
  if (hash === after) return storedBytes(run, before);
  // Somebody else has deleted the file, or made it again.
  if (current === null || after === null) return current;
  const [older, written] = [storedBytes(run, before), storedBytes(run, after)];
  if (!older || !written) return older;
  const { result, clean } = mergeFiles(written, older, current);
  return clean ? result : older;
}

/** The files that the steps have touched, and `others`. */
export async function changedFiles(run: Run, steps: Step[], others: string[] = []): Promise<ChangedFile[]> {
  const paths = byPath(steps);
  for (const path of others) paths.set(path, paths.get(path) ?? []);
  const contents = await filesOf(run.checkout).contents([...paths.keys()]);
  const yieldIfDue = pace();
  const files: ChangedFile[] = [];
  for (const [path, own] of paths) {
    await yieldIfDue();
    // A folder may stand where a file was deleted.
    const after = contents.has(path) ? contents.get(path)?.bytes : own.at(-1)?.after === null ? null : undefined;
    const before = own.reduceRight(
      (bytes, step) => (bytes === undefined ? bytes : withoutStep(run, bytes, step)),
      after,
    );
    const isNew = after === undefined && own[0]?.before === null;
    files.push({
      path,
      before: isNew ? null : before,
      after,
      beforeMode: own.find((step) => step.beforeMode)?.beforeMode,
    });
  }
  return files;
}

export function differs({ before, after }: ChangedFile): boolean {
  return before && after ? !before.equals(after) : before !== null || after !== null;
}

export function textsOf({ path, before, after }: ChangedFile): TextVersions {
  const text = (bytes: ChangedFile['before']) => bytes && (isBinary(bytes) ? undefined : decode(bytes));
  return { path, before: text(before), after: text(after) };
}

/** What turns the checkout's files into the base's. A file whose old content is lost stays as it is. */
export function overlayOf(files: ChangedFile[]): Overlay {
  return new Map(
    files.flatMap(({ path, before, beforeMode }) =>
      before === undefined ? [] : [[path, { bytes: before, mode: beforeMode }]],
    ),
  );
}

const lockFile =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|(uv|poetry|pdm|Pipfile)\.lock|requirements[^/]*\.txt)$/;

/** Why a failure in a copy of the base may not have been there before. */
export function doubtAboutBase(files: ChangedFile[]): string | undefined {
  const lost = files.find(({ before }) => before === undefined);
  if (lost) return `the earlier version of ${lost.path} is not stored`;
  const lock = files.find((file) => lockFile.test(file.path) && differs(file));
  return lock && `the dependencies changed (${lock.path}), and only the new ones are installed`;
}
