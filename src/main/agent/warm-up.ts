import { shellOf } from '../checkout/shell/shell.ts';
import type { ToolSpec } from '../models/model.ts';
import type { Run } from '../pipeline/run.ts';
import { analyse } from '../policy/command/analyse.ts';

/** A reply that is complete sooner than this leaves no time to hide anything. */
const delayMs = 100;

/** What has been made ready in a turn, which is known by its signal. */
const done = new WeakMap<AbortSignal, Set<string>>();

async function warmSandbox({ checkout, settings }: Run): Promise<boolean> {
  const isSandboxed = (settings.shell ?? 'sandboxed') === 'sandboxed';
  // A line with an operator loads the shell's grammar. It is only parsed.
  await Promise.all([isSandboxed && shellOf(checkout).warmUp(), settings.shell !== 'off' && analyse('a | b')]);
  return true;
}

async function warmSearch({ checkout }: Run): Promise<boolean> {
  await checkout.host.warmUpSearch?.();
  return true;
}

async function warmCheckpoint({ checkout, settings, signal }: Run): Promise<boolean> {
  if (settings.mode !== 'build') return false;
  const { historyOf } = await import('../checkout/history/history.ts');
  await historyOf(checkout).warmUp(signal);
  return true;
}

/** For the file that the model has read last. One server a turn, as a model may look at many packages and change none. */
async function warmLanguageServer({ checkout, settings, events, signal }: Run): Promise<boolean> {
  if (settings.mode !== 'build' || !settings.diagnostics || settings.disable.includes('lsp')) return false;
  const last = events.findLast((event) => (event.type === 'result' || event.type === 'user') && event.seen);
  const paths = last?.type === 'result' || last?.type === 'user' ? Object.keys(last.seen ?? {}) : [];
  if (paths.length === 0) return false;
  return (await import('../code/lsp/diagnose/warm-up.ts')).startServerFor(checkout, paths, signal);
}

/** Each is for an agent that has that tool, and says whether it is done for this turn. */
const warmUps = [
  { name: 'sandbox', tool: 'run_command', start: warmSandbox },
  { name: 'search', tool: 'grep', start: warmSearch },
  { name: 'checkpoint', tool: 'run_command', start: warmCheckpoint },
  { name: 'language server', tool: 'edit_file', start: warmLanguageServer },
];

/**
 * While the model writes its reply, gets ready what the next call would wait for. Nothing of the reply is used, and a
 * command still gets a scan of its own. A failure is left for the call to meet and report.
 */
export function warmUpDuring<Reply>(reply: Promise<Reply>, run: Run, tools: ToolSpec[]): Promise<Reply> {
  const timer = setTimeout(() => {
    const started = done.get(run.signal) ?? new Set();
    done.set(run.signal, started);
    for (const { name, tool, start } of warmUps) {
      if (started.has(name) || !tools.some((each) => each.name === tool)) continue;
      started.add(name);
      void start(run)
        .catch(() => false)
        .then((isDone) => isDone || started.delete(name));
    }
  }, delayMs);
  return reply.finally(() => clearTimeout(timer));
}
