import type { LinkStatus, SshQuestion } from '../../../shared/protocol/ssh.ts';
import type { TerminalChat } from './chat.ts';
import { shown, wrap } from './draw/text.ts';
import { type MenuSpec, no, yes } from './menu.ts';

const consent = [
  { ...yes, value: 'yes' },
  { ...no, value: null },
];

function menuSpecOf({ kind, text, again }: SshQuestion): MenuSpec<string | null> {
  const title = (width: number) => wrap(shown(again ? `That did not work.\n${text}` : text), width);
  if (kind !== 'secret') return { title, choices: kind === 'notice' ? [] : consent };
  return {
    title,
    choices: [],
    free: { placeholder: 'It is not shown', value: (typed) => typed, secret: true },
  };
}

function showConnection(chat: TerminalChat, { state, host, problem = '' }: LinkStatus) {
  if (state === 'connected' || state === 'down') chat.progress.delete(host);
  else chat.progress.set(host, { id: host, label: `Reconnecting to ${host}…` });
  if (state === 'down') chat.say(`The connection to ${host} is down. ${problem} /reconnect tries again.`, 'warning');
  chat.changed();
}

/** Shows the state of a remote project's connection, and asks what ssh wants to know when it signs in again. */
export async function watchSshConnection(chat: TerminalChat): Promise<void> {
  const { client } = chat;
  const asked = new Map<string, AbortController>();
  client.on('ssh/changed', (status) => showConnection(chat, status));
  client.on('ssh/questions', ({ questions }) => {
    for (const [id, withdrawn] of asked) if (!questions.some((each) => each.id === id)) withdrawn.abort();
    for (const question of questions.filter(({ id }) => !asked.has(id))) {
      const withdrawn = new AbortController();
      asked.set(question.id, withdrawn);
      void chat.act(async () => {
        const answer = (await chat.ask(menuSpecOf(question), withdrawn.signal)) ?? null;
        if (!withdrawn.signal.aborted) await client.request('ssh/answer', { id: question.id, answer });
      });
    }
  });
  await client.request('ssh/attend', { present: true });
}
