import { quoteWords } from '../../checkout/shell/words.ts';
import { type Folder, packageJsonOf, upFrom } from './folders.ts';

const scriptCall =
  /(?<=^|[&;|]\s*)(?:npm run(?:-script)?|(?:pnpm|yarn)(?: run)?|bun run)(?: -s| --silent)? ([\w:.-]+)(?=\s*(?:$|&&|;|\|\|))/g;
const fanOut = /--workspaces\b|\s-ws\b|\bpnpm (-r|--recursive)\b|\bworkspaces (foreach|run)\b|\b(turbo|lerna|nx) /;

function expand(scripts: Record<string, unknown>, name: string, depth = 0): string | undefined {
  if (typeof scripts[name] !== 'string' || depth > 4) return undefined;
  const parts = [`pre${name}`, name, `post${name}`]
    .map((key) => scripts[key])
    .filter((text) => typeof text === 'string');
  // A `cd` or a list that is not joined by `&&` would mean something else beside other commands.
  const grouped = parts.map((text) =>
    (depth > 0 || parts.length > 1) && /\bcd |;|\|\|/.test(text) ? `(${text})` : text,
  );
  return grouped
    .map((text) => text.trim().replace(scriptCall, (call, called) => expand(scripts, called, depth + 1) ?? call))
    .join(' && ');
}

/** All that `npm test` runs, as one line: with `pretest`, `posttest` and the scripts that it calls. '' if there is none. */
export function wholeTestScript(folder: Folder): string {
  const { testScript, scripts } = packageJsonOf(folder);
  return testScript && (expand(scripts, 'test') ?? '');
}

/** The script only starts the tests of the workspace's packages. */
export function startsPackages(folder: Folder): boolean {
  const script = wholeTestScript(folder);
  return fanOut.test(script) && !/&&|;/.test(script);
}

export function isWorkspaceRoot(folder: Folder): boolean {
  return (
    packageJsonOf(folder).configures('workspaces') ||
    folder.names.some((name) => name === 'pnpm-workspace.yaml' || name === 'go.work') ||
    /^\[workspace\]/m.test(folder.manifest('Cargo.toml')) ||
    folder.manifest('pyproject.toml').includes('[tool.uv.workspace]')
  );
}

export const isInWorkspace = (folder: Folder) => upFrom(folder).some(isWorkspaceRoot);

/** After a failure of `runner`, the script leaves something out: a later command, or the runner's other tests. */
export function stopsAtFailure(folder: Folder, runner = /^/): boolean {
  const script = wholeTestScript(folder);
  const rest = script.slice(Math.max(0, script.search(runner)));
  return /&&|--bail\b/.test(rest) || /"bail":\s*(true|[1-9])/.test(folder.manifest('package.json'));
}

/** Runs the whole test script, with more arguments for the command in it that matches `runner`. */
export function scriptWithArguments(folder: Folder, runner: RegExp, args: string[]): string[] {
  const { testScript } = packageJsonOf(folder);
  const commands = (text: string) => text.split(/(\s*(?:&&|\|\||;|\||\)$|\)(?= &&))\s*)/);
  const whole = commands(wholeTestScript(folder));
  const isOnlyAtEnd =
    whole.filter((each) => runner.test(each)).length === 1 && runner.test(commands(testScript).at(-1) ?? '');
  if (isOnlyAtEnd) return ['npm', 'test', '--silent', '--', ...args];
  return [
    'npm',
    'exec',
    '--silent',
    '-c',
    whole.map((each) => (runner.test(each) ? `${each} ${quoteWords(args)}` : each)).join(''),
  ];
}
