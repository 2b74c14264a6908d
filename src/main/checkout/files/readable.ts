import { posix } from 'node:path';
import type { ReadProposal } from '../../../shared/proposal.ts';
import { isWithin } from '../../host/paths.ts';
import type { Checkout } from '../checkout.ts';
import { savedOutputsOf } from '../saved-output.ts';
import { homeRules, resolveRules, rulesFor, serviceRules } from '../shell/sandbox/layout.ts';
import { privateFolders } from '../shell/sandbox/private-folders.ts';
import { filesOf, OutsideProject, type ProjectFile } from './files.ts';

/** A file or folder that a reading tool was pointed at, in the project or outside it. */
export interface Readable {
  /** Where to read or search it: the project, or else a folder around it in the form of a checkout. */
  checkout: Checkout;
  file: ProjectFile;
  inProject: boolean;
  /** What a result calls a path of that checkout, so that the model can give it back. */
  nameOf(path: string): string;
  /** Present if the `outside` rules decide. */
  outside?: ReadProposal['outside'];
  /** Something below it is hidden from commands, so it must not be searched. */
  holdsHidden?: boolean;
}

const packageFolder = /\/(?:node_modules|site-packages|dist-packages|lib\/python3\.\d+|lib\/rustlib)(?:\/|$)/;

/** Where package managers and toolchains keep source code. None of these holds the user's own files or settings. */
function dependencyFolders(env: Record<string, string>): (string | undefined)[] {
  const [cargo, goPath] = [env.CARGO_HOME || '.cargo', env.GOPATH?.split(':')[0] || 'go'];
  return [
    ...[env.GOMODCACHE, `${goPath}/pkg/mod`, env.GOROOT, '/usr/local/go', `${cargo}/registry`, `${cargo}/git`],
    ...['.m2/repository', '.gradle/caches/modules-2', '.nuget/packages', '.pub-cache/hosted', '.yarn/berry/cache'],
    ...['/usr/include', '/usr/lib', '/usr/share', '/usr/local/include', '/usr/local/lib', '/opt/homebrew/Cellar'],
    ...['/Library/Developer/CommandLineTools/SDKs', '/nix/store'],
  ];
}

async function inProject(checkout: Checkout, path: string, length = 0): Promise<Readable> {
  return { checkout, file: await filesOf(checkout).resolve(path, length), inProject: true, nameOf: (inner) => inner };
}

async function findOutside(checkout: Checkout, path: string): Promise<Readable> {
  const { host, root, config } = checkout;
  const { home, tenonHome } = host.machine;
  const [env, { temporary, cache }] = await Promise.all([host.environment(), privateFolders(checkout)]);
  const absolute = posix.resolve(root, path.replace(/^~(?=\/|$)/, home));
  const inSandbox = isWithin(absolute, '/tmp') ? temporary + absolute.slice('/tmp'.length) : absolute;
  // Here `read` marks what needs no card. A path that no rule names asks.
  const places = [
    ...rulesFor('read', home, dependencyFolders(env)),
    ...serviceRules(env, ''),
    ...homeRules(host.machine, env, false),
    ...rulesFor('hidden', '/', ['/proc', '/dev', host.remote ? undefined : config.home]),
    ...rulesFor('read', tenonHome, [temporary, cache]),
    // The rest of a worktree is in Tenon's folder, but no more hidden than the rest of any repository.
    ...rulesFor('write', root, [checkout.worktree?.top]),
  ];
  const [sandboxFile, hostFile, homeFolder, ...found] = await host.read(
    [inSandbox, absolute, home, ...places.map((place) => place.path)].map((each) => ({ path: each, length: 0 })),
  );
  const { realPath = absolute, stat } = (sandboxFile?.stat ? sandboxFile : hostFile) ?? {};
  if (isWithin(realPath, root)) return inProject(checkout, realPath);

  const rules = resolveRules(places, found, root);
  const access = rules.findLast((rule) => isWithin(realPath, rule.path))?.access;
  if (access === 'hidden') {
    throw new Error(`${path} is outside the project, in a place for credentials or services. It is never read.`);
  }
  if (!stat)
    throw new Error(`${path} is outside the project, and does not exist. Give a path relative to the project.`);

  const isFolder = stat.kind === 'folder';
  const folder = isFolder ? realPath : posix.dirname(realPath);
  const name = isWithin(folder, temporary) ? `/tmp${folder.slice(temporary.length)}` : folder;
  const isFree = access === 'read' || packageFolder.test(realPath);
  const underHome = homeFolder && isWithin(realPath, homeFolder.realPath);
  return {
    checkout: { ...checkout, root: folder },
    file: { path: isFolder ? '.' : posix.basename(realPath), absolute: realPath, stat },
    inProject: false,
    nameOf: (inner) => posix.join(name, inner),
    ...(!isFree && {
      outside: {
        path: realPath,
        aliases: [
          posix.relative(root, realPath),
          ...(underHome ? [`~${realPath.slice(homeFolder.realPath.length)}`] : []),
        ],
      },
    }),
    holdsHidden: rules.some((rule) => rule.access === 'hidden' && isWithin(rule.path, realPath)),
  };
}

/** Finds a path for reading, with up to `length` bytes if it is the project's. One outside is judged by where its symlinks lead. */
export async function findReadable(checkout: Checkout, path: string, length = 0): Promise<Readable> {
  const saved = savedOutputsOf(checkout).find(path);
  if (saved) return { ...(await inProject(saved.checkout, saved.path)), inProject: false };
  return inProject(checkout, path, length).catch((error) => {
    if (!(error instanceof OutsideProject) || checkout.host.machine.platform === 'win32') throw error;
    return findOutside(checkout, error.path);
  });
}

export function refuseIfHoldsHidden({ holdsHidden, nameOf }: Pick<Readable, 'holdsHidden' | 'nameOf'>): void {
  if (!holdsHidden) return;
  throw new Error(`${nameOf('.')} is outside the project, and holds places for credentials. Give a folder inside it.`);
}
