import type { ContentBlock, PromptResponse, StopReason } from '@agentclientprotocol/sdk';
import { UsageError } from '../../../shared/errors.ts';
import { type SessionEvent, type TurnEnd, withoutRewound } from '../../../shared/events.ts';
import { importOffer } from '../../../shared/extensions.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SlashCommand } from '../../../shared/protocol/commands.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import type { Audience, LiveState } from '../../../shared/session.ts';
import { usageOf } from '../../../shared/turns.ts';
import { commandIn } from '../../../shared/typing.ts';
import { EditorCards } from './cards.ts';
import type { Editor } from './editor.ts';
import { type EditorMessage, messageOf } from './message.ts';
import { SessionOptions } from './options.ts';
import { SessionUpdates } from './updates.ts';

/** Trust is no permission request, since some editors grant all of those without asking. */
const trustCommand: SlashCommand = {
  name: 'trust',
  description: "Let the project's own settings start programs and loosen permissions",
};

/** One of the editor's sessions. Its prompts run one after another. */
export class AcpSession {
  readonly updates: SessionUpdates;
  readonly options: SessionOptions;
  private readonly cards: EditorCards;
  private readonly inOrder = oneAtATime();
  private readonly prompts = new Set<AbortController>();
  private running?: { end?: TurnEnd; onIdle?(): void };
  /** The last event that the editor has. Until the session is open, none is passed on. */
  private seq = Infinity;
  /** What the user is told with the next prompt. Before that, some editors have nowhere to show it. */
  private warnings: string[] = [];
  /** The first run's offer to import, which is made once. */
  private offer?: string;

