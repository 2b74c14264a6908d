import { setImmediate } from 'node:timers/promises';
import { type GitStatus, readStatus } from '../../checkout/git/git.ts';
import { currentBranch } from '../../checkout/git/repository.ts';
import { findInterpreter } from '../../checkout/shell/interpreter.ts';
import { jobsOf } from '../../checkout/shell/jobs.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { type Folder, folderReader, has, packageJsonOf } from '../../code/checks/folders.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { openModel } from '../../models/open.ts';
import type { Run } from '../../pipeline/run.ts';
import { threadEvents } from './conversation.ts';

/** A large repository must not hold up the first request. */
const gitStatusMs = 1500;
const systemNames: Partial<Record<NodeJS.Platform, string>> = { linux: 'Linux', darwin: 'macOS', win32: 'Windows' };

/** Names come from the project, so an unusual one is quoted and cannot pass for a sentence of the prompt. */
const quoted = (name: string) => (/^[\w@+./-]{1,80}$/.test(name) ? name : JSON.stringify(name.slice(0, 80)));

function listed(names: string[], bytes: number): string {
  let room = bytes;
  const shown = names.map(quoted).filter((name) => {
    room -= Buffer.byteLength(name) + 2;
    return room >= 0;
  });
  return shown.join(', ') + (shown.length < names.length ? ` and ${names.length - shown.length} more` : '');
}

