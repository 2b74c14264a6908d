import type { Restoration, RestoreAnswer } from '../../../shared/changes.ts';
import { count } from '../../../shared/format.ts';
import { no, yes } from './cards.ts';
import type { TerminalChat } from './chat.ts';
import { drawDiff } from './draw/proposal.ts';
import { accent, barred, inline, marked, paint, shown, wrap } from './draw/text.ts';

function confirm(chat: TerminalChat, question: string): Promise<boolean | undefined> {
  const choices = [
    { ...yes, value: true },
    { ...no, value: false },
  ];
  return chat.ask({ title: (width) => wrap(paint.bold(question), width), choices });
}

async function askAbout(chat: TerminalChat, { uncertain, conflicts }: Restoration): Promise<RestoreAnswer | undefined> {
  const answer: RestoreAnswer = { uncertain: [], overwrite: [] };
  if (uncertain.length > 0) {
    chat.say(`You or another session may have changed these:\n${uncertain.map(inline).join('\n')}`, 'warning');
    const agreed = await confirm(chat, `Take back ${count(uncertain.length, 'such file')} as well?`);
    if (agreed === undefined) return undefined;
    if (agreed) answer.uncertain = uncertain;
  }
  for (const { reason, diff } of conflicts) {
    chat.print(({ width }) => [
      ...marked(accent('◆ '), `${paint.bold(inline(diff.path))}: ${shown(reason)}`, width),
      ...barred((inner) => drawDiff(diff, inner), width, accent),
    ]);
    const agreed = await confirm(chat, `Overwrite ${inline(diff.path)} like this, and lose the later work in it?`);
    if (agreed === undefined) return undefined;
    if (agreed) answer.overwrite.push(diff.path);
  }
  return answer;
}

/** Runs an undo, a redo or a rewind, asking first about work that could be lost. Returns whether it was done. */
export async function runRestore(
  chat: TerminalChat,
  request: (answer?: RestoreAnswer) => Promise<Restoration>,
): Promise<boolean> {
  let outcome = await request();
  if (!outcome.done) {
    const answer = await askAbout(chat, outcome);
    if (answer) outcome = await request(answer);
    else outcome.text = 'Nothing was changed.';
  }
  chat.say(outcome.text);
  return outcome.done;
}
