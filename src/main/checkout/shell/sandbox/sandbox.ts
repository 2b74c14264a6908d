import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { SandboxState } from '../../../../shared/protocol/shell.ts';
import { Memo } from '../../../concurrency/memo.ts';
import { expandTilde, packagePath } from '../../../config/paths.ts';
import type { ReadAhead } from '../../../host/host.ts';
import { isWithin } from '../../../host/paths.ts';
import { capture, type Exit, type ProcessLaunch } from '../../../host/processes.ts';
import { shortHash } from '../../../store/hash.ts';
import type { Checkout } from '../../checkout.ts';
import { settingsEntries } from '../../settings-folder.ts';
import type { JobPorts } from '../job-links.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { registryAccess } from './credentials.ts';
import type { ReadDenials } from './denied-files.ts';
import { diagnose, type Obstacle } from './diagnosis.ts';
import { gitRules, watchGitControls } from './git-guard.ts';
import { copyGitSettings, worksWithBranches } from './git-tracking.ts';
import { homeRules, type Layout, resolveRules, rulesFor, serviceRules, toolchainRules } from './layout.ts';
import { failedSandbox, noHosts, noSandbox } from './messages.ts';
import { cacheScript, findPackageManagers, linkDownloads, prepareCache, proxyVariables } from './package-managers.ts';
import { makeFolders, type PrivateFolders, placeFile, privateFolders } from './private-folders.ts';
import { type ConnectionOptions, type Connections, Relay } from './relay.ts';
import { type Restriction, restrictedGit, restrictedRules } from './restricted.ts';

export interface Confinement {
  /** The whole network. */
  network?: boolean;
  /** The project can be read but not written. */
  readOnly?: boolean;
  restriction?: Restriction;
  readDenials?: ReadDenials;
  /** More paths on the host. Everything but credentials and the host's `/tmp` is readable anyway. */
  readable?: string[];
  writable?: string[];
  /** Leaves package managers pointed at the user's own caches, which they can only read. */
  userCaches?: boolean;
  /** Present for a command, which has limits and a way to other hosts. A language server has neither. */
  command?: ConnectionOptions;
  /** Asks for both of a command's streams in one pipe. */
  onePipe?: boolean;
  /** Added to the environment. */
  env?: Record<string, string>;
}

export interface Confined {
  launch: ProcessLaunch;
  /** Its first process joins the streams, which saves starting two programs for that. */
  isOnePipe: boolean;
  /** To be closed once the program has ended, or has failed to start. */
  connections?: Connections;
  /** Absent where it shares the host's network and nothing can list them. */
  ports?: JobPorts;
  /** The credentials that it was given. */
  secrets: string[];
  /** To be called once the program has ended. Returns the git controls that it made and that were switched off. */
  afterExit(exit?: Exit): Promise<string[]>;
  diagnose(output: string): Promise<Obstacle[]>;
}

type PlainLaunch = ProcessLaunch & { env: Record<string, string> };

/** On a sandbox's own loopback: no usual service has it, and the system does not hand it out. */
const proxyPort = 31_280;

/** Reads and writes each place that commands need, since a profile can start and still deny them. Two may run at once. */
const probeScript = `
for folder in "$TMPDIR" .; do
  echo >> "$folder/.tenon-probe" && read -r word < "$folder/.tenon-probe" || exit
done
[ -r "$2/." ] || { echo "$2 cannot be read"; exit 1; }
${prepareCache}
find ../tmp -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + 2>/dev/null`;

let initScript: { name: string; text: string } | undefined;

/** Turns a launch into one that bubblewrap or Seatbelt confines to a project. */
export class Sandbox {
  /** For all that is looked up before a launch. */
  readonly lookups: ReadAhead;
  private readonly installed = new Memo(() => this.findPrograms());
  private readonly probed = new Memo(() => this.probe());
  private readonly linked = new Map<string, Promise<unknown>>();
  private readonly relay: Relay;
  private readonly seatbelt: boolean;
  private failed = false;
  private program = '';
  private perl?: string;

