import { posix, win32 } from 'node:path';
import { z } from 'zod';

const words = z.array(z.string().min(1));
const anything = z.record(z.string(), z.unknown());

const serverFields = z
  .strictObject({
    command: z.union(
      [
        z
          .string()
          .trim()
          .min(1)
          .transform((line) => line.split(/\s+/)),
        words.min(1),
      ],
      {
        error: 'expected a program and its arguments',
      },
    ),
    env: z.record(z.string(), z.coerce.string()),
    /** Sent as `initializationOptions`. */
    initialization: anything,
    /** What `workspace/configuration` is answered from. */
    settings: anything,
    /** It runs build scripts or plugins, so it needs trust and the sandbox, and may write to the project. */
    runsProjectCode: z.boolean(),
    /** Tells the right program from another of its name. */
    version: z.strictObject({ arguments: words, matches: z.string() }),
    /** A project that has this file uses this server, and none of the language's others. */
    chosenBy: z.string(),
    /** Files under `node_modules` that it loads. Each key becomes a variable for that file's folder. */
    libraries: z.record(z.string(), z.string()),
    /** For a server that publishes in stages: ask by the usual request, or by typescript-language-server's command. */
    diagnostics: z.enum(['pull', 'tsserver']),
    /** For a server that is silent about a clean file: invalid text, which is added and removed to force an answer. */
    canary: z.string(),
    /** The start of a message that only repeats an error of another file. */
    echo: z.string(),
    /** A program that it needs. Without it, it reports no error in any file. */
    checksWith: z.string(),
    /** The errors that it does not look for. A file in which it finds none is only partly checked. */
    misses: z.string(),
    /** The notification before which its answers are incomplete. */
    ready: z.strictObject({ method: z.string(), params: anything.optional() }),
    install: z.partialRecord(z.enum(['npm', 'go', 'conda']), words),
    /** How a person installs it. */
    help: z.string(),
  })
  .partial();

/** One language in the bundled table or in `lsp.yaml`. A server's fields at this level apply to each of `servers`. */
export const entrySchema = z
  .strictObject({
    ...serverFields.shape,
    title: z.string(),
    disabled: z.boolean(),
    extensions: z.union([words, z.record(z.string(), z.string())], { error: 'expected a list of file extensions' }),
    /** Files that mark a server's root. One that is earlier in the list wins over one that is nearer. */
    roots: words,
    /** Other files whose changes are sent to the server. */
    watch: words,
    /** Paths whose change a running server would miss. */
    restartOn: words,
    /** The server works with the project's Python environment. */
    python: z.boolean(),
    idleMinutes: z.number().positive().max(1440),
    servers: z.array(serverFields),
  })
  .partial();

export type LanguageEntry = z.output<typeof entrySchema>;

export type ServerSpec = z.output<typeof serverFields> & { name: string; command: string[] };

export interface Language
  extends Required<Pick<LanguageEntry, 'title' | 'roots' | 'watch' | 'restartOn' | 'idleMinutes'>> {
  id: string;
  disabled: boolean;
  python?: boolean;
  /** The protocol's name for the language of each extension. */
  extensions: Record<string, string>;
  /** In order of preference. */
  servers: [ServerSpec, ...ServerSpec[]];
}

export const programName = ([program = '']: string[]) => win32.basename(program).replace(/\.(exe|cmd|bat)$/i, '');

export const extensionOf = (path: string) => posix.extname(path).toLowerCase();

/** There is no server to start. This is not a failure of a server. */
export class Unavailable extends Error {
  constructor(
    readonly state: 'disabled' | 'missing' | 'untrusted',
    override readonly cause: string,
    readonly remedy = '',
  ) {
    super(`${cause} ${remedy}`.trim());
  }
}
