import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import { count } from '../../../shared/format.ts';
import { parseJson } from '../../../shared/json.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { follow } from '../../checkout/shell/follow.ts';
import { findInterpreter, lineArguments } from '../../checkout/shell/interpreter.ts';
import { HeadAndTail } from '../../checkout/shell/output.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { isRecord } from '../../config/jsonc.ts';
import { pathsOf } from '../../host/paths.ts';
import type { Process } from '../../host/processes.ts';
import type { AuthorizeHost } from '../../network/destination.ts';
import type { Hook } from './definitions.ts';

/** What a hook said. Its `allow` is left out, since that lifts nothing. */
export interface HookAnswer {
  /** Why it blocks. */
  block?: string;
  /** Why the user should be asked. */
  ask?: string;
  /** Why the turn must end. */
  halt?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
  failure?: string;
  input?: Record<string, unknown>;
  output?: unknown;
}

const longestText = 10_000;
const cut = (text: string) =>
  text.length > longestText ? `${text.slice(0, longestText).toWellFormed()}\n[The rest is cut.]` : text;
const text = z.string().trim().transform(cut).nullish();

const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['approve', 'block']).nullish(),
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(['allow', 'deny', 'ask', 'defer']).nullish(),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
    })
    .nullish(),
});

const noReason = 'It gave no reason.';

function answerIn(output: z.output<typeof outputSchema>, stderr: string): HookAnswer {
  const specific = output.hookSpecificOutput ?? {};
  const decision = specific.permissionDecision;
  const reason = specific.permissionDecisionReason || output.reason || stderr || noReason;
  return {
    block: decision === 'deny' || output.decision === 'block' ? reason : undefined,
    ask: decision === 'ask' || decision === 'defer' ? reason : undefined,
    halt: output.continue === false ? output.stopReason || noReason : undefined,
    context: specific.additionalContext || undefined,
    message: output.systemMessage || undefined,
    input: specific.updatedInput ?? undefined,
    output: specific.updatedToolOutput ?? specific.updatedMCPToolOutput ?? undefined,
  };
}

/** Reads a hook's exit code and output as Claude Code does. Only code 2 blocks by itself. */
export function readAnswer(event: string, code: number | null, stdout: string, stderr: string): HookAnswer {
  const json = stdout.startsWith('{') ? parseJson(stdout) : undefined;
  const parsed = isRecord(json) ? outputSchema.safeParse(json) : undefined;
  const answer = parsed?.data ? answerIn(parsed.data, stderr) : {};
  if (code === 2) return { ...answer, block: answer.block ?? (stderr || noReason) };
  if (code !== 0 && !answer.block) {
    const how = code === null ? 'was killed' : `exited with code ${code}`;
    return { ...answer, failure: stderr ? `${how}: ${stderr.slice(-500)}` : how };
  }
  const [issue] = parsed?.error?.issues ?? [];
  if (issue) return { failure: `gave an answer that cannot be used. ${issue.path.join('.')}: ${issue.message}` };
  const printsContext = event === 'UserPromptSubmit' || event === 'SessionStart';
  return !parsed && printsContext && stdout ? { context: cut(stdout) } : answer;
}

interface Surroundings {
  checkout: Checkout;
  settings: Settings;
  signal: AbortSignal;
  authorizeHost?: AuthorizeHost;
}

async function start(hook: Hook, { checkout, settings, authorizeHost }: Surroundings): Promise<Process> {
  const { host } = checkout;
  const root = pathsOf(host.machine.platform).resolve(checkout.root, hook.folder);
  const interpreter = await findInterpreter(host);
  const [program = '', ...args] = hook.args
    ? [hook.command, ...hook.args].map((word) => word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => root))
    : [interpreter.program, ...lineArguments(interpreter, hook.command)];
  const env = { ...hook.env, CLAUDE_PROJECT_DIR: root, TENON_PROJECT_DIR: root };
  const launch = { program, args, cwd: root, stdin: true };
  if (hook.sandboxed) {
    // Only choosing `unsafe` gives up the sandbox. With the shell off, an edited script would run with no card.
    const shell = settings.shell === 'off' ? 'sandboxed' : settings.shell;
    const command = { line: hook.command, authorizeHost };
    return shellOf(checkout).spawn({ ...launch, env, command, python: true, settings: { ...settings, shell } });
  }
  const own = Object.entries(await host.wholeEnvironment()).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return host.spawn({ ...launch, env: { ...Object.fromEntries(own), ...(await host.environment()), ...env } });
}

const longestOutputBytes = 2 ** 24;

/** Runs one hook with `input` on its standard input. It never rejects. */
export async function runHook(hook: Hook, input: object, around: Surroundings): Promise<HookAnswer> {
  const seconds = Math.min(hook.timeout ?? (hook.event === 'UserPromptSubmit' ? 30 : 600), 86_400);
  try {
    const process = await start(hook, around);
    const stderr = new HeadAndTail(longestText / 2, longestText / 2);
    process.stderr.on('data', (chunk: Buffer) => stderr.add(chunk));
    process.stdin?.on('error', () => {}).end(`${JSON.stringify(input)}\n`);
    const { signal } = around;
    const ended = await follow(process, { signal, timeoutMs: seconds * 1000, stdoutBytes: longestOutputBytes });
    if (signal.aborted) return {};
    if (ended.timedOut) return { failure: `did not finish within ${count(seconds, 'second')}` };
    return readAnswer(hook.event, ended.code, ended.stdout.trim(), stderr.text().trim());
  } catch (error) {
    return { failure: `could not start: ${messageOf(error)}` };
  }
}
