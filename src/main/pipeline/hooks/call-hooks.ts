import { messageOf } from '../../../shared/errors.ts';
import type { HookEvent } from '../../../shared/settings/hooks.ts';
import type { HookAnswer } from '../../extensions/hooks/process.ts';
import {
  argumentsFrom,
  equivalentsOf,
  hasCounterpart,
  matchedName,
  meetsCondition,
  responseOf,
  type ToolUse,
  textOfOutput,
  toolUseOf,
} from '../../extensions/hooks/tool-input.ts';
import type { Outcome, Prepared, Tool } from '../../tools/tool.ts';
import { Denied } from '../authorize.ts';
import type { Call } from '../run.ts';
import { parseArguments } from '../validate.ts';
import { type HookRequest, haltOf, hooksAt, runHooks, said } from './run-hooks.ts';

/** The hooks around one call. They can refuse it, change its arguments or have the user asked, and never allow it. */
export class CallHooks {
  /** Why a hook wants the user asked. */
  askBecause?: string;
  /** For the model, after the result. */
  readonly notes: string[] = [];
  /** The call that the hooks let through. */
  private passed?: { args: unknown; prepared?: Prepared };

  constructor(
    private readonly call: Call,
    private readonly tool: Tool,
  ) {}

  /** Prepares the call with the arguments that the hooks leave. Throws if one blocks it. */
  async before(given: unknown, prepare: (args: unknown) => Promise<Prepared>): Promise<Prepared> {
    const { tool } = this;
    this.refuseIfHalted();
    // Claude Code has no such tool, so its hooks are shown what the call would do.
    const early = hasCounterpart(tool.name) ? undefined : await prepare(given);
    const answers = await this.run('PreToolUse', given, early);
    this.refuseIfHalted();
    const [block, ask] = [said(answers, 'block'), said(answers, 'ask')];
    if (block) throw new Denied(`A hook blocked this call: ${block}`);
    this.askBecause = ask && `A hook asks first: ${ask}`;

    const updated = answers.findLast(({ input }) => input)?.input;
    const args = updated ? await this.changedArguments(updated, given, early) : given;
    const passed: NonNullable<CallHooks['passed']> = { args };
    this.passed = passed;
    passed.prepared = early && args === given ? early : await prepare(args);
    return passed.prepared;
  }

  /** The call has happened, so nothing that goes wrong here changes its status. */
  async after(outcome: Outcome): Promise<Outcome> {
    const { passed } = this;
    const { run } = this.call;
    this.passed = undefined;
    if (!passed || run.signal.aborted) return outcome;
    const { view, failed, text } = outcome;
    const succeeded = !failed && !(view?.kind === 'command' && !view.job && view.exitCode !== 0);
    try {
      const answers = await (succeeded
        ? this.run('PostToolUse', passed.args, passed.prepared, (use) => ({ tool_response: responseOf(use, outcome) }))
        : this.run('PostToolUseFailure', passed.args, passed.prepared, () => ({ error: text, is_interrupt: false })));
      const block = said(answers, 'block');
      if (block) this.notes.push(`[A hook objects: ${block}]`);
      const output = answers.findLast((answer) => answer.output !== undefined)?.output;
      return output === undefined ? outcome : { ...outcome, text: textOfOutput(output) };
    } catch (error) {
      const text = `The hooks after ${this.tool.name} did not run: ${messageOf(error)}`;
      if (!run.signal.aborted) run.record({ type: 'notice', level: 'warning', text });
      return outcome;
    }
  }

  private refuseIfHalted(): void {
    const halt = haltOf(this.call.run);
    if (halt) throw new Denied(halt);
  }

  private async changedArguments(updated: Record<string, unknown>, given: unknown, early?: Prepared) {
    const { tool } = this;
    const { checkout } = this.call.run;
    const equivalents = early ? equivalentsOf(early, checkout) : [];
    const isSame = ({ input }: ToolUse) =>
      Object.keys(input).every((key) => (updated[key] ?? input[key]) === input[key]);
    if (equivalents.some(isSame)) return given;
    if (equivalents[0])
      throw new Denied(`A hook changed this call in a way that ${tool.name} cannot take. Use ${equivalents[0].tool}.`);
    try {
      const json = JSON.stringify(argumentsFrom(updated, await toolUseOf(tool.name, given, checkout)));
      const { args } = parseArguments(tool, json);
      const now = JSON.stringify(args);
      if (now !== JSON.stringify(given)) this.notes.push(`[A hook changed the arguments to ${now.slice(0, 2000)}]`);
      return args;
    } catch (error) {
      throw new Error(`A hook changed this call. ${messageOf(error)}`);
    }
  }

  private async run(
    event: HookEvent,
    args: unknown,
    prepared: Prepared | undefined,
    more?: (use: ToolUse) => object,
  ): Promise<HookAnswer[]> {
    const { run, id, tool } = this.call;
    const hooks = hooksAt(event, run);
    if (hooks.length === 0) return [];
    const own = await toolUseOf(tool, args, run.checkout);
    const all = prepared && !hasCounterpart(tool) ? equivalentsOf(prepared, run.checkout) : [];
    // A formatter has nothing to do for a file that is gone.
    const equivalents = all.filter(({ deletes }) => !deletes || event === 'PreToolUse');
    const requests: HookRequest[] = [];
    for (const hook of hooks) {
      const matched = equivalents.filter((use) => matchedName(hook, use.tool));
      const inputs: HookRequest['inputs'] = [];
      for (const use of matched.length > 0 ? matched : [own]) {
        const name = matchedName(hook, use.tool);
        if (name && (await meetsCondition(hook, use)))
          inputs.push({ tool_name: name, tool_input: use.input, tool_use_id: id, ...more?.(use) });
      }
      requests.push({ hook, inputs });
    }

    const known = run.events.length;
    const answers = await runHooks(requests, this.call);
    const changed = run.events.slice(known).flatMap((one) => (one.type === 'changed' ? one.files : []));
    const touched = [own, ...equivalents].flatMap(({ path }) => changed.find((file) => file.path === path)?.path ?? []);
    if (touched[0]) this.notes.push(`[A hook changed ${touched.join(', ')}. Read it again before you edit it.]`);
    const context = said(answers, 'context');
    if (context) this.notes.push(`[From a hook: ${context}]`);
    return answers;
  }
}
