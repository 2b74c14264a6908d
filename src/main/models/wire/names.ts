import { randomBytes } from 'node:crypto';
import type { ToolCall } from '../../../shared/messages.ts';
import { shortHash } from '../../store/hash.ts';
import type { ModelRequest } from '../model.ts';
import type { Quirks } from '../quirks.ts';

/** An id that every server takes, and always the same one, whichever server made the original. */
export function wireId(id: string, { shortIds }: Quirks): string {
  return (shortIds ? /^[A-Za-z0-9]{9}$/ : /^[\w-]{1,40}$/).test(id) ? id : shortHash(id, 9);
}

export function wireName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, '_').slice(0, 54)}_${shortHash(name, 9)}`;
}

export function newCallId(): string {
  return `call_${randomBytes(9).toString('hex')}`;
}

/** Gives calls their tools' real names, and ids that are new to the conversation: some servers send none, or repeat them. */
export function normaliseCalls(calls: ToolCall[], { tools, messages }: ModelRequest): ToolCall[] {
  const taken = new Set(messages.map((message) => (message.role === 'tool' ? message.call : '')));
  return calls.map((call) => {
    const id = !call.id || taken.has(call.id) ? newCallId() : call.id;
    taken.add(id);
    return { ...call, id, name: tools.find((tool) => wireName(tool.name) === call.name)?.name ?? call.name };
  });
}
