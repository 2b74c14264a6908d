import type { SandboxState } from '../../../../shared/protocol/shell.ts';
import { packagePath } from '../../../config/paths.ts';
import { capture } from '../../../host/capture.ts';
import { isWithin } from '../../../host/paths.ts';
import type { Launch } from '../../../host/processes.ts';
import type { Checkout } from '../../checkout.ts';
import { settingsEntries } from '../../settings-folder.ts';
import { Memo } from '../memo.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { cacheSetup, cacheVariables } from './caches.ts';
import { watchGitControls } from './defuse.ts';
import { gitWishes } from './git-guard.ts';
import { homeWishes, rulesFor, serviceWishes, toolchainWishes, type Wish, wishes } from './layout.ts';
import { installRelay, type RelayRoles, throughRelay } from './port-relay.ts';
import { type PrivateFolders, privateFolders } from './private-folders.ts';
import { failedSandbox, noSandbox } from './probe.ts';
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
  launch: Launch;
  /** To be called once the program has ended. Returns the git controls that it made and that were switched off. */
  settle(): Promise<string[]>;
}

interface Survey {
  folders: PrivateFolders;
  git: Wish[];
  sockets: string;
}

/** Turns a launch into one that bubblewrap or Seatbelt confines to a project. */
export class Sandbox {
  private readonly probed = new Memo(() => this.probe());
  private readonly relay = new Memo(() => installRelay(this.checkout.host));
  private failed = false;
  private program = '';
  private readonly seatbelt: boolean;

  constructor(private readonly checkout: Checkout) {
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

  async confine(plain: Launch & { env: Record<string, string> }, confinement: Confinement): Promise<Confined> {
    const { host, root } = this.checkout;
    const { network = false, readOnly, userCaches, ports = {} } = confinement;
    const [folders, git, sockets, settle, relay] = await Promise.all([
      privateFolders(this.checkout),
      gitWishes(host, root, readOnly ? 'read' : 'write'),
      host.socketTable(),
      readOnly ? async () => [] : watchGitControls(host, root),
      ports.share || ports.visit ? this.relay.get() : undefined,
    ]);
    const wished = this.wishes(plain.env, confinement, { folders, git, sockets });
    const asked = [`${folders.cache}/cargo/registry`, (network && plain.env.SSH_AUTH_SOCK) || '/'];
    const [crates, agent, ...found] = await host.read(
      [...asked, ...wished.map(({ path }) => path)].map((path) => ({ path, length: 0 })),
    );
    const launch = relay ? throughRelay(relay, ports, plain) : plain;
    const layout = { rules: rulesFor(wished, found, root), temporary: folders.temporary, network, cwd: launch.cwd };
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
    return { launch: { ...launch, program: this.program, args, env, supervisor: !this.seatbelt }, settle };
  }

  /** Of two wishes for one path, the later wins. */
  private wishes(env: Record<string, string>, confinement: Confinement, { folders, git, sockets }: Survey): Wish[] {
    const { host, root } = this.checkout;
    const { network = false, readOnly, readable = [], writable = [] } = confinement;
    const ours = [root, folders.temporary];
    return [
      ...toolchainWishes(host.machine.home, env),
      ...wishes('read', root, [...(host.remote ? [] : [packagePath()]), ...readable]).filter(
        ({ path }) => !isWithin(path, root),
      ),
      ...serviceWishes(env, sockets).filter(({ path }) => !ours.some((folder) => isWithin(path, folder))),
      ...homeWishes(host.machine, env, network),
      ...wishes('read', root, ['.git']),
      ...git,
      ...wishes(readOnly ? 'read' : 'write', root, ['.']),
      ...wishes('write', root, [folders.temporary, folders.cache, ...writable]),
      ...wishes('read', root, settingsEntries),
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
