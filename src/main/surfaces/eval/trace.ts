import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionEvent } from '../../../shared/events.ts';
import { redactedJson } from '../../config/debug-log.ts';
import { aliases } from '../../tools/aliases.ts';

export interface TracedCall {
  tool_name: string;
  args: unknown;
  result: string;
  success: boolean;
  /** In milliseconds. */
  duration: number;
  timestamp: string;
}

/** Arguments that are not JSON stay as the model wrote them. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json.trim() || '{}');
  } catch {
    return json;
  }
}

/** Every call that got a result, whatever the result, those of sub-agents included. */
export function traceOf(events: SessionEvent[]): TracedCall[] {
  const written = new Map<string, string>();
  return events.flatMap((event) => {
    if (event.type === 'reply')
      for (const call of event.calls) written.set(`${event.thread} ${call.id}`, call.arguments);
    if (event.type !== 'result') return [];
    return {
      tool_name: aliases.get(event.tool) ?? event.tool,
      args: parsed(written.get(`${event.thread} ${event.call}`) ?? ''),
      result: event.text,
      success: event.status === 'done',
      duration: event.duration,
      timestamp: new Date(event.at - event.duration).toISOString(),
    };
  });
}

/** Whatever an id holds, it names one folder directly inside `artifacts`. */
export async function saveTrace(id: string, calls: TracedCall[]): Promise<void> {
  const escaped = (found: string) => `%${found.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const folder = join('artifacts', id.replace(/^\.|[\p{Cc}%/\\:*?"<>|]/gu, escaped));
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'tool_trace.jsonl'), calls.map((call) => `${redactedJson(call)}\n`).join(''));
}
