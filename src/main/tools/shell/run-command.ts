import { z } from 'zod';
import { mentionsSavedOutput } from '../../checkout/saved-output.ts';
import { jobsOf } from '../../checkout/shell/jobs.ts';
import { type CommandResult, shellOf } from '../../checkout/shell/shell.ts';
import { defineTool, type Outcome } from '../tool.ts';
import { describeJob } from './jobs.ts';

const defaultSeconds = 120;

export const runCommand = defineTool({
  name: 'run_command',
  description:
    'Run a shell command in the project folder. It is sandboxed: no network, and it writes only to the project and /tmp.',
  everyday: true,
  schema: z.object({
    command: z.string().regex(/\S/, 'is empty'),
    timeout_seconds: z.number().positive().max(86_400).optional().describe(`Default ${defaultSeconds}`),
    background: z.boolean().optional().describe('For servers and watchers'),
    network: z.boolean().optional().describe("Ask for the network, also to serve the user's browser"),
    unsandboxed: z.boolean().optional().describe('Ask to leave the sandbox'),
  }),
  async prepare({ command, timeout_seconds: limit, ...options }, context) {
    const { checkout, settings, signal } = context;
    const shell = shellOf(checkout);
    const proposal = await shell.propose({ line: command, ...options }, settings);
    return {
      proposal,
      async apply() {
        if (proposal.background) {
          const job = await jobsOf(checkout).start(proposal, context.session, signal, limit && limit * 1000);
          signal.throwIfAborted();
          return describeJob(job, 'started');
        }
        const seconds = limit ?? defaultSeconds;
        const onOutput = (text: string) => context.output(text);
        const result = await shell.run(proposal, { signal, timeoutMs: seconds * 1000, onOutput });
        const hint = [result.hint, ...shellNotes(command, result, checkout.root)].filter(Boolean).join('\n');
        return describe({ ...result, hint, ...(signal.aborted && { code: null }) }, seconds);
      },
    };
  },
});

const endsInFilter = /[^|]\|&?\s*(tail|head|tee)(?: [^|;&\n'"]*)?\s*$/;
const changesFolder = /(?:^|[;&\n{]|\b(?:then|do)\s)\s*(?:cd|pushd)(?:[ \t]+([^;&|\n]*)|(?=[;&\n]|$))/g;
const endsBySetting =
  /(?:^|[;&\n])\s*(?:(?:export|source|\.|alias|unset|nvm use|conda activate) [^;&|\n]+|\w+=[^\s;&|]*)[\s;]*$/;

/** Corrects what a model often assumes, such as that all commands share one shell. */
function shellNotes(line: string, { code }: CommandResult, root: string): string[] {
  const folders = [...line.matchAll(changesFolder)].map(([, folder = '']) => folder.trim().replace(/["']|\/$/g, ''));
  const filter = endsInFilter.exec(line)?.[1];
  const notes = [
    code === 0 &&
      filter !== undefined &&
      !line.includes('pipefail') &&
      `That is the code of ${filter}, not of the command before it.`,
    folders.some((folder) => folder !== root && folder !== '.') &&
      "The next command starts in the project's root again.",
    endsBySetting.test(line) &&
      'Each command has a new shell, so this setting is gone. Put it in front of the command that needs it.',
    code !== 0 &&
      mentionsSavedOutput(line) &&
      'Commands cannot see saved output. Open it with read_file or the grep tool.',
  ];
  return notes.filter((note) => note !== false);
}

function describe({ output, code, signal, timedOut, hint }: CommandResult, seconds: number): Outcome {
  const view = { kind: 'command', output, exitCode: timedOut ? null : code, ...(timedOut && { timedOut }) } as const;
  const parts = timedOut
    ? [`Error: timed out after ${seconds} s and was ended. Raise timeout_seconds, or use background: true.`, output]
    : [output.trimEnd(), code === null ? `Ended by ${signal ?? 'a signal'}` : `Exit code ${code}`, hint];
  return { text: parts.filter(Boolean).join('\n'), view, failed: timedOut };
}
