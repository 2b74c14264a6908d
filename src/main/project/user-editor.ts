import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parse } from 'node:path';
import type { Place } from '../../shared/places.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { splitWords } from '../checkout/shell/words.ts';
import type { Config } from '../config/config.ts';
import { localHost } from '../host/local/index.ts';
import { windowsLaunch } from '../host/local/windows.ts';
import { parseAddress } from '../host/ssh/address.ts';

interface EditorKind {
  programs: string[];
  args: string[];
  /** The arguments for a file behind SSH, if it can open one. */
  remote?: string[];
}

const vsCodeArguments = ['--goto', '{file}:{line}:{column}'];

/** Editors that have a window of their own, in the order in which they are looked for. */
const editorKinds: EditorKind[] = [
  {
    programs: ['code', 'cursor', 'windsurf', 'codium', 'code-insiders'],
    args: vsCodeArguments,
    remote: ['--remote', 'ssh-remote+{host}', ...vsCodeArguments],
  },
  { programs: ['zed', 'zeditor'], args: ['{file}:{line}:{column}'], remote: ['ssh://{host}{file}'] },
  { programs: ['subl'], args: ['{file}:{line}:{column}'] },
  { programs: ['idea', 'webstorm', 'pycharm', 'goland', 'clion', 'rustrover'], args: ['--line', '{line}', '{file}'] },
  { programs: ['gvim', 'mvim'], args: ['+{line}', '{file}'] },
];

const advice = 'Name yours in Settings, under General, such as "code" or "kitty nvim +{line} {file}".';

/** An editor's command usually hands the file to its window and ends. One that fails does so within this time. */
const startMs = 1500;

const kindOf = (program: string) => editorKinds.find(({ programs }) => programs.includes(parse(program).name));

function wordsOf(line = ''): string[] {
  const split = splitWords(line);
  return 'words' in split ? split.words : [];
}

/** The `editor` setting, or else a known editor: that of `VISUAL` or `EDITOR`, or the first one on the PATH. */
function candidates(config: Config): string[][] {
  const { editor } = config.settings;
  if (editor) return [wordsOf(editor)];
  const preferred = [config.env.VISUAL, config.env.EDITOR].map((line) => wordsOf(line)[0] ?? '').filter(kindOf);
  return [...preferred, ...editorKinds.flatMap(({ programs }) => programs)].map((program) => [program]);
}

function argumentsFor([program = '', ...given]: string[], remote: boolean): string[] {
  const kind = kindOf(program);
  const complete = given.some((word) => word.includes('{file}'));
  const args = complete ? given : [...given, ...((remote ? kind?.remote : kind?.args) ?? ['{file}'])];
  if (!remote || args.some((word) => word.includes('{host}'))) return args;
  throw new Error(`${program} cannot open a file over SSH. Use VS Code or Zed, or put {host} in the editor setting.`);
}

/** Starts the editor on this computer, where it outlives Tenon. `config` is the user's: no project chooses the program. */
export async function openInUserEditor(
  config: Config,
  checkout: Checkout,
  { path: file, line, column }: Required<Place>,
) {
  const { host } = checkout;
  const here = host.remote ? localHost(config.env, config.home) : host;
  const commands = candidates(config);
  const found = await here.which(commands.map(([program = '']) => program));
  const [program, command] = [found.find(Boolean), commands[found.findIndex(Boolean)]];
  if (!program || !command) {
    const { editor } = config.settings;
    throw new Error(
      `${editor ? `The editor "${editor}" was not found` : 'No editor was found'} on the PATH. ${advice}`,
    );
  }
  const values: Record<string, unknown> = { file, line, column, host: host.remote && parseAddress(checkout.id).name };
  const args = argumentsFor(command, host.remote).map((word) =>
    word.replace(/\{(file|line|column|host)\}/g, (_, name: string) => String(values[name])),
  );
  const env = await here.environment();
  const launch = windowsLaunch(program, args, env);
  const options = { env, cwd: here.machine.home, detached: true, windowsVerbatimArguments: launch.verbatim };
  const child = spawn(launch.program, launch.args, { ...options, stdio: 'ignore' });
  child.unref();
  await once(child, 'spawn');
  const [code] = await once(child, 'exit', { signal: AbortSignal.timeout(startMs) }).catch(() => [0]);
  if (code) throw new Error(`${command[0]} ended with code ${code}. ${advice}`);
}
