import type { ServerResponse } from 'node:http';
import { Store } from '../../src/main/store/store.ts';
import type { EventBody } from '../../src/shared/events.ts';

const usage = { input: 1200, output: 80, cached: 0 };
const replied = { type: 'reply', finish: 'stop', usage, model: 'scripted' } as const;

function edit(turn: number): EventBody[] {
  const [call, tool] = [`call_${turn}`, 'edit_file'];
  const lines = Array.from({ length: 20 }, (_, line) => `${' -+'[line % 3]}export const value${line} = ${turn};`);
  const file = { path: `src/part${turn}.ts`, before: 'a'.repeat(64), after: 'b'.repeat(64), added: 6, removed: 7 };
  const proposal = { kind: 'changes' as const, files: [{ ...file, hunks: [{ oldStart: 1, newStart: 1, lines }] }] };
  return [
    { ...replied, text: '', calls: [{ id: call, name: tool, arguments: '{}' }] },
    { type: 'proposed', call, tool, proposal },
    { type: 'result', call, tool, status: 'done', text: 'Edited.', view: { kind: 'edit' }, duration: 5 },
  ];
}

function turnOf(turn: number): EventBody[] {
  const prose = 'The **parser** keeps `state` between chunks, so a word may be split anywhere. '.repeat(1 + (turn % 7));
  const code = turn % 4 === 0 ? `\n\n\`\`\`ts\nconst next = parse(${turn});\nreturn next ?? [];\n\`\`\`` : '';
  return [
    { type: 'turn_started', mode: 'build' },
    { type: 'user', text: `Question ${turn}.` },
    ...(turn % 5 === 0 ? edit(turn) : []),
    { ...replied, text: `Answer ${turn}. ${prose}${code}`, calls: [] },
    { type: 'turn_ended', status: 'done', steps: 1, usage, changedFiles: [] },
  ];
}

/** Stores "A long day": 3,000 messages and 300 diffs, with a summary that the model gets instead. */
export function storeLongSession(home: string, workspace: string) {
  const store = new Store(home);
  const { id } = store.sessions.create(workspace);
  store.sessions.rename(id, 'A long day');
  const events = Array.from({ length: 1500 }, (_, index) => turnOf(index + 1)).flat();
  events.push({ type: 'compacted', summary: 'We worked on the parser.', through: events.length });
  for (const [index, event] of events.entries()) store.events.append(id, { ...event, seq: index + 1, at: index * 700 });
  store.close();
}

/** A step of the scripted model that streams words at a steady rate until the client disconnects. */
export function streamForEver(chunksPerSecond: number) {
  return (_: unknown, response: ServerResponse) => {
    const started = performance.now();
    let sent = 0;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const timer = setInterval(() => {
      for (; sent < ((performance.now() - started) * chunksPerSecond) / 1000; sent++) {
        const content = `word${sent}${sent % 60 === 59 ? '\n\n' : ' '}`;
        response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`);
      }
    }, 5);
    response.on('close', () => clearInterval(timer));
    return undefined;
  };
}
