import type { Restoration } from '../../../shared/changes.ts';
import { UsageError } from '../../../shared/errors.ts';
import { toolGroups } from '../../../shared/modes.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { type Direction, restoreWith, sameTurn } from '../../../shared/undo.ts';
import { connect } from '../../api/server.ts';
import { merge } from '../../config/jsonc.ts';
import { createEngine, type Engine } from '../../engine/engine.ts';
import type { Tool } from '../../tools/tool.ts';
import { expandCommand } from '../prompt.ts';
import { keepFlags } from '../session-flags.ts';
import { runWithHandlers } from './handlers.ts';
import type { Handlers, RunOptions, RunResult, Tenon, TenonOptions, UndoOptions } from './index.ts';
import { checked, ownTools, runOptions, tenonOptions, undoOptions } from './options.ts';

/** An engine inside another program. It is a client of the protocol, except that it adds the program's tools to sessions directly. */
class Embedded {
  private readonly turns = new Set<Promise<unknown>>();
  private readonly held = new Set<string>();
  private readonly closing = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly client: Client,
    private readonly workspace: string,
    private readonly tools: Tool[],
    private readonly handlers: Handlers,
  ) {}

  run(prompt: string, options: RunOptions = {}): Promise<RunResult> {
    return this.untilClose(this.turn(prompt, options));
  }

  restore(direction: Direction, options: UndoOptions = {}): Promise<Restoration> {
    const work = async () => {
      const { session } = checked(undoOptions, options);
      this.closing.signal.throwIfAborted();
      if (session) await this.ownSession(session);
      const where = { workspace: this.workspace, session };
      return restoreWith(options, (choice, first) =>
        this.client.request(`changes/${direction}`, { ...where, ...sameTurn(direction, first), ...choice }),
      );
    };
    return this.untilClose(work());
  }

  async close(): Promise<void> {
    this.closing.abort(new Error('This Tenon has been closed.'));
    await Promise.allSettled(this.turns);
    await this.engine.close();
    this.client.close();
  }

  /** Makes `close` wait for it. */
  private untilClose<Result>(work: Promise<Result>): Promise<Result> {
    const tracked = work.finally(() => this.turns.delete(tracked));
    this.turns.add(tracked);
    return tracked;
  }

  private async ownSession(id: string) {
    const session = await this.engine.session(id);
    if (session.checkout.id === this.workspace) return session;
    throw new UsageError(`Session ${session.id} belongs to ${session.checkout.id}.`);
  }

  private async turn(prompt: string, options: RunOptions): Promise<RunResult> {
    checked(runOptions, options);
    if (typeof prompt !== 'string' || !prompt.trim()) throw new UsageError('The prompt must be text, and not empty.');
    const { client, workspace, closing } = this;
    const handlers: Handlers = {
      onApproval: options.onApproval ?? this.handlers.onApproval,
      onQuestion: options.onQuestion ?? this.handlers.onQuestion,
      onText: options.onText ?? this.handlers.onText,
      onEvent: options.onEvent ?? this.handlers.onEvent,
    };
    const signal = AbortSignal.any(options.signal ? [options.signal, closing.signal] : [closing.signal]);
    signal.throwIfAborted();

    const session = await this.ownSession(
      options.session ?? (await client.request('sessions/create', { workspace })).id,
    );
    // A second message would join the running turn, and so reach that turn's handlers.
    if (this.held.has(session.id)) throw new UsageError(`Session ${session.id} is still running a turn.`);
    this.held.add(session.id);
    for (const tool of this.tools) session.addedTools.set(tool.name, tool);
    try {
      await keepFlags(client, { workspace, session: session.id }, this.engine.user.launch.flags, false);
      const context = await expandCommand(client, { workspace, session: session.id }, prompt);
      return await runWithHandlers(client, session.id, { text: prompt, context }, handlers, signal);
    } finally {
      for (const { name } of this.tools) session.addedTools.delete(name);
      this.held.delete(session.id);
    }
  }
}

export async function embed(options: TenonOptions): Promise<Tenon> {
  const { toolGroups: chosen, tools = [] } = checked(tenonOptions, options);
  const { approval, mode, model, baseUrl, apiKey, settings = {}, trust, env = process.env } = options;
  const disable = chosen && toolGroups.filter((group) => !chosen.includes(group));
  const own = await ownTools(tools);
  const engine = await createEngine({
    env: apiKey === undefined ? env : { ...env, TENON_API_KEY: apiKey },
    flags: merge(settings, { approval, mode, model, baseUrl, disable }),
    trust,
  });
  const client = connect(engine);
  try {
    const { id } = await client.request('workspaces/open', { location: options.workspace ?? '.' });
    const { problems, invalid } = await client.request('settings/get', { workspace: id });
    if (invalid) throw new UsageError(problems.join('\n'));
    for (const problem of problems) process.emitWarning(problem, 'TenonWarning');
    const embedded = new Embedded(engine, client, id, own, options);
    return {
      run: (prompt, turnOptions) => embedded.run(prompt, turnOptions),
      undo: (choice) => embedded.restore('undo', choice),
      redo: (choice) => embedded.restore('redo', choice),
      close: () => embedded.close(),
    };
  } catch (error) {
    await engine.close();
    client.close();
    throw error;
  }
}
