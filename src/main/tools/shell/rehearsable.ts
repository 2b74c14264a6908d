import type { CommandProposal } from '../../../shared/proposal.ts';
import { type CommandResult, isConfined, sandboxNotes } from '../../checkout/shell/shell.ts';
import { isWithin } from '../../host/paths.ts';
import { analyse } from '../../policy/command/analyse.ts';
import { resolvePath } from '../../policy/command/paths.ts';
import type { Outcome, Rehearsable, ToolContext } from '../tool.ts';

const wayOut = 'run it again with rehearse: false';

const notes = {
  failed: `This was a rehearsal, in which the home folder is hidden. Only if that caused the failure, ${wayOut}.`,
  temporary: `This was a rehearsal, so what it wrote to /tmp is gone. If a later command needs that, ${wayOut}.`,
  cutOff: 'This was a rehearsal, so nothing that it changed was kept.',
};

/** Some models send `rehearse: false` with every command, so it counts only where a result has suggested it. */
function wasSuggested(line: string, { events }: ToolContext): boolean {
  const proposed = events.findLast(
    (event) => event.type === 'proposed' && event.proposal.kind === 'command' && event.proposal.line === line,
  );
  const call = proposed?.type === 'proposed' && proposed.call;
  return events.some((event) => event.type === 'result' && event.call === call && event.text.includes(wayOut));
}

function whyNotRehearsed(proposal: CommandProposal, context: ToolContext, wanted?: boolean): string | undefined {
  if (!isConfined(proposal)) return 'it does not run in the sandbox';
  if (proposal.network) return 'it needs the network';
  if (proposal.background) return 'it runs in the background';
  if (context.settings.disable.includes('files')) return 'the tools that read files are switched off';
  return wanted === false && wasSuggested(proposal.line, context) ? 'a rehearsal of it was not enough' : undefined;
}

/** What the line names outside the project: paths, and programs from the PATH. */
async function namesIn(line: string, { checkout: { host, root } }: ToolContext) {
  const { parts, reads } = await analyse(line);
  const words = [...parts.flatMap((part) => part.words), ...reads].map(({ text }) => text.replace(/^--[\w-]+=/, ''));
  const paths = words.filter((word) => /^(?:[/~]|\.\.|\$\{?HOME)/.test(word) && !/[\0\n]/.test(word));
  const named = paths
    .map((path) => resolvePath(path, { home: host.machine.home, cwd: root }))
    .filter((path) => !isWithin(path, root));
  const programs = parts.flatMap(({ words: [first] }) => (first && /^\w[\w.+-]*$/.test(first.text) ? first.text : []));
  return { named, programs: [...new Set(programs)] };
}

interface RehearsableOptions {
  /** The call's `rehearse`. */
  wanted?: boolean;
  timeoutMs: number;
  describe(result: CommandResult, notes: string[]): Outcome;
}

export function rehearsableOf(
  proposal: CommandProposal,
  context: ToolContext,
  options: RehearsableOptions,
): Rehearsable {
  const { checkout, settings, signal } = context;
  const { wanted, timeoutMs, describe } = options;
  const whyNot = whyNotRehearsed(proposal, context, wanted);
  if (whyNot && proposal.dryRun) throw new Error(`This cannot be rehearsed: ${whyNot}. Nothing was run.`);
  return {
    whyNot,
    async rehearse(command) {
      const [{ rehearse }, names] = await Promise.all([
        import('../../checkout/rehearsal/rehearse.ts'),
        namesIn(command.line, context),
      ]);
      const onOutput = (text: string) => context.output(text);
      const rehearsed = await rehearse(command, {
        checkout,
        settings,
        signal,
        timeoutMs,
        onOutput,
        readDenials: context.readDenials(),
        ...names,
      });
      if ('whyNot' in rehearsed) return rehearsed;
      const { result, held, usedTemporary } = rehearsed;
      const isCutOff = result.timedOut || signal.aborted;
      const advice = [
        result.code !== 0 &&
          /no such file|not found|cannot find|no module|ENOENT|permission denied/i.test(result.output) &&
          notes.failed,
        usedTemporary && /\/tmp\b|TMPDIR/.test(command.line) && notes.temporary,
      ];
      const said = isCutOff ? [notes.cutOff] : command.dryRun ? [] : advice.flatMap((note) => note || []);
      return { outcome: describe(result, [...sandboxNotes(result), ...said]), held };
    },
  };
}
