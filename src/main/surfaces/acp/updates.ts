import type { EventOf, SessionEvent } from '../../../shared/events.ts';
import { evidenceLines } from '../../../shared/evidence.ts';
import { parseJson } from '../../../shared/json.ts';
import type { Proposal } from '../../../shared/proposal.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { toolLabel } from '../../../shared/tool-labels.ts';
import { changeRemarks, troubleOf, verdictRemark } from '../../../shared/wording.ts';
import type { Editor } from './editor.ts';
import { codeContent, ToolCallDrawer } from './tool-calls.ts';

interface OpenCall {
  arguments?: string;
  /** Present once the editor has a row for the call. */
  proposal?: Proposal;
  output?: string;
}

const liveOutputCharacters = 4000;

/** Turns a session's events into the editor's updates, both as they happen and when a session is loaded. */
export class SessionUpdates {
  readonly drawer: ToolCallDrawer;
  private readonly calls = new Map<string, OpenCall>();
  /** What the editor has of the reply that is being streamed. */
  private streamed = { text: '', reasoning: '' };
  private title = '';
  /** What the session has spent, in US dollars. */
  cost?: number;

  constructor(
    private readonly tenon: Client,
    private readonly editor: Editor,
  ) {
    this.drawer = new ToolCallDrawer(tenon, editor);
  }

  /** `prompted` says that the editor's own prompt caused the event, so it has the message and gets the outcome. */
  show(event: SessionEvent, prompted: boolean): void {
    const { editor } = this;
    if (event.type === 'proposed') this.propose(event);
    if (event.type === 'result') this.finish(event);
    if (event.type === 'notice') editor.notice(event.level, event.text);
    if (event.type === 'changed' && event.uncovered?.[0])
      editor.notice('warning', `This cannot be undone: ${event.uncovered.join('; ')}`);
    if (event.type === 'reply') for (const call of event.calls) this.calls.set(call.id, { arguments: call.arguments });
    if (event.type === 'reply' || event.type === 'spent') this.count(event);
    // A sub-agent's calls are shown, and its words come as the result of the call that started it.
    if (event.thread) return;
    if (event.type === 'user' && !prompted) this.showMessage(event);
    if (event.type === 'streamed') this.stream(event);
    if (event.type === 'reply') this.completeReply(event);
    if (event.type === 'discarded' && this.streamed.text) editor.notice('info', 'That reply was broken off.');
    if (['reply', 'discarded', 'turn_ended'].includes(event.type)) this.streamed = { text: '', reasoning: '' };
    if (event.type === 'compacted') editor.notice('info', 'The conversation so far was replaced with a summary.');
    if (event.type === 'checked') this.showChecks(event);
    if (event.type === 'turn_ended') this.showEnd(event, prompted);
  }

  output(call: string, text: string): void {
    const open = this.calls.get(call);
    if (!open?.proposal) return;
    open.output = ((open.output ?? '') + text).slice(-liveOutputCharacters);
    this.editor.send({ sessionUpdate: 'tool_call_update', toolCallId: call, content: [codeContent(open.output)] });
  }

  retitle(title: string): void {
    if (title !== this.title) this.editor.send({ sessionUpdate: 'session_info_update', title });
    this.title = title;
  }

  /** What the editor's row for a running call shows. */
  proposalOf(call: string): Proposal | undefined {
    return this.calls.get(call)?.proposal;
  }

  private showMessage({ text, images = [] }: EventOf<'user'>): void {
    this.editor.send({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text } });
    for (const { hash, mediaType: mimeType } of images) {
      this.editor.send(async () => ({
        sessionUpdate: 'user_message_chunk',
        content: { type: 'image', mimeType, data: await this.tenon.request('sessions/image', { hash }) },
      }));
    }
  }

  private stream({ text, reasoning }: { text: string; reasoning: string }): void {
    const { editor, streamed } = this;
    if (reasoning) editor.send({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: reasoning } });
    if (text && !streamed.text) editor.say(text);
    else if (text) editor.send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    this.streamed = { text: streamed.text + text, reasoning: streamed.reasoning + reasoning };
  }

  private completeReply({ text, reasoning = '' }: EventOf<'reply'>): void {
    const rest = (whole: string, start: string) => (whole.startsWith(start) ? whole.slice(start.length) : '');
    this.stream({ text: rest(text, this.streamed.text), reasoning: rest(reasoning, this.streamed.reasoning) });
  }

  private count(event: EventOf<'reply' | 'spent'>): void {
    const { input, output, cost } = event.usage;
    if (cost !== undefined) this.cost = (this.cost ?? 0) + cost;
    if (event.type !== 'reply' || event.thread || !event.window) return;
    const spent = this.cost === undefined ? undefined : { amount: this.cost, currency: 'USD' };
    this.editor.send({ sessionUpdate: 'usage_update', used: input + output, size: event.window, cost: spent });
  }

  private propose({ call, tool, proposal }: EventOf<'proposed'>): void {
    const open = this.calls.get(call);
    this.calls.set(call, { ...open, proposal });
    const row = { toolCallId: call, name: tool, status: 'in_progress', rawInput: inputOf(open) } as const;
    this.editor.send(async () => {
      const drawn = { ...row, ...(await this.drawer.proposal(proposal)) };
      return open?.proposal
        ? { sessionUpdate: 'tool_call_update', ...drawn }
        : { sessionUpdate: 'tool_call', ...drawn };
    });
  }

  private finish(result: EventOf<'result'>): void {
    const { call: toolCallId, tool, view, thread } = result;
    const open = this.calls.get(toolCallId);
    this.calls.delete(toolCallId);
    if (!open?.proposal) {
      const row = { toolCallId, name: tool, title: toolLabel(tool), rawInput: inputOf(open) };
      this.editor.send({ sessionUpdate: 'tool_call', ...row });
    }
    this.editor.send(async () => ({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      ...(await this.drawer.result(result, open?.proposal)),
    }));
    if (view?.kind === 'todos' && !thread) {
      const entries = view.todos.map(({ content, status }) => ({ content, status, priority: 'medium' as const }));
      this.editor.send({ sessionUpdate: 'plan', entries });
    }
  }

  private showChecks({ seq, results, verdict, evidence }: EventOf<'checked'>): void {
    const lines = results.flatMap(({ checker, summary, findings }) => [
      `${checker}: ${summary}`,
      ...findings.slice(0, 10).map(({ file, line, rule, message }) => `  ${file}:${line} ${rule}: ${message}`),
    ]);
    this.editor.send({
      sessionUpdate: 'tool_call',
      toolCallId: `checks-${seq}`,
      title: verdictRemark(verdict, evidence).text,
      kind: 'other',
      status: verdict === 'red' ? 'failed' : 'completed',
      content: [codeContent([...lines, ...evidenceLines(evidence)].join('\n'))],
    });
  }

  private showEnd(end: EventOf<'turn_ended'>, prompted: boolean): void {
    const { editor } = this;
    const trouble = end.status === 'failed' ? !prompted : end.status === 'interrupted' || end.message;
    if (trouble) editor.notice('warning', troubleOf(end)?.text ?? '');
    // Checks that ran have a row of their own, so only a failure is worth a paragraph in the reply.
    if (end.verdict === 'red' || (end.verdict && editor.capabilities.session?.notices)) {
      const remarks = changeRemarks(end).map(({ text }) => text);
      editor.notice(end.verdict === 'red' ? 'error' : 'info', `${remarks.join('. ')}.`);
    }
  }
}

function inputOf(call: OpenCall | undefined): unknown {
  return call?.arguments === undefined ? undefined : parseJson(call.arguments);
}