const worktreeLine =
  'Worktree: this folder is yours alone, and the user merges its files, committed or not. What is uncommitted now is their work, so do not reset or clean it away. Git cannot stash here, or make or move another branch';

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The command lines that a person would type to run the tests of the project in `folder`. */
function testCommands(folder: Folder, makefile: string): string[] {
  const lockFiles = { pnpm: /^pnpm-lock\.yaml$/, yarn: /^yarn\.lock$/, 'bun run': /^bun\.lockb?$/ };
  const manager = Object.entries(lockFiles).find(([, name]) => has(folder, name))?.[0] ?? 'npm';
  const runner = has(folder, /^uv\.lock$/) ? 'uv run ' : has(folder, /^poetry\.lock$/) ? 'poetry run ' : '';
  const usesPytest =
    has(folder, /^pytest\.ini$|(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/) ||
    folder.manifest('pyproject.toml').includes('pytest');
  const commands = {
    [`${manager} test`]: Boolean(packageJsonOf(folder).testScript),
    [`${runner}python -m pytest`]: usesPytest,
    'go test ./...': has(folder, /^go\.mod$/),
    'cargo test': has(folder, /^Cargo\.toml$/),
    'mvn test': has(folder, /^pom\.xml$/),
    './gradlew test': has(folder, /^gradlew$/),
    'make test': /^test\s*:/m.test(makefile),
    'bin/test': has(folder, /^bin\/test$/),
    'script/test': has(folder, /^script\/test$/),
  };
  return Object.keys(commands).filter((line) => commands[line]);
}

async function topLevel({ checkout }: Run) {
  const [entries, folder, [makefile]] = await Promise.all([
    checkout.host.scan(checkout.root, { depth: 1, limit: 2000 }),
    folderReader(checkout).folder('.'),
    checkout.host.read([{ path: `${checkout.root}/Makefile`, length: 2 ** 17 }]),
  ]);
  const names = entries
    .filter(({ path }) => path !== '.git')
    .map(({ path, kind }) => (kind === 'folder' ? `${path}/` : path))
    .sort(
      (a, b) =>
        Number(a.startsWith('.')) - Number(b.startsWith('.')) || Number(b.endsWith('/')) - Number(a.endsWith('/')),
    );
  return { names, tests: testCommands(folder, String(makefile?.bytes ?? '')) };
}

/** A `status` shows that the sandbox starts, so the first request need not wait for a trial of it. */
async function describeShell({ checkout, settings }: Run, status?: Promise<GitStatus | undefined>): Promise<string> {
  if (settings.disable.includes('shell')) return 'Commands: none can be run';
  if (settings.shell === 'off') return 'Shell: none. A command is one program with its arguments, and is not sandboxed';
  const starts = async () => Boolean(await status) || (await shellOf(checkout).sandbox.state()).available;
  const [{ kind }, isSandboxed] = await Promise.all([
    findInterpreter(checkout.host),
    settings.shell !== 'unsafe' && starts().catch(() => false),
  ]);
  if (isSandboxed)
    return `Shell: ${kind}, in a sandbox that writes only to the project and /tmp, and asks the user about each new host`;
  return `Shell: ${kind}, ${settings.shell === 'unsafe' ? 'with no sandbox' : 'but the sandbox cannot start here, so commands may be refused'}`;
}

async function statusInTime({ checkout, settings, signal }: Run): Promise<GitStatus | undefined> {
  // A repository's own settings can make `git status` start a program, which only the sandbox or trust allows.
  const onlyConfined = settings.shell !== 'unsafe' && settings.shell !== 'off';
  if (!onlyConfined && !checkout.config.trusted) return undefined;
  const limit = AbortSignal.any([signal, AbortSignal.timeout(gitStatusMs)]);
  const reading = readStatus({ checkout, settings, signal: limit, onlyConfined });
  return unlessAborted(reading, limit).catch(() => undefined);
}

function describeGit(branch: string | undefined, status: GitStatus | undefined): string {
  if (!branch) return 'Git: not a repository';
  const onBranch = `Git: branch ${quoted(branch)}`;
  if (!status) return onBranch;
  const modified = [...status.staged, ...status.unstaged].map((line) => line.slice(2).replace(/^.* -> /, ''));
  const changed = [...new Set([...modified, ...status.untracked])];
  const conflicts = status.conflicts.map((line) => line.replace(/ \([^(]*$/, ''));
  const state = [
    ...(conflicts.length > 0 ? [`conflicts in ${listed(conflicts, 200)}`] : []),
    ...(changed.length > 0 ? [`uncommitted changes in ${listed(changed, 300)}`] : []),
  ];
  return `${onBranch}, ${state.join(', ') || 'clean'}`;
}

/**
 * Tells the model where it works, once for each conversation: the text is stored, so that later requests still extend the
 * first. A later turn is told only that the date, the branch or the shell has changed.
 */
export async function recordEnvironment(run: Run): Promise<void> {
  const { host, root } = run.checkout;
  const date = today();
  const shellMode = run.settings.disable.includes('shell') ? 'none' : (run.settings.shell ?? 'sandboxed');
  const findingBranch = currentBranch(host, root);
  const last = threadEvents(run.events, run.speaker.thread).findLast((event) => event.type === 'environment');
  if (last) {
    const branch = await findingBranch;
    const news = [
      ...(last.date === date ? [] : [`Today is ${date}.`]),
      ...(last.shellMode === shellMode ? [] : [`${await describeShell(run)}.`]),
      ...(branch && last.branch !== branch ? [`The git branch is now ${quoted(branch)}.`] : []),
    ];
    if (news.length > 0)
      run.record({ type: 'environment', date, branch, shellMode, text: news.join(' '), place: 'update' });
    return;
  }
  // Git is started first, so that the rest is done while it runs.
  const reading = findingBranch.then((found) => (found ? statusInTime(run) : undefined));
  const started = setImmediate();
  const [branch, status, shell, { names, tests }, model] = await Promise.all([
    findingBranch,
    reading,
    describeShell(run, reading),
    started.then(() => topLevel(run)),
    started
      .then(() => openModel(run.settings, run.checkout.config))
      .then(
        (opened) => opened.profile(),
        () => undefined,
      ),
  ]);
  const lines = [
    `Date: ${date}`,
    `System: ${systemNames[host.machine.platform] ?? host.machine.platform}`,
    shell,
    describeGit(branch, status),
    ...(run.checkout.worktree ? [worktreeLine] : []),
    `Files: ${listed(names, 700) || 'none'}`,
    ...(tests.length > 0 ? [`Tests: ${tests.map((line) => `\`${line}\``).join(', ')}`] : []),
  ];
  // A local server reads the tools after the system prompt, and slowly. It caches both while that prompt is unchanged.
  const place = model?.local ? 'first message' : 'system';
  run.record({
    type: 'environment',
    date,
    branch,
    shellMode,
    tests,
    place,
    text: `<environment>\n${lines.join('\n')}\n</environment>`,
  });
}

const lastLines = 20;
const lastCharacters = 2000;

/** Tells the model, once, of each background job of its session that has ended since it last looked. */
export function tellOfEndedJobs(run: Run): void {
  for (const job of jobsOf(run.checkout).endedUntold(run.session)) {
    const { id, line, state, exitCode } = job.summary;
    const ending = state === 'exited' && exitCode !== null ? `ended with exit code ${exitCode}` : 'was killed';
    const tail = job.tail().split('\n').slice(-lastLines).join('\n').slice(-lastCharacters).toWellFormed();
    const output = tail ? `Its last lines (job_output has more):\n${tail}` : 'It printed nothing.';
    const text = `Background job ${id} (${line.slice(0, 200)}) ${ending}. ${output}`;
    run.record({ type: 'note', title: `Job ${id} ${ending}`, text });
  }
}
