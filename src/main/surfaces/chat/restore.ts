import type { Restoration, RestoreAnswer } from '../../../shared/changes.ts';
import { count } from '../../../shared/format.ts';
import type { RestoreChoice } from '../../../shared/undo.ts';
import type { TerminalChat } from './chat.ts';
import { drawDiff } from './draw/proposal.ts';
import { accent, barred, inline, marked, paint, shown } from './draw/text.ts';

async function askAbout(chat: TerminalChat, { uncertain, conflicts }: Restoration): Promise<RestoreAnswer | undefined> {
  const answer: RestoreAnswer = { uncertain: [], overwrite: [] };
  if (uncertain.length > 0) {
    chat.say(`You or another session may have changed these:\n${uncertain.map(inline).join('\n')}`, 'warning');
    const agreed = await chat.confirm(`Take back ${count(uncertain.length, 'such file')} as well?`);
    if (agreed === undefined) return undefined;
    if (agreed) answer.uncertain = uncertain;
  }
  for (const { reason, diff } of conflicts) {
    chat.print(({ width }) => [
      ...marked(accent('◆ '), `${paint.bold(inline(diff.path))}: ${shown(reason)}`, width),
      ...barred((inner) => drawDiff(diff, inner), width, accent),
    ]);
    const agreed = await chat.confirm(`Overwrite ${inline(diff.path)} like this? /redo brings it back.`);
    if (agreed === undefined) return undefined;
    if (agreed) answer.overwrite.push(diff.path);
  }
  return answer;
}

/** The user's choice about an undo that has written nothing yet. Absent if they back out. */
async function choose(chat: TerminalChat, question: Restoration): Promise<RestoreChoice | undefined> {
  const { uncertain, conflicts, refs, text } = question;
  if (uncertain.length + conflicts.length > 0) return askAbout(chat, question).then((answer) => answer && { answer });
  chat.say(text, 'warning');
  if (refs.length > 0 && (await chat.confirm('Put the git refs back?'))) return { refs: true };
  return (await chat.confirm('Pass over this one, so that the next try goes to the one before?'))
    ? { skip: true }
    : undefined;
}

/** Runs an undo, a redo or a rewind, asking first about work that could be lost. Returns whether it was done. */
export async function runRestore(
  chat: TerminalChat,
  request: (choice: RestoreChoice) => Promise<Restoration>,
): Promise<boolean> {
  let outcome = await request({});
  if (!outcome.done) {
    const choice = await choose(chat, outcome);
    if (choice) outcome = await request(choice);
    else outcome.text = 'Nothing was changed.';
  }
  chat.say(outcome.text);
  if (outcome.done && outcome.refs.length > 0) chat.say('To put those back too, give /undo again.');
  return outcome.done;
}