  constructor(private readonly checkout: Checkout) {
    this.seatbelt = checkout.host.machine.platform === 'darwin';
    this.relay = new Relay(checkout);
    this.lookups = checkout.host.readAhead();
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
    if (this.failed) for (const memo of [this.installed, this.probed]) memo.forget();
    this.failed = false;
    return this.state();
  }

  /** Why commands cannot connect to single hosts here, if that is so. The sandbox must be available. */
  async whyNoHosts(): Promise<{ reason: string; remedy: string } | undefined> {
    if (this.seatbelt) return this.checkout.host.remote ? noHosts.remoteMac : undefined;
    if (!this.perl) return noHosts.perl;
    return (await this.relay.socket()) ? undefined : noHosts.forwarding;
  }

  /** Lays out the sandbox of a command that is never started, which puts in place all that commands share. */
  async layOutUnused(plain: PlainLaunch): Promise<void> {
    (await this.confine(plain, { command: { line: '' } })).connections?.close();
  }

  async confine(plain: PlainLaunch, confinement: Confinement): Promise<Confined> {
    if (!(await this.installed.get())) throw new Error(`${this.name} is not installed.`);
    const { host, root } = this.checkout;
    const { network = false, readOnly, restriction, userCaches, command } = confinement;
    const { overlay } = restriction ?? {};
    const onlyReads = restriction && !overlay;
    // A rehearsal gets the relay too, which refuses each connection and so tells that one was needed.
    const mayConnect = command && !onlyReads;
    const temporary = this.seatbelt ? undefined : onlyReads ? '/dev/shm' : '/tmp';
    const isJob = Boolean(command?.background);
    const writesGit = !readOnly && !isJob && (!restriction || (overlay && restriction.git));
    const mayTrack = command && this.perl && writesGit && worksWithBranches(command.line);
    const [managers, registries, git, init, socket, guard] = await Promise.all([
      userCaches ? undefined : findPackageManagers(this.checkout, plain.env, command?.line ?? ''),
      mayConnect && !overlay ? registryAccess(this.checkout, plain.env, { line: command.line, network }) : undefined,
      onlyReads && restriction.git
        ? restrictedGit(host, plain.env, temporary ?? (await this.folders()).temporary)
        : undefined,
      command && this.placeInit(),
      mayConnect && this.perl ? this.relay.socket() : undefined,
      readOnly || overlay ? undefined : watchGitControls(host, root, isJob),
    ]);
    const files = [init, git?.file, ...(registries?.files ?? [])];
    const [{ layout, cache }] = await Promise.all([
      this.layOut(plain, confinement, files),
      ...(onlyReads ? [] : (managers?.toLink ?? [])).map((name) => this.linkOnce(name)),
    ]);

    const gitSettings = mayTrack ? await copyGitSettings(this.checkout, Boolean(overlay)) : undefined;
    const hasRelay = mayConnect && (socket || (this.seatbelt && !host.remote));
    const connections = hasRelay ? this.relay.add({ ...command, asksForJobs: Boolean(overlay) }) : undefined;
    const port = !connections || network ? 0 : this.seatbelt ? await connections.listen() : proxyPort;
    const env = { ...plain.env, ...managers?.variables(cache), TMPDIR: temporary ?? layout.temporary };
    Object.assign(env, port > 0 && proxyVariables(port, env), registries?.env, git?.env, confinement.env);
    if (gitSettings) Object.assign(env, { TENON_GIT_SETTINGS: gitSettings.path });
    const isOnePipe = Boolean(init && confinement.onePipe);
    const flags = [port, connections?.job ? 1 : 0, isOnePipe ? 1 : 0];
    const launch = init ? this.throughInit(init, { ...plain, env }, flags, connections?.token) : { ...plain, env };
    const wrapped = await this.wrap(launch, { ...layout, relay: socket, gitSettings }, Boolean(init));
    return {
      // Only with our first process is every other one gone by the time that the sandbox ends.
      launch: overlay?.wrap(wrapped) ?? { ...wrapped, absent: init ? guard?.absent : undefined },
      isOnePipe,
      connections,
      ports: this.portsOf(connections?.job, network),
      // A short value would also be found in ordinary text.
      secrets: registries?.secrets.filter(({ length }) => length >= 8) ?? [],
      async afterExit(exit) {
        const controls = guard && !exit?.stillAbsent ? await guard.switchOffNew() : [];
        return !gitSettings || (await gitSettings.keepTracking()) ? controls : ['.git/config', ...controls];
      },
      diagnose(output) {
        const reach = network ? 'whole' : connections ? 'hosts' : 'none';
        return diagnose(
          output,
          {
            layout,
            isJob,
            named: overlay?.named,
            network: reach,
            connections: [...(connections?.obstacles.values() ?? [])],
          },
          host,
        );
      },
    };
  }

