import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { SessionEvent } from '../../../shared/events.ts';
import { type Client, followTurn } from '../../../shared/protocol/client.ts';
import type { EngineOptions } from '../../engine/engine.ts';
import { connectToProject, requireModel, withClient } from '../cli/connect.ts';
import type { Options } from '../options.ts';
import { countedName, type EvalCase } from './suite.ts';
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

/** Runs the prompts in a session that is not kept. `unfinished` says why a turn did not end well. */
async function runPrompts(client: Client, workspace: string, prompts: string[], signal: AbortSignal) {
  const { id: session } = await client.request('sessions/create', { workspace });
  const stop = () => void client.request('sessions/stop', { session }).catch(() => {});
  const events: SessionEvent[] = [];
  signal.addEventListener('abort', stop);
  try {
    for (const text of prompts) {
      const start = () =>
        client.request('sessions/send', { session, text, audience }).then(() => signal.aborted && stop());
      const { end } = await followTurn(client, session, start, (event) => events.push(event));
      if (end.status !== 'done') return { events, unfinished: end.message ?? 'Stopped.' };
    }
    return { events };
  } finally {
    signal.removeEventListener('abort', stop);
    await client.request('sessions/delete', { session });
  }
}

async function runPromptsIn(folder: string, prompts: string[], run: EvalRun) {
  const options = { ...run.options, workspace: folder };
  const work = async (client: Client) => {
    const workspace = await connectToProject(client, options, 'trial');
    await requireModel(client, workspace);
    return runPrompts(client, workspace, prompts, run.signal);
  };
  return withClient(options, work, run.engine);
}

/** Each row has an engine and a folder of its own, so nothing that one starts or writes reaches the next. */
export async function runCase(row: EvalCase, run: EvalRun): Promise<CaseResult> {
  const started = performance.now();
  const scratch = await mkdtemp(join(tmpdir(), 'tenon-eval-'));
  try {
    const folder = join(scratch, basename(row.fixture ?? 'project'));
    await (row.fixture ? cp(row.fixture, folder, { recursive: true, verbatimSymlinks: true }) : mkdir(folder));
    const { events, unfinished } = await runPromptsIn(folder, row.prompts, run);
    const calls = traceOf(events);
    const called = new Set(calls.map((call) => countedName(call.tool_name)));
    const problems = [
      ...(unfinished ? [unfinished] : []),
      ...row.expected.filter((tool) => !called.has(tool)).map((tool) => `${tool} was expected, and not called.`),
      ...row.forbidden.filter((tool) => called.has(tool)).map((tool) => `${tool} was forbidden, and called.`),
    ];
    const duration = Math.round(performance.now() - started);
    return { id: row.id, name: row.name, passed: problems.length === 0, problems, calls, duration };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
