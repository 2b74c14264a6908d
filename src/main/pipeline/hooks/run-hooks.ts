import { randomUUID } from 'node:crypto';
import type { HookEvent } from '../../../shared/settings/hooks.ts';
import type { Hook } from '../../extensions/hooks/definitions.ts';
import { type HookAnswer, runHook } from '../../extensions/hooks/process.ts';
import { applyAction } from '../apply.ts';
import { hostAuthorizer } from '../hosts.ts';
import { withCurrentSecrets } from '../masking.ts';
import type { Call, Run } from '../run.ts';
import { waitForWorktree } from '../worktree.ts';

/** A hook, and what it is told besides the common fields: once for each time that it runs. */
export interface HookRequest {
  hook: Hook;
  inputs: Record<string, unknown>[];
}

/** Whom hooks run for: an agent, or one of its calls. */
export type HookCaller = Pick<Call, 'run' | 'approve'> & { id?: string };

/** By the signal of the turn, which all of its agents share. */
const halts = new WeakMap<AbortSignal, string>();

/** Why a hook has ended this turn, if one has. */
export const haltOf = (run: Run): string | undefined => halts.get(run.signal);

function tellOnce(run: Run, text: string, since: number): void {
  const told = run.events.some((event) => event.seq >= since && event.type === 'notice' && event.text === text);
  if (!told) run.record({ type: 'notice', level: 'warning', text });
}

/** The hooks that run at an event. Once in a session, the user is told of those that were meant to and do not. */
export function hooksAt(event: HookEvent, run: Run): Hook[] {
  const hooks = run.extensions.hooks(run.settings).filter((hook) => hook.event === event);
  for (const { state, file, problem } of hooks) {
    if (state === 'untrusted') tellOnce(run, `The hooks in ${file} will run once the project is trusted (--trust).`, 0);
    if (state === 'unsupported') tellOnce(run, `A ${event} hook in ${file} does not run. ${problem}.`, 0);
  }
  return hooks.filter(({ state }) => state === 'on');
}

const permissionModes = { manual: 'default', scoped: 'acceptEdits', auto: 'auto' };

function commonFields({ session, checkout, settings, speaker }: Run, { event }: Hook) {
  return {
    session_id: session,
    // Sessions are in a database. Scripts that open this path find no messages.
    transcript_path: '/dev/null',
    cwd: checkout.root,
    permission_mode: settings.mode === 'build' ? permissionModes[settings.approval] : 'plan',
    hook_event_name: event,
    agent_id: speaker.thread,
    agent_type: speaker.bot ?? (speaker.thread && 'general-purpose'),
  };
}

async function ask({ hook, inputs }: HookRequest, call: Call): Promise<HookAnswer[]> {
  const { run } = call;
  const { checkout, settings, signal } = run;
  const around = { checkout, settings, signal, authorizeHost: hostAuthorizer(call) };
  const answers: HookAnswer[] = [];
  for (const fields of inputs) {
    if (!signal.aborted) answers.push(await runHook(hook, { ...commonFields(run, hook), ...fields }, around));
  }
  return answers;
}

function report({ event, file, command }: Hook, { failure, message, halt }: HookAnswer, run: Run): void {
  const [firstLine = ''] = command.trim().split('\n', 1);
  if (failure) tellOnce(run, `The ${event} hook in ${file} (${firstLine.slice(0, 80)}) ${failure}`, run.turn);
  if (message) run.record({ type: 'notice', level: 'info', text: message });
  if (halt) halts.set(run.signal, `A ${event} hook stopped the turn: ${halt}`);
}

/** Nothing waits for it, so only its failure is of use. */
function startInBackground(request: HookRequest, call: Call): void {
  const { checkout } = call.run;
  const { event, file } = request.hook;
  void ask(request, { ...call, approve: undefined }).then((answers) => {
    const failure = answers.find((answer) => answer.failure)?.failure;
    const text = `The ${event} hook in ${file} ${failure}`;
    if (failure) checkout.notify('workspaces/notice', { workspace: checkout.id, level: 'warning', text });
  });
}

/** Runs hooks side by side, between two checkpoints, so that what they change is undone with the turn. */
export async function runHooks(requests: HookRequest[], caller: HookCaller): Promise<HookAnswer[]> {
  const { run, approve, id = randomUUID() } = caller;
  const call: Call = { run, approve, id, tool: 'run_command', group: 'shell', origin: 'internal' };
  const due = requests.filter(({ inputs }) => inputs.length > 0);
  if (due[0] && run.checkout.worktree) await waitForWorktree(run);
  for (const request of due) if (request.hook.async) startInBackground(request, call);
  const awaited = due.filter(({ hook }) => !hook.async);
  const [first] = awaited;
  if (!first) return [];

  let answers: HookAnswer[][] = [];
  async function apply() {
    const text = awaited.find(({ hook }) => hook.statusMessage)?.hook.statusMessage ?? 'Running hooks';
    const timer = setTimeout(() => run.busy({ text }), 500);
    answers = await Promise.all(awaited.map((request) => ask(request, call)));
    clearTimeout(timer);
    run.busy();
    return { text: '' };
  }
  const line = `${first.hook.event} hooks`;
  const proposal = { kind: 'command', line, folder: '.', shell: run.settings.shell ?? 'sandboxed' } as const;
  await applyAction(withCurrentSecrets({ proposal, apply }, run), call);
  for (const [index, { hook }] of awaited.entries())
    for (const answer of answers[index] ?? []) report(hook, answer, run);
  run.signal.throwIfAborted();
  return answers.flat();
}

/** What the hooks said under one key, each thing once. */
export function said(answers: HookAnswer[], key: 'block' | 'ask' | 'context'): string {
  return [...new Set(answers.flatMap((answer) => answer[key] ?? []))].join('\n');
}