  private portsOf(job: JobPorts | undefined, network: boolean): JobPorts | undefined {
    if (this.seatbelt || (network && !job)) return undefined;
    // With the whole network, a job on this computer listens on its loopback already.
    const needsLink = job && (!network || this.checkout.host.remote);
    return needsLink ? job : { list: async () => (await job?.list()) ?? [] };
  }

  private async wrap(launch: PlainLaunch, layout: Layout, isInit: boolean): Promise<ProcessLaunch> {
    const words = [launch.program, ...launch.args];
    if (!this.seatbelt) {
      return {
        ...launch,
        program: this.program,
        args: [...bubblewrapArguments(layout, isInit), ...words],
        supervisor: true,
      };
    }
    const { seatbeltLine } = await import('./seatbelt.ts');
    return { ...launch, program: '/bin/sh', args: ['-c', `exec ${seatbeltLine(layout, words)}`] };
  }

  private async placeInit(): Promise<string | undefined> {
    if (!this.perl) return undefined;
    if (!initScript) {
      const text = readFileSync(packagePath('resources', 'sandbox-init.pl'), 'utf8');
      initScript = { name: `init-${shortHash(text, 8)}.pl`, text };
    }
    return placeFile(this.checkout.host, initScript.name, initScript.text);
  }

  private throughInit(script: string, launch: PlainLaunch, flags: number[], token?: string): PlainLaunch {
    const { maxMemory = 0, maxProcesses } = this.checkout.config.settings.sandbox;
    const options = [maxMemory, maxProcesses, ...flags].map(String);
    return {
      ...launch,
      program: this.perl ?? 'perl',
      args: [script, ...options, launch.program, ...launch.args],
      env: {
        ...launch.env,
        LC_ALL: 'C',
        TENON_LC_ALL: launch.env.LC_ALL ?? '',
        ...(token && { TENON_RELAY_TOKEN: token }),
      },
    };
  }

