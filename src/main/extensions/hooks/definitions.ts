import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/errors.ts';
import type { HookStatus } from '../../../shared/extensions.ts';
import { type HookSettings, hookEvents, hookGroupSchema } from '../../../shared/settings/hooks.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Config } from '../../config/config.ts';
import { isRecord, parseJsonc } from '../../config/jsonc.ts';

/** `folder` is where it runs, relative to the project: that folder, or the one above it whose settings name the hook. */
export type Hook = HookStatus & Omit<HookSettings, 'command'> & { env: Record<string, string>; folder: string };

interface HookSource {
  file: string;
  /** The model can edit the scripts that a project's hooks run. */
  sandboxed: boolean;
  values: Record<string, unknown>;
}

const hookFile = /^(\.\.\/)*(\.tenon\/config|\.claude\/settings(\.local)?)\.json$/;

/** Claude Code takes a matcher of only these characters as a list of names, and any other as a regular expression. */
const listOfNames = /^[\w\s,|-]*$/;

export function matches({ matcher = '' }: Pick<Hook, 'matcher'>, name: string): boolean {
  if (['', '*'].includes(matcher.trim())) return true;
  if (!listOfNames.test(matcher)) return new RegExp(matcher).test(name);
  return matcher.split(/[|,]/).some((listed) => listed.trim() === name);
}

function whyUnsupported(event: string, matcher: string | undefined, { type, command }: HookSettings) {
  if (!hookEvents.some((known) => known === event)) return `Tenon has no event ${event}`;
  if (type !== 'command') return `Tenon runs only hooks of the type command, not ${type}`;
  if (!command?.trim()) return 'It has no command';
  try {
    matches({ matcher }, '');
  } catch {
    return 'Its matcher is not a valid regular expression';
  }
}

/** A mistake in one hook must not take the guards beside it away. */
function oneHookEach(group: unknown): unknown[] {
  if (!isRecord(group) || !Array.isArray(group.hooks)) return [group];
  return group.hooks.map((hook: unknown) => ({
    ...group,
    hooks: [isRecord(hook) && typeof hook.timeout === 'string' ? { ...hook, timeout: Number(hook.timeout) } : hook],
  }));
}

function hooksIn({ file, sandboxed, values }: HookSource, problems: string[]): Hook[] {
  const variables = Object.entries(isRecord(values.env) ? values.env : {});
  const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]));
  const folder = /^(\.\.\/)*/.exec(file)?.[0] || '.';
  if (values.hooks !== undefined && !isRecord(values.hooks)) problems.push(`${file}: hooks must be listed by event.`);
  return Object.entries(isRecord(values.hooks) ? values.hooks : {}).flatMap(([event, groups]) =>
    [groups]
      .flat()
      .flatMap(oneHookEach)
      .flatMap((given) => {
        const { data: group, error } = hookGroupSchema.safeParse(given);
        const [issue] = error?.issues ?? [];
        if (issue)
          problems.push(
            `${file}: a ${event} hook is left out. ${String(issue.path.at(-1) ?? event)}: ${issue.message}`,
          );
        return (group?.hooks ?? []).map((hook): Hook => {
          const problem = whyUnsupported(event, group?.matcher, hook);
          const about = { event, matcher: group?.matcher, file, sandboxed, env, folder, problem };
          return { ...hook, ...about, command: hook.command ?? '', state: problem ? 'unsupported' : 'on' };
        });
      }),
  );
}

/** A change elsewhere leaves them running. Otherwise a command could switch a guard off by making `.agents/x`. */
function isTrusted(file: string, { trust }: Config): boolean {
  const folder = `${dirname(file)}/`;
  return trust.state === 'trusted' || Boolean(trust.changed?.every((path) => !path.startsWith(folder)));
}

/**
 * The hooks of every settings file, which add up. `claudeSettings` is the user's own file of Claude Code, and `settings`
 * are those in effect, where a program may have added more.
 */
export function readHooks(config: Config, claudeSettings: { file: string; text?: string }, settings: Settings) {
  const problems: string[] = [];
  function source(file: string, text = '', sandboxed = false): HookSource[] {
    try {
      return /hooks/i.test(text) ? [{ file, sandboxed, values: parseJsonc(text, file) }] : [];
    } catch (error) {
      problems.push(`${messageOf(error)}. Its hooks do not run.`);
      return [];
    }
  }
  const isLaunched = ([event]: [string, unknown]) => config.view().origins[`hooks.${event}`] === 'launch';
  const launched = Object.fromEntries(Object.entries(config.settings.hooks).filter(isLaunched));
  const projectFiles = [...config.projectFiles.keys()].filter((path) => hookFile.test(path));
  const sources: HookSource[] = [
    ...source(join(config.home, 'config.json'), config.userFiles.get('config.json')),
    ...source(claudeSettings.file, claudeSettings.text),
    { file: "the program's settings", sandboxed: false, values: { hooks: launched } },
    ...projectFiles.flatMap((file) => source(file, config.projectFiles.get(file), true)),
    { file: "the session's settings", sandboxed: true, values: { hooks: settings.hooks } },
  ];

  const isOff = ({ sandboxed }: Hook) =>
    config.fence || sources.some((one) => one.values.disableAllHooks === true && (sandboxed || !one.sandboxed));
  const hooks = new Map<string, Hook>();
  for (const hook of sources.flatMap((one) => hooksIn(one, problems))) {
    const waits = projectFiles.includes(hook.file) && !isTrusted(hook.file, config);
    const state = hook.state !== 'on' ? hook.state : isOff(hook) ? 'off' : waits ? 'untrusted' : 'on';
    const identity = JSON.stringify([
      hook.event,
      hook.matcher,
      hook.type,
      hook.command,
      hook.args,
      hook.if,
      hook.folder,
    ]);
    if (!hooks.has(identity)) hooks.set(identity, { ...hook, state });
  }
  // Claude Code's files have events that mean nothing here. In Tenon's own, an unknown event is a slip.
  const misspelled = [...hooks.values()].filter(({ problem, file }) => problem && file.endsWith('config.json'));
  problems.push(...misspelled.map(({ file, event, problem }) => `${file}: a ${event} hook does not run. ${problem}.`));
  return { hooks: [...hooks.values()], problems };
}
