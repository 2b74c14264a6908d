import { posix } from 'node:path';
import type { SessionEvent } from '../../shared/events.ts';
import { parseJson } from '../../shared/json.ts';
import { latestTurn } from '../../shared/turns.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { decode } from '../checkout/files/encoding.ts';
import { changedPrograms } from '../checkout/git/programs.ts';
import { isRecord } from '../config/jsonc.ts';

/** A changed file that another program will run, or take commands from. */
export interface RunsLater {
  path: string;
  /** Such as "a git hook". */
  what: string;
}

const kinds = Object.entries({
  'a git hook': String.raw`\.(husky|githooks|git-hooks|git/hooks)/.+(?<!\.sample|\.gitignore|\.md)|\.pre-commit-config\.ya?ml|\.?lefthook(-local)?\.(ya?ml|toml|json)|\.(lintstaged|husky)rc[^/]*|lint-staged\.config\.\w+`,
  "an editor's tasks or settings": String.raw`\.vscode/(tasks|launch|settings|mcp)\.json|[^/]+\.code-workspace|\.zed/(tasks|debug|settings)\.json|\.idea/(runConfigurations/.+|(workspace|watcherTasks)\.xml)|\.run/.+\.xml|\.devcontainer(/.+|\.json)|\.nvim\.lua|\.exrc|\.dir-locals\.el`,
  'an install script': String.raw`setup\.py|build\.rs|binding\.gyp|\.cargo/config(\.toml)?|\.pnpmfile\.[cm]js|\.yarnrc(\.yml)?|\.yarn/(plugins|releases)/.+|(pre|post)?install\.(sh|ps1)`,
  'run when a shell enters the folder': String.raw`\.envrc|\.?mise(\.local)?\.toml`,
  'a CI job': String.raw`\.github/(workflows/.+|actions/.+/action)\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml|Jenkinsfile`,
  "an assistant's hooks or servers": String.raw`\.mcp\.json|\.claude/(settings(\.local)?\.json|hooks/.+)|\.cursor/(hooks|mcp)\.json|\.gemini/settings\.json|\.codex/config\.toml|\.tenon/(config\.json|plugins/.+)`,
}).map(([what, names]) => ({ what, pattern: new RegExp(`(^|/)(${names})$`, 'i') }));

/** Files whose commands often name a script of the project. */
const callers = [
  ...['package.json', '.vscode/tasks.json', '.pre-commit-config.yaml', 'lefthook.yml'],
  ...['.husky', '.githooks', '.git/hooks'].flatMap((folder) => [`${folder}/pre-commit`, `${folder}/pre-push`]),
];

const installScript = /^((pre|post)?(install|prepare)|prepublish|dependencies)$/;

/** The commands in a `package.json` that run without being asked for by name. */
function automaticCommands(text: string): string[] {
  const manifest = parseJson(text);
  if (!isRecord(manifest)) return [];
  const scripts = isRecord(manifest.scripts) ? manifest.scripts : {};
  const commands = Object.keys(scripts).flatMap((name) => (installScript.test(name) ? String(scripts[name]) : []));
  const named = commands.flatMap((command) => [...command.matchAll(/\b(?:run|yarn|pnpm) (?!run )([\w:-]+)/g)]);
  const hooks = [manifest.husky, manifest['simple-git-hooks'], manifest['lint-staged']];
  const others = [...named.map(([, name = '']) => scripts[name]), ...hooks].filter(Boolean);
  return [...commands, ...others.map((other) => JSON.stringify(other))];
}

/** The files that the latest turn left changed, with the hash that each had before it. Deleted ones run nothing. */
function changedFiles(events: readonly SessionEvent[]) {
  const turn = latestTurn(events);
  const files = new Map<string, { path: string; before: string | null; after: string | null; chmod: boolean }>();
  for (const event of turn) {
    if (event.type !== 'changed' || event.turn !== turn[0]?.seq) continue;
    for (const { path, before, after } of event.files) {
      files.set(path, { path, before, ...files.get(path), after, chmod: before === after });
    }
  }
  return [...files.values()].filter(({ before, after, chmod }) => after !== null && (before !== after || chmod));
}

/** The sandbox guards the project's own repository alone, and the history keeps nothing of one in a subfolder. */
async function inInnerRepositories(events: readonly SessionEvent[], checkout: Checkout): Promise<RunsLater[]> {
  const turn = latestTurn(events);
  if (!turn.some((event) => event.type === 'proposed' && event.proposal.kind === 'command' && !event.proposal.readOnly))
    return [];
  const { historyOf } = await import('../checkout/history/history.ts');
  const versions = await historyOf(checkout).versions({ scan: false });
  const inner = versions.filter(({ path, kind }) => kind === 'folder' && path.endsWith('/.git'));
  const found = await Promise.all(inner.map(({ path }) => changedPrograms(checkout, path, turn[0]?.at ?? 0)));
  return found.flat().map((path) => ({ path, what: path.endsWith('/config') ? "git's settings" : 'a git hook' }));
}

/** What the latest turn changed that will later run outside the sandbox. */
export async function runsLater(events: readonly SessionEvent[], checkout: Checkout): Promise<RunsLater[]> {
  const found = await Promise.all([inFiles(events, checkout), inInnerRepositories(events, checkout).catch(() => [])]);
  return found.flat();
}

async function inFiles(events: readonly SessionEvent[], checkout: Checkout): Promise<RunsLater[]> {
  const files = changedFiles(events);
  if (files.length === 0) return [];
  const { host, root, blobs } = checkout;
  const requests = callers.map((path) => ({ path: posix.join(root, path), length: 2 ** 18 }));
  // A turn must end also when its host is out of reach.
  const reads = await host.read(requests).catch(() => []);
  const calledBy = new Map<string, string>();
  for (const [index, caller] of callers.entries()) {
    const bytes = reads[index]?.bytes;
    const text = bytes ? decode(bytes) : '';
    const commands = caller === 'package.json' ? automaticCommands(text).join(' ') : text;
    for (const word of commands.match(/[\w./-]+/g) ?? []) calledBy.set(word.replace(/^(\.{0,2}\/)+/, ''), caller);
  }
  const commandsAt = (hash: string | null) => automaticCommands(decode((hash && blobs.get(hash)) || Buffer.alloc(0)));

  return files.flatMap(({ path, before, after }) => {
    if (posix.basename(path) === 'package.json') {
      const known = commandsAt(before);
      return commandsAt(after).some((command) => !known.includes(command)) ? { path, what: 'an install script' } : [];
    }
    const caller = /\/|\.(?:[cm]?[jt]s|sh|py|rb)$/.test(path) && calledBy.get(path);
    const what = kinds.find(({ pattern }) => pattern.test(path))?.what ?? (caller && `named in ${caller}`);
    return what ? { path, what } : [];
  });
}

const mostNamed = 8;

export function runsLaterNotice(found: RunsLater[]): string {
  const named = found.slice(0, mostNamed).map(({ path, what }) => `${path} (${what})`);
  const more = found.length > mostNamed ? ` and ${found.length - mostNamed} more` : '';
  return `This turn changed what will later run outside the sandbox: ${named.join(', ')}${more}. Review the change before then.`;
}