  /** `files` are Tenon's own, for this command. Of two rules for one path, the later wins. */
  private async layOut({ env, cwd }: PlainLaunch, confinement: Confinement, files: (string | undefined)[]) {
    const { host, root } = this.checkout;
    const { network = false, readOnly, restriction, readDenials, readable = [], writable = [], command } = confinement;
    const denies = readDenials?.denies;
    const [{ temporary, cache }, git, sockets, restricted, chosen, denied = []] = await Promise.all([
      this.folders(),
      restriction?.git === false
        ? []
        : gitRules(this.checkout, readOnly ? 'read' : command?.background ? 'job' : 'write'),
      host.socketTable('unix'),
      restriction ? restrictedRules(host, env, restriction) : [],
      readOnly || restriction ? [] : this.chosenFolders(),
      denies && import('./denied-files.ts').then(({ findDeniedPaths }) => findDeniedPaths(this.checkout, denies)),
    ]);
    const onlyReads = restriction && !restriction.overlay;
    const unresolved = [
      // The PATH may lead into the project, as to its Python environment, which must stay writable.
      ...toolchainRules(host.machine.home, env).filter(({ path }) => !isWithin(path, root)),
      ...restricted,
      ...rulesFor('read', root, [...(host.remote || restriction ? [] : [packagePath()]), ...readable]).filter(
        ({ path }) => !isWithin(path, root),
      ),
      ...rulesFor('write', root, chosen),
      ...rulesFor('read', root, chosen[0] ? [this.checkout.worktree?.mainRoot] : []),
      ...serviceRules(env, sockets).filter(({ path }) => ![root, temporary].some((ours) => isWithin(path, ours))),
      ...rulesFor('hidden', root, readDenials?.outside ?? []),
      // In a project that is the home folder, these hold credentials and stay hidden.
      ...rulesFor('read', root, settingsEntries),
      ...homeRules(host.machine, env, network),
      ...rulesFor('read', root, ['.git', ...files]),
      ...git,
      ...rulesFor(readOnly ? 'read' : 'write', root, ['.']),
      // Seatbelt can give it no temporary folder that is thrown away.
      ...rulesFor(onlyReads && !this.seatbelt ? 'read' : 'write', root, [temporary]),
      ...rulesFor(onlyReads ? 'read' : 'write', root, [cache, ...writable]),
      ...rulesFor('locked', root, [...(restriction?.locked ?? []), ...denied]),
    ];
    const paths = [(network && env.SSH_AUTH_SOCK) || '/', ...unresolved.map(({ path }) => path)];
    const [agent, ...found] = await host.read(paths.map((path) => ({ path, length: 0 })));
    const layout: Layout = {
      ...{ temporary, network, cwd, restricted: Boolean(restriction) },
      // A mount at the root would cover the sandbox's own /proc and /dev.
      rules: resolveRules(unresolved, found, root).filter(({ path }) => path !== '/'),
      agent: agent?.stat?.kind === 'other' ? agent.realPath : undefined,
    };
    return { layout, cache };
  }

  /** The setting `sandbox.writable`. A folder that is missing is made, since a command could not make it. */
  private async chosenFolders(): Promise<string[]> {
    const { host, root, original = root, config } = this.checkout;
    const folders = config.settings.sandbox.writable.map((folder) =>
      posix.resolve(
        original,
        expandTilde(folder.replace(/^\$\{?HOME\b\}?/, '~'), () => host.machine.home),
      ),
    );
    await makeFolders(host, folders);
    return folders;
  }

  private linkOnce(name: keyof typeof linkDownloads): Promise<unknown> {
    // Without the links, a package manager downloads what it needs again.
    const linking = this.linked.get(name) ?? this.runInCache(linkDownloads[name], 60_000).catch(() => {});
    this.linked.set(name, linking);
    return linking;
  }

  private async runInCache(script: string, limitMs: number) {
    const { host, root } = this.checkout;
    const { launch } = await this.lookups.run(async () => {
      const [{ cache }, env] = await Promise.all([this.folders(), host.environment()]);
      const plain = { program: '/bin/sh', args: ['-c', cacheScript(script), 'sh', cache, root], cwd: root, env };
      return this.confine(plain, { userCaches: true, readOnly: true });
    });
    return capture(await host.spawn(launch), AbortSignal.timeout(limitMs));
  }

  private get name(): string {
    return this.seatbelt ? 'sandbox-exec' : 'bwrap';
  }

  /** Says whether the sandbox's own program is installed. */
  private async findPrograms(): Promise<boolean> {
    const { host } = this.checkout;
    // The system's own Perl starts faster than one behind a version manager.
    const [program, ...perls] =
      host.machine.platform === 'win32' ? [] : await host.which([this.name, '/usr/bin/perl', 'perl']);
    this.program = program ?? '';
    this.perl = this.seatbelt ? undefined : perls.find(Boolean);
    return Boolean(program);
  }

  private async probe(): Promise<SandboxState> {
    const { name } = this;
    if (!(await this.installed.get())) return noSandbox(this.checkout.host.machine.platform);
    const { code, stdout, stderr } = await this.runInCache(probeScript, 15_000);
    if (code === null) throw new Error(`${name} was tried, but gave no answer.`);
    if (code !== 0) return failedSandbox(name, stderr + stdout);
    return { available: true, name: this.seatbelt ? 'Seatbelt' : 'bubblewrap' };
  }
}
