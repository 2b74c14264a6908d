import { listCommits } from '../checkout/git/commits.ts';
import { describeChanges } from '../checkout/git/patch.ts';
import { compareEntries, type OpenRepository, readEntries, startOf } from '../checkout/git/status.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import type { Model } from '../models/model.ts';
import { openModel } from '../models/open.ts';
import type { RuleSet } from '../policy/rules.ts';
import { isSearchable } from '../policy/verdict.ts';
import { bytesPerToken } from './context/size.ts';
import { prompt } from './context/system.ts';

/** The characters of diff that a request holds: a quarter of the model's context at most. */
const roomIn = ({ contextWindow }: Model) => Math.min(60_000, (contextWindow * bytesPerToken) / 4);

/** The model gets no more than `git_diff` would show it. */
function allowedBy(rules: RuleSet, { settings }: OpenRepository) {
  return (path: string) => isSearchable(path, { tool: 'git_diff', group: 'git' }, rules, settings.mode);
}

/** One request to the model, outside the conversation. */
export async function draftCommitMessage(repository: OpenRepository, rules: RuleSet, session?: string) {
  const { settings, checkout, signal } = repository;
  const [{ staged }, commits] = await Promise.all([readEntries(repository), listCommits(repository, 10)]);
  if (staged.length === 0) throw new Error('Nothing is staged, so there is nothing to describe.');
  const model = await openModel(settings, checkout.config);
  const changes = await describeChanges(repository, staged, ['--cached'], roomIn(model), allowedBy(rules, repository));
  const subjects = commits.map(({ subject }) => subject.slice(0, 200)).join('\n') || '(none)';
  const secrets = secretsOf(checkout);
  await secrets.update();
  const messages = [
    { role: 'user' as const, text: secrets.masker().text(`Recent subjects:\n${subjects}\n\n${changes}`) },
  ];
  const reply = await model.complete({ system: prompt('commit'), messages, tools: [], signal, session });
  const message = reply.text.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
  return { message: message.trim(), usage: reply.usage };
}

/** The message that asks the `reviewer` bot to read the changes since `HEAD`, or since this branch left another. */
export async function reviewRequest(repository: OpenRepository, rules: RuleSet, against: string) {
  const start = await startOf(repository, against);
  const entries = await compareEntries(repository, start);
  const what = against === 'HEAD' ? 'the uncommitted changes' : `this branch against ${against}`;
  if (entries.length === 0) throw new Error('There are no changes to review.');
  const model = await openModel(repository.settings, repository.checkout.config);
  const changes = await describeChanges(repository, entries, [start], roomIn(model), allowedBy(rules, repository));
  const source = `The diff is that of git_diff with the ref ${start.slice(0, 12)}.`;
  return { text: `@reviewer Review ${what}.`, context: `${prompt('review')} ${source}\n\n${changes}` };
}
