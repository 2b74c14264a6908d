import { type CallResult, isWrite, type SessionEvent } from '../../shared/events.ts';
import type { ToolCall } from '../../shared/messages.ts';
import type { Run } from '../pipeline/run.ts';
import type { Ending } from './agent.ts';

/** After how many repeats the model is told, and after how many the turn ends. */
const limits = {
  failure: { tell: 2, end: 3 },
  sameResult: { tell: 3, end: 6 },
  /** A call whose result differs each time may be getting somewhere, so it has longer. */
  sameCall: { tell: 10, end: 15 },
};

/** Times and durations differ from run to run, and are no sign of progress. */
const timings = /\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d(?:\.\d+)?/g;

/** Notices a model that goes round in circles: the same call again and again, or a cycle of calls that gets nowhere. */
export class RepetitionGuard {
  /** For each call: how many steps in a row made it, and how many of those failed. */
  private inARow = new Map<string, { made: number; failed: number }>();
  /** By call and result, how often it has come up since the last progress. */
  private readonly results = new Map<string, number>();
  private readonly actions = new Set<string>();
  private readonly fileVersions = new Set<string>();
  private seq: number;

  constructor(private readonly run: Run) {
    this.seq = run.events.at(-1)?.seq ?? 0;
  }

  /** Called after each step. Tells the model if it repeats itself, and returns an ending if it has not stopped. */
  check(calls: ToolCall[], results: CallResult[]): Ending | undefined {
    const news = this.run.events.slice(this.run.events.findLastIndex(({ seq }) => seq <= this.seq) + 1);
    this.seq = news.at(-1)?.seq ?? this.seq;
    if (news.filter((event) => this.isProgress(event)).length > 0) this.results.clear();

    // Waiting for a background job is done by asking again.
    const made = results.flatMap((result, index) =>
      result.view?.kind === 'command' && result.view.job && result.view.exitCode === null
        ? []
        : [[`${result.tool} ${calls[index]?.arguments}`, result] as const],
    );
    const before = this.inARow;
    this.inARow = new Map();
    let warning: string | undefined;
    for (const [call, { tool, status, text }] of new Map(made)) {
      const row = before.get(call) ?? { made: 0, failed: 0 };
      const now = { made: row.made + 1, failed: status === 'done' ? 0 : row.failed + 1 };
      this.inARow.set(call, now);
      const key = `${call} ${text.replace(timings, '')}`;
      const same = (this.results.get(key) ?? 0) + 1;
      this.results.set(key, same);

      if (now.failed >= limits.failure.end) {
        const message = `Stopped, because the same ${tool} call failed ${now.failed} times in a row. ${text.slice(0, 300)}`;
        return { status: 'failed', message, offer: 'switch_model' };
      }
      const times = Math.max(same, now.made);
      if (same >= limits.sameResult.end || now.made >= limits.sameCall.end) {
        return {
          status: 'limit',
          message: `Paused, because the model made the same ${tool} call ${times} times.`,
          offer: 'continue',
        };
      }
      if (now.failed === limits.failure.tell) {
        warning = `That ${tool} call has now failed twice, and will fail again. Read the error, and make a different call.`;
      } else if (same === limits.sameResult.tell || now.made === limits.sameCall.tell) {
        warning = `You have made the same ${tool} call ${times} times. Do not repeat it: use what you have, and take the next step.`;
      }
    }
    if (warning) this.run.record({ type: 'note', title: 'Told the model that it repeats itself', text: warning });
  }

  /**
   * A message from the user, a command or an outside call that is new in this turn, or a file in a state that it has not
   * had in this turn. Reverting an edit is no progress.
   */
  private isProgress(event: SessionEvent): boolean {
    if (event.type === 'proposed' && event.proposal.kind !== 'read' && event.proposal.kind !== 'changes') {
      const action = JSON.stringify(event.proposal);
      return !this.actions.has(action) && Boolean(this.actions.add(action));
    }
    if (!isWrite(event)) return event.type === 'user' && event.thread === this.run.speaker.thread;
    const isNew = event.files.some(({ path, after }) => !this.fileVersions.has(`${path} ${after}`));
    for (const { path, before, after } of event.files)
      this.fileVersions.add(`${path} ${before}`).add(`${path} ${after}`);
    return isNew;
  }
}
