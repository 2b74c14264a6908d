import { z } from 'zod';
import {
  type GitBranches,
  type GitCommit,
  type GitDiff,
  type GitFiles,
  gitAreas,
  type RepositoryStatus,
} from '../git.ts';
import { audience, inCheckout, inSession, method } from './method.ts';

/** It can never be read as an option. */
const branch = z
  .string()
  .trim()
  .regex(/^[^-\s][^\s\0]*$/, 'A branch name has no spaces, and does not start with a dash');

const file = { path: z.string(), from: z.string().optional() };
const text = z.string().max(100_000, 'It holds at most 100,000 characters');
const line = z.string().trim().min(1, 'It is empty').max(256, 'It holds at most 256 characters');

/** Some files of an area, or all of them, or one hunk of the `version` of a diff that the user saw. */
const selection = z.union([
  z.strictObject({ paths: z.array(z.string()).min(1) }),
  z.strictObject({ all: z.literal(true) }),
  z.strictObject({ ...file, hunk: z.number().int().min(0), version: z.string() }),
]);

export type GitSelection = z.output<typeof selection>;

/** These are the user's own actions. Git runs for them as it would in the terminal, with the repository's hooks. */
export const gitRequests = {
  /** `null` outside a repository. */
  'git/status': method(inCheckout).returns<RepositoryStatus | null>(),
  /** How the files differ from `HEAD`, or from the commit where this branch left another. */
  'git/compare': method({ ...inCheckout, against: branch }).returns<GitFiles>(),
  'git/diff': method({
    ...inCheckout,
    ...file,
    of: z.union([z.enum(gitAreas), z.object({ against: branch })]),
  }).returns<GitDiff>(),
  'git/branches': method(inCheckout).returns<GitBranches>(),
  /** The latest commits, or those that the branch `notIn` lacks. Newest first. */
  'git/commits': method({
    ...inCheckout,
    notIn: branch.optional(),
    limit: z.number().int().min(1).max(500),
  }).returns<GitCommit[]>(),

  'git/init': method(inCheckout),
  /** Staging a file in conflict marks it as resolved. `all` leaves those out, and also new secret files, which it returns. */
  'git/stage': method({ ...inCheckout, selection }).returns<string[]>(),
  'git/unstage': method({ ...inCheckout, selection }),
  /** Takes back changes that are not staged. Returns the entry of the history, which can be undone. */
  'git/discard': method({ ...inCheckout, selection }).returns<{ entry: string; title: string }>(),
  /** Has the session's model write a message for what is staged. */
  'git/draftMessage': method(inCheckout).returns<string>(),
  /** Without a name and an email address in git's settings it commits nothing, and returns `needsIdentity`. */
  'git/commit': method({
    ...inCheckout,
    message: text.regex(/\S/, 'The message is empty'),
    version: z.string(),
  }).returns<{ needsIdentity: boolean }>(),
  /** For this repository only. */
  'git/setIdentity': method({ ...inCheckout, name: line, email: line }),
  /** A remote branch gets a local one that tracks it. A new branch starts at `HEAD`. */
  'git/switch': method({ ...inCheckout, branch, create: z.boolean().default(false) }),
  /** Pushes the branch under its own name, never by force. Returns where it went, such as `origin/main`. */
  'git/push': method(inCheckout).returns<string>(),
  /** Pushes, then opens the pull request with `gh`. Returns its address. */
  'git/openPullRequest': method({
    ...inCheckout,
    title: line,
    body: text,
    base: branch,
    draft: z.boolean().default(false),
  }).returns<string>(),
  /** Ends what is running for the requests above, such as a hook, a push or the drafting of a message. */
  'git/cancel': method(inCheckout),
  /** Starts a turn in which the `reviewer` bot reads the changes that `git/compare` lists. */
  'git/review': method({ ...inSession, against: branch, audience }),
};

export interface GitNotifications {
  /** One of the requests above has changed the repository, or has tried to. */
  'git/changed': { workspace: string };
}