  constructor(
    private readonly tenon: Client,
    readonly editor: Editor,
  ) {
    this.updates = new SessionUpdates(tenon, editor);
    this.options = new SessionOptions(tenon, editor);
    this.cards = new EditorCards(tenon, editor, this.updates);
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  async open(replay: boolean, problems: string[]) {
    const { session, workspace } = this.editor.place;
    const { state, files } = await this.tenon.request('workspaces/trust', { workspace });
    const untrusted = `This project's own settings (${files.slice(0, 3).join(', ')}${files[3] ? ', …' : ''}) are not trusted, so they can only make Tenon stricter. Read them, then type /trust.`;
    this.warnings = state === 'trusted' || files.length === 0 ? problems : [...problems, untrusted];
    const importable = await this.tenon.request('extensions/importable', { workspace, firstRun: true });
    this.offer = importable[0] && `${importOffer(importable)} /import lists them.`;
    const { events, live } = await this.tenon.request('sessions/open', { session });
    this.cards.passOver(live.pending);
    this.seq = events.at(-1)?.seq ?? 0;
    this.updates.cost = replay ? undefined : usageOf(events).cost;
    if (replay) for (const event of withoutRewound(events)) this.updates.show(event, false);
    const options = await this.options.current();
    await this.editor.sent();
    // An editor drops updates for a session until it has the answer that names it.
    setImmediate(() => void Promise.allSettled([this.announceCommands(), this.options.listModels()]));
    return options;
  }

  onEvents(events: SessionEvent[]): void {
    for (const event of events.filter(({ seq }) => seq > this.seq)) {
      this.seq = event.seq;
      if (event.type === 'turn_ended' && this.running) this.running.end = event;
      this.updates.show(event, this.isBusy);
    }
  }

  onLive({ status, pending }: LiveState): void {
    if (this.seq !== Infinity && status !== 'elsewhere') this.cards.follow(pending);
    if (status === 'idle') this.running?.onIdle?.();
  }

  /** `withdrawn` is the request's own signal. It also aborts when the editor goes away. */
  prompt(blocks: ContentBlock[], withdrawn: AbortSignal): Promise<PromptResponse> {
    const cancelled = new AbortController();
    this.prompts.add(cancelled);
    const cancel = () => void this.cancel().catch(() => {});
    withdrawn.addEventListener('abort', cancel);
    return this.inOrder(async (): Promise<PromptResponse> => {
      try {
        const end = cancelled.signal.aborted ? undefined : await this.run(blocks, cancelled.signal);
        return responseTo(end, cancelled.signal.aborted);
      } catch (error) {
        if (cancelled.signal.aborted) return { stopReason: 'cancelled' };
        throw error;
      } finally {
        this.running = undefined;
        this.prompts.delete(cancelled);
        withdrawn.removeEventListener('abort', cancel);
        await this.editor.sent();
      }
    });
  }

  async cancel(): Promise<void> {
    for (const prompt of this.prompts) prompt.abort();
    await this.tenon.request('sessions/stop', { session: this.editor.place.session });
  }

  private async run(blocks: ContentBlock[], cancelled: AbortSignal): Promise<TurnEnd | undefined> {
    const { session, workspace } = this.editor.place;
    const running: NonNullable<AcpSession['running']> = {};
    this.running = running;
    await this.send(messageOf(blocks, this.editor));
    // The cancellation may have come before there was a turn to stop.
    if (cancelled.aborted) await this.tenon.request('sessions/stop', { session });
    const idle = new Promise<void>((resolve) => {
      running.onIdle = resolve;
    });
    const status = (await this.tenon.request('sessions/list', { workspace })).find(({ id }) => id === session)?.status;
    if (status && status !== 'idle' && status !== 'elsewhere') await idle;
    return running.end;
  }

  private async send(message: EditorMessage): Promise<void> {
    const { tenon, editor } = this;
    const { session, workspace } = editor.place;
    const audience: Audience = { approvals: true, questions: editor.capabilities.elicitation?.form ? 'wait' : 'defer' };
    const typed = commandIn(message.text);
    const command = typed && (await this.commands()).find(({ name }) => name === typed.name.toLowerCase());
    for (const warning of this.warnings.splice(0)) if (command !== trustCommand) editor.notice('warning', warning);
    if (this.offer) {
      editor.notice('info', this.offer);
      this.offer = undefined;
      await tenon.request('extensions/import', { workspace, ids: [] });
    }
    if (!command) return void (await tenon.request('sessions/send', { session, ...message, audience }));

    if (message.images.length > 0) throw new UsageError('A command takes no images. Send them in a message.');
    if (command === trustCommand) {
      await tenon.request('workspaces/setTrust', { workspace, trusted: true });
      editor.say('This project is now trusted, until its settings change.');
    } else {
      const attached = message.attachments.map(({ label, text }) => `${label}:\n${text}`);
      const argument = [typed.argument, ...attached].join('\n\n');
      const { markdown } = await tenon.request('commands/run', { session, name: command.name, argument, audience });
      if (markdown) editor.say(markdown);
    }
    await this.announceCommands();
  }

  private async commands(): Promise<SlashCommand[]> {
    const listed = await this.tenon.request('commands/list', { workspace: this.editor.place.workspace });
    return [trustCommand, ...listed.filter(({ name }) => name !== trustCommand.name)];
  }

  private async announceCommands(): Promise<void> {
    const availableCommands = (await this.commands()).map(({ name, description, hint }) => ({
      name,
      description,
      ...(hint && { input: { hint } }),
    }));
    this.editor.send({ sessionUpdate: 'available_commands_update', availableCommands });
  }
}

function responseTo(end: TurnEnd | undefined, cancelled: boolean): PromptResponse {
  if (end?.status === 'failed' && !cancelled) throw new Error(end.message);
  const stopReason: StopReason = cancelled ? 'cancelled' : end?.status === 'limit' ? 'max_turn_requests' : 'end_turn';
  if (!end?.verdict) return { stopReason };
  const { changedFiles, verdict, evidence } = end;
  return { stopReason, _meta: { tenon: { changedFiles, verdict, evidence } } };
}
