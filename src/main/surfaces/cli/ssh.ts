import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SshQuestion } from '../../../shared/protocol/ssh.ts';
import { say, stripControls } from './print.ts';

/** Ctrl+C and the end of input decline. */
async function readLine(prompt: string, hidden: boolean, signal: AbortSignal): Promise<string | null> {
  const output = hidden ? new Writable({ write: (_, __, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (hidden) process.stderr.write(prompt);
  const closed = new Promise<null>((resolve) => lines.once('close', () => resolve(null)));
  const line = await Promise.race([lines.question(prompt, { signal }).catch(() => null), closed]);
  lines.close();
  if (hidden) say('');
  return line;
}

async function ask({ kind, text, again }: SshQuestion, signal: AbortSignal): Promise<string | null> {
  if (again) say('That did not work.');
  if (kind === 'secret') return readLine(`${stripControls(text)} `, true, signal);
  say(text);
  if (kind === 'notice') return null;
  const line = await readLine(kind === 'hostKey' ? 'Trust this host? (yes/no) ' : 'Continue? (yes/no) ', false, signal);
  return line?.trim().toLowerCase() === 'yes' ? 'yes' : null;
}

/** Shows ssh's questions to the person at the terminal for as long as `work` runs. */
export async function withSshQuestions<Result>(client: Client, work: () => Promise<Result>): Promise<Result> {
  let shown: { id: string; withdraw: AbortController } | undefined;
  const stopListening = client.on('ssh/questions', ({ questions }) => {
    const question = questions.at(-1);
    if (question?.id === shown?.id) return;
    shown?.withdraw.abort();
    shown = question && { id: question.id, withdraw: new AbortController() };
    if (!question || !shown) return;
    ask(question, shown.withdraw.signal)
      .then((answer) => client.request('ssh/answer', { id: question.id, answer }))
      .catch(() => client.request('ssh/answer', { id: question.id, answer: null }));
  });
  await client.request('ssh/attend', { present: true });
  try {
    return await work();
  } finally {
    await client.request('ssh/attend', { present: false });
    stopListening();
  }
}
