import { z } from 'zod';
import type { CommandProposal } from '../../../shared/proposal.ts';
import { finalFilter } from '../../../shared/wording.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { mentionsSavedOutput } from '../../checkout/saved-output.ts';
import { jobsOf } from '../../checkout/shell/jobs.ts';
import { type CommandResult, isConfined, sandboxNotes, shellOf } from '../../checkout/shell/shell.ts';
import { testLineOf } from '../../code/checks/test-lines.ts';
import { analyse } from '../../policy/command/analyse.ts';
import { readingOf } from '../../policy/command/read-only.ts';
import { defineTool, type Outcome } from '../tool.ts';
import { describeJob } from './jobs.ts';
import { lockDeniedFiles, needsNoWrites, readDenialsFor, restrictionFor } from './read-only.ts';
import { rehearsableOf } from './rehearsable.ts';

const defaultSeconds = 120;

export const runCommand = defineTool({
  name: 'run_command',
  description:
    'Run a shell command in the project folder. It is sandboxed: it writes only to the project and /tmp, and the user is asked about each new host.',
  everyday: true,
  schema: z.object({
    command: z.string().regex(/\S/, 'is empty'),
    timeout_seconds: z.number().positive().max(86_400).optional().describe(`Default ${defaultSeconds}`),
    background: z.boolean().optional().describe('For servers and watchers'),
    network: z.boolean().optional().describe('Ask for the whole network. Installs and servers do not need it'),
    unsandboxed: z.boolean().optional().describe('Ask to leave the sandbox'),
    rehearse: z.boolean().optional().describe('Dry run: get its diff, and keep nothing'),
  }),
  async prepare({ command, timeout_seconds: limit, rehearse, ...options }, context) {
    const { checkout, settings, session, signal, authorizeHost } = context;
    const shell = shellOf(checkout);
    const plain = await shell.propose({ line: command, ...options }, settings);
    const readOnly = await restrictionFor(plain, context);
    const restriction = await lockDeniedFiles(plain, readOnly, context);
    const proposal = {
      ...plain,
      ...(readOnly && { readOnly: true }),
      ...(rehearse && !restriction && { dryRun: true }),
    };
    const changesNothing = await needsNoWrites(plain);
    const seconds = limit ?? defaultSeconds;
    const outcomeOf = (result: CommandResult, notes: string[]) => {
      const all = [...notes, ...shellNotes(command, result, checkout.root), ...jobNotes(proposal, checkout)];
      return describe({ ...result, ...(signal.aborted && { code: null }) }, all, seconds);
    };
    const rehearsal = { wanted: rehearse, timeoutMs: seconds * 1000, describe: outcomeOf };
    return {
      proposal,
      changesNothing,
      rehearsable: restriction ? undefined : rehearsableOf(proposal, context, rehearsal),
      async apply() {
        const readDenials = restriction ? undefined : await readDenialsFor(proposal, context);
        if (proposal.background) {
          const timeoutMs = limit && limit * 1000;
          const job = await jobsOf(checkout).start(proposal, {
            session,
            signal,
            timeoutMs,
            authorizeHost,
            readDenials,
          });
          signal.throwIfAborted();
          return describeJob(job, 'started');
        }
        const onOutput = (text: string) => context.output(text);
        const start = () =>
          shell.run(proposal, {
            signal,
            timeoutMs: seconds * 1000,
            onOutput,
            authorizeHost,
            restriction,
            readDenials,
            readOnly: changesNothing,
          });
        const tests = settings.disable.includes('checks') ? undefined : testLineOf(command);
        const runs = tests && (await import('../../code/checks/model-runs.ts'));
        const result = await (runs ? runs.keepingCommand(checkout, session, tests, start) : start());
        const notes = sandboxNotes(await withoutQuotedErrors(command, result));
        return outcomeOf(result, notes);
      },
    };
  },
});

/** An error in the output of `cat` or `grep` is a file's text. */
async function withoutQuotedErrors(line: string, result: CommandResult): Promise<CommandResult> {
  const obstacles = result.obstacles.filter(({ certain }) => certain);
  const onlyReads = obstacles.length < result.obstacles.length && readingOf(await analyse(line));
  return onlyReads ? { ...result, obstacles } : result;
}

const changesFolder = /(?:^|[;&\n{]|\b(?:then|do)\s)\s*(?:cd|pushd)(?:[ \t]+([^;&|\n]*)|(?=[;&\n]|$))/g;
const endsBySetting =
  /(?:^|[;&\n])\s*(?:(?:export|source|\.|alias|unset|nvm use|conda activate) [^;&|\n]+|\w+=[^\s;&|]*)[\s;]*$/;

/** Corrects what a model often assumes, such as that all commands share one shell. */
function shellNotes(line: string, { code, obstacles }: CommandResult, root: string): string[] {
  const folders = [...line.matchAll(changesFolder)].map(([, folder = '']) => folder.trim().replace(/["']|\/$/g, ''));
  const filter = finalFilter(line);
  const notes = [
    code === 0 &&
      filter !== undefined &&
      !line.includes('pipefail') &&
      `That is the code of ${filter}, not of the command before it.`,
    folders.some((folder) => folder !== root && folder !== '.') &&
      "The next command starts in the project's root again.",
    code === 137 &&
      obstacles.every(({ cause }) => cause !== 'limit') &&
      'That code means SIGKILL, which is how the system ends a program when memory runs out.',
    endsBySetting.test(line) &&
      'Each command has a new shell, so this setting is gone. Put it in front of the command that needs it.',
    code !== 0 &&
      mentionsSavedOutput(line) &&
      'Commands cannot see saved output. Open it with read_file or the grep tool.',
  ];
  return notes.filter((note) => note !== false);
}

const looksForProcesses =
  /(?:^|[;&|(\n]|xargs(?: -\S+)*)\s*(?:p?kill|killall|pgrep|pidof|ps|lsof|fuser|ss|netstat)(?=[\s;&|)]|$)/;

/** A search for a job's process or port finds nothing, which looks as if the job had ended. */
function jobNotes(proposal: CommandProposal, checkout: Checkout): string[] {
  if (!isConfined(proposal) || !looksForProcesses.test(proposal.line)) return [];
  const jobs = jobsOf(checkout).running();
  if (jobs.length === 0) return [];
  const named = jobs.map(({ id, proposal: { line } }) => `${id} (${line.slice(0, 60)})`).join(', ');
  return [`The sandbox keeps commands from seeing or ending background jobs. Use job_kill. Still running: ${named}.`];
}

function describe({ output, code, signal, timedOut }: CommandResult, notes: string[], seconds: number): Outcome {
  const view = { kind: 'command', output, exitCode: timedOut ? null : code, ...(timedOut && { timedOut }) } as const;
  const parts = timedOut
    ? [`Error: timed out after ${seconds} s and was ended. Raise timeout_seconds, or use background: true.`, output]
    : [output.trimEnd(), code === null ? `Ended by ${signal ?? 'a signal'}` : `Exit code ${code}`];
  return { text: [...parts, ...notes].filter(Boolean).join('\n'), view, failed: timedOut };
}
