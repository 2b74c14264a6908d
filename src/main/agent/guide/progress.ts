import { isWrite } from '../../../shared/events.ts';
import type { Reply } from '../../../shared/messages.ts';
import type { ToolSpec } from '../../models/model.ts';
import type { Run } from '../../pipeline/run.ts';
import { threadEvents } from '../context/conversation.ts';
import { announcesStep, asksUser, intentOf, listsSteps, showsCode, tellsToWait } from './wording.ts';

/** For each message of the user's. */
const mostReminders = 2;
const reminderTitle = 'Reminded the model to act';

export type RequestProgress = ReturnType<typeof progressOf>;

/** What has been done about the user's latest message. */
export function progressOf(run: Run) {
  const all = threadEvents(run.events, run.speaker.thread);
  const start = all.findLastIndex(({ type }) => type === 'user');
  const events = all.slice(Math.max(0, start));
  const request = events[0]?.type === 'user' ? events[0] : undefined;
  const results = events.filter((event) => event.type === 'result');
  const last = events.at(-1);
  const changedAt = run.events.findLast((event) => isWrite(event) && event.files.length > 0)?.seq ?? 0;
  const waitsForUser = results.some(
    ({ status, view }) => status === 'denied' || (view?.kind === 'question' && !view.answer),
  );
  return {
    answered: events.some(({ type }) => type === 'reply'),
    /** The last thing that the model was told is a reminder. */
    reminded: last?.type === 'note' && last.title === reminderTitle,
    results,
    request: request?.text ?? '',
    intent: request && !run.speaker.thread ? intentOf(request.text) : undefined,
    testCommand: all.find((event) => event.type === 'environment')?.tests?.[0],
    changed: changedAt > (request?.seq ?? 0),
    reminders: events.filter((event) => event.type === 'note' && event.title === reminderTitle).length,
    /** Ending without a change is then what the model should do. */
    mayStop: run.settings.mode !== 'build' || waitsForUser || tellsToWait(request?.text ?? ''),
  };
}

/** Sends back a model that has stopped after only describing its work. Says whether it did. */
export function remindToAct({ text, finish }: Pick<Reply, 'text' | 'finish'>, run: Run): boolean {
  const { intent, changed, results, reminders, mayStop } = progressOf(run);
  if (mayStop || reminders >= mostReminders) return false;
  const onlyWords = showsCode(text) || finish === 'length' || (results.length === 0 && listsSteps(text));
  const reminder =
    intent && !changed && onlyWords && !asksUser(text)
      ? 'No file has been changed: code in a reply does nothing. Read the code if you have not, then make the change with edit_file. If no file should change, give your whole answer again.'
      : announcesStep(text) &&
        'You said what you would do next, but called no tool, so nothing happened. Make the call now.';
  if (reminder) run.record({ type: 'note', title: reminderTitle, text: reminder });
  return Boolean(reminder);
}

const actingTools = ['read_file', 'grep', 'edit_file', 'write_file', 'run_command'];

/**
 * The calls that a local model must choose from, when it is small or was reminded before and has just been reminded.
 * They have only their required arguments, since such a model fills in every one that it is offered.
 */
export function requiredCalls(run: Run, tools: ToolSpec[], small: boolean): ToolSpec[] | undefined {
  const { reminded, reminders } = progressOf(run);
  const offered = tools.filter(({ name }) => actingTools.includes(name));
  if (!reminded || (!small && reminders < 2) || offered.length === 0) return undefined;
  return offered.map(({ parameters, ...tool }) => {
    const { properties, required } = parameters as { properties: Record<string, unknown>; required: string[] };
    const kept = Object.fromEntries(required.map((name) => [name, properties[name]]));
    return { ...tool, parameters: { type: 'object', properties: kept, required, additionalProperties: false } };
  });
}
