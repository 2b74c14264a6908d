import type { SandboxState } from '../../../../shared/protocol/shell.ts';
import { Memo } from '../../../concurrency/memo.ts';
import { packagePath } from '../../../config/paths.ts';
import { isWithin } from '../../../host/paths.ts';
import type { ProcessLaunch } from '../../../host/processes.ts';
import { capture } from '../../../host/processes.ts';
import type { Checkout } from '../../checkout.ts';
import { settingsEntries } from '../../settings-folder.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { gitRules, watchGitControls } from './git-guard.ts';
import { homeRules, resolveRules, rulesFor, serviceRules, toolchainRules, type UnresolvedRule } from './layout.ts';
import { failedSandbox, noSandbox } from './messages.ts';
import { installRelay, type RelayRoles, throughRelay } from './port-relay.ts';
import { cacheSetup, cacheVariables, type PrivateFolders, privateFolders } from './private-folders.ts';
import { seatbeltArguments } from './seatbelt.ts';

export interface Confinement {
  network?: boolean;
  /** The project can be read but not written. */
  readOnly?: boolean;
  /** More paths on the host. Everything but credentials and the host's `/tmp` is readable anyway. */
  readable?: string[];
  writable?: string[];
  /** Leaves package managers pointed at the user's own caches, which they can only read. */
  userCaches?: boolean;
  ports?: RelayRoles;
  /** Added to the environment. */
  env?: Record<string, string>;
}

export interface Confined {
  launch: ProcessLaunch;
  /** To be called once the program has ended. Returns the git controls that it made and that were switched off. */
  afterExit(): Promise<string[]>;
}

interface HostState {
  folders: PrivateFolders;
  git: UnresolvedRule[];
  sockets: string;
}

/** Turns a launch into one that bubblewrap or Seatbelt confines to a project. */
export class Sandbox {
  private readonly probed = new Memo(() => this.probe());
  private readonly relay = new Memo(() => installRelay(this.checkout.host));
  private failed = false;
  private program = '';
  private readonly seatbelt: boolean;

  constructor(private readonly checkout: Pick<Checkout, 'host' | 'root'>) {
    this.seatbelt = checkout.host.machine.platform === 'darwin';
  }

  folders(): Promise<PrivateFolders> {
    return privateFolders(this.checkout);
  }

  /** Starts the real sandbox once, to see whether it works here. Rejects if the host gives no answer. */
  async state(): Promise<SandboxState> {
    const state = await this.probed.get();
    this.failed = !state.available;
    return state;
  }

  /** As `state`, but a sandbox that has failed gets another try. */
  retry(): Promise<SandboxState> {
    if (this.failed) this.probed.forget();
    this.failed = false;
    return this.state();
  }

  async confine(plain: ProcessLaunch & { env: Record<string, string> }, confinement: Confinement): Promise<Confined> {
    const { host, root } = this.checkout;
    const { network = false, readOnly, userCaches, ports = {} } = confinement;
    const [folders, git, sockets, afterExit, relay] = await Promise.all([
      privateFolders(this.checkout),
      gitRules(host, root, readOnly ? 'read' : 'write'),
      host.socketTable(),
      readOnly ? async () => [] : watchGitControls(host, root),
      ports.share || ports.visit ? this.relay.get() : undefined,
    ]);
    const unresolved = this.rules(plain.env, confinement, { folders, git, sockets });
    const asked = [`${folders.cache}/cargo/registry`, (network && plain.env.SSH_AUTH_SOCK) || '/'];
    const [crates, agent, ...found] = await host.read(
      [...asked, ...unresolved.map(({ path }) => path)].map((path) => ({ path, length: 0 })),
    );
    const launch = relay ? throughRelay(relay, ports, plain) : plain;
    const layout = {
      rules: resolveRules(unresolved, found, root),
      temporary: folders.temporary,
      network,
      cwd: launch.cwd,
    };
    const options = this.seatbelt
      ? seatbeltArguments({ ...layout, agent: agent?.stat?.kind === 'other' ? agent.realPath : undefined })
      : bubblewrapArguments(layout);
    const caches = { folder: folders.cache, home: host.machine.home, network, hasCrates: Boolean(crates?.stat) };
    const env = {
      ...launch.env,
      ...(!userCaches && cacheVariables(caches, launch.env)),
      TMPDIR: this.seatbelt ? folders.temporary : '/tmp',
      ...confinement.env,
    };
    const args = [...options, launch.program, ...launch.args];
    return { launch: { ...launch, program: this.program, args, env, supervisor: !this.seatbelt }, afterExit };
  }

  /** Of two rules for one path, the later wins. */
  private rules(
    env: Record<string, string>,
    confinement: Confinement,
    { folders, git, sockets }: HostState,
  ): UnresolvedRule[] {
    const { host, root } = this.checkout;
    const { network = false, readOnly, readable = [], writable = [] } = confinement;
    const ours = [root, folders.temporary];
    return [
      ...toolchainRules(host.machine.home, env),
      ...rulesFor('read', root, [...(host.remote ? [] : [packagePath()]), ...readable]).filter(
        ({ path }) => !isWithin(path, root),
      ),
      ...serviceRules(env, sockets).filter(({ path }) => !ours.some((folder) => isWithin(path, folder))),
      ...homeRules(host.machine, env, network),
      ...rulesFor('read', root, ['.git']),
      ...git,
      ...rulesFor(readOnly ? 'read' : 'write', root, ['.']),
      ...rulesFor('write', root, [folders.temporary, folders.cache, ...writable]),
      ...rulesFor('read', root, settingsEntries),
    ];
  }

  private async probe(): Promise<SandboxState> {
    const { host, root } = this.checkout;
    const name = this.seatbelt ? 'sandbox-exec' : 'bwrap';
    const [program] = host.machine.platform === 'win32' ? [] : await host.which([name]);
    if (!program) return noSandbox(host.machine.platform);
    this.program = program;
    const args = ['-c', cacheSetup, 'sh', (await privateFolders(this.checkout)).cache];
    const env = await host.environment();
    const { launch } = await this.confine(
      { program: '/bin/sh', args, cwd: root, env },
      { userCaches: true, readOnly: true },
    );
    const { code, stdout, stderr } = await capture(await host.spawn(launch), AbortSignal.timeout(15_000));
    if (code === null) throw new Error(`${name} was tried, but gave no answer.`);
    if (code !== 0) return failedSandbox(name, stderr + stdout);
    return { available: true, name: this.seatbelt ? 'Seatbelt' : 'bubblewrap' };
  }
}
