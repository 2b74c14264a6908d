import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { SessionEvent } from '../../../shared/events.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { EngineOptions } from '../../engine/engine.ts';
import { connectToProject, requireModel, withClient } from '../cli/connect.ts';
import type { Options } from '../options.ts';
import { expandCommand, runTurn } from '../prompt.ts';
import type { EvalCase } from './suite.ts';
import { callsOf } from './tool-names.ts';
import { type TracedCall, traceOf } from './trace.ts';

export interface CaseResult {
  id: string;
  name: string;
  passed: boolean;
  /** Why it failed. */
  problems: string[];
  calls: TracedCall[];
  duration: number;
}

export interface EvalRun {
  options: Options;
  engine: Partial<EngineOptions>;
  signal: AbortSignal;
}

/** `clarify` is available, so that a row can expect it, but no question waits. */
const audience = { approvals: false, questions: 'defer' } as const;

interface Trial {
  client: Client;
  workspace: string;
  session: string;
}

/** Each row has an engine, a folder and a session of its own, so nothing that one starts or writes reaches the next. */
async function inTrial<Result>({ fixture }: EvalCase, run: EvalRun, work: (trial: Trial) => Promise<Result>) {
  const scratch = await mkdtemp(join(tmpdir(), 'tenon-eval-'));
  const options = { ...run.options, workspace: join(scratch, basename(fixture ?? 'project')) };
  const inSession = async (client: Client) => {
    const workspace = await connectToProject(client, options, 'trial');
    const { id: session } = await client.request('sessions/create', { workspace });
    return work({ client, workspace, session }).finally(() => client.request('sessions/delete', { session }));
  };
  try {
    const folder = options.workspace;
    await (fixture ? cp(fixture, folder, { recursive: true, verbatimSymlinks: true }) : mkdir(folder));
    return await withClient(options, inSession, run.engine);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The names in the table that `/tools` gives for the row's project. */
export function toolsOfCase(row: EvalCase, run: EvalRun): Promise<string[]> {
  return inTrial(row, run, async ({ client, session }) => {
    const { markdown } = await client.request('commands/run', { session, name: 'tools', audience });
    return markdown?.match(/(?<=^\| `)[^`]+/gm) ?? [];
  });
}

/** `unfinished` says why a turn did not end well. */
async function runPrompts({ client, workspace, session }: Trial, prompts: string[], signal: AbortSignal) {
  await requireModel(client, workspace);
  const events: SessionEvent[] = [];
  for (const text of prompts) {
    const prompt = { text, context: await expandCommand(client, { workspace }, text), audience };
    const { status, message } = await runTurn(client, session, prompt, signal, (event) => events.push(event));
    if (status !== 'done') return { events, unfinished: message ?? 'Stopped.' };
  }
  return { events };
}

export async function runCase(row: EvalCase, run: EvalRun): Promise<CaseResult> {
  const started = performance.now();
  const { events, unfinished } = await inTrial(row, run, (trial) => runPrompts(trial, row.prompts, run.signal));
  const calls = traceOf(events);
  const called = calls.map((call) => call.tool_name);
  const problems = unfinished ? [unfinished] : [];
  for (const name of row.expected)
    if ((await callsOf(name, called)).length === 0) problems.push(`${name} was expected, and not called.`);
  for (const name of row.forbidden)
    for (const tool of await callsOf(name, called)) problems.push(`${tool} was forbidden, and called.`);
  const duration = Math.round(performance.now() - started);
  return { id: row.id, name: row.name, passed: problems.length === 0, problems, calls, duration };
}
