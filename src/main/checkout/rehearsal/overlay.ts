import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { SandboxState } from '../../../shared/protocol/shell.ts';
import { Memo } from '../../concurrency/memo.ts';
import { packagePath } from '../../config/paths.ts';
import { capture, type ProcessLaunch } from '../../host/processes.ts';
import { shortHash } from '../../store/hash.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { placeFile } from '../shell/sandbox/private-folders.ts';
import { shellOf } from '../shell/shell.ts';

export const mostChanges = 20_000;

/** Why a command has to be judged as any other. The message follows "Not rehearsed: ". */
export class CannotRehearse extends Error {}

/** Real paths on the host. `resources/overlay.pl` says what each kind is. */
export type Mounts = Partial<Record<'report' | 'discard' | 'file' | 'git', string[]>>;

export interface Side {
  mode: number;
  size: number;
  links: number;
}

/** A path that the command wrote to or removed. Its bytes may be as they were. */
export interface Touched {
  path: string;
  /** Where the overlay keeps the new version. */
  upper: string;
  before?: Side;
  after?: Side;
}

export type Report =
  | { end: 'done'; touched: Touched[]; written: string[]; startedAt: number }
  | { end: 'failed' | 'opened' | 'too-many'; detail: string }
  | { end: 'cut off' };

/** The overlays of one command. */
export interface Overlay {
  wrap(launch: ProcessLaunch): ProcessLaunch;
  /** Where the new versions of what is in one of the `report` folders are. */
  upperOf(folder: string): string;
  report(): Promise<Report>;
  /** Removes all that the command wrote, in the background. */
  discard(): void;
}

/** Bubblewrap makes the namespace, because on Ubuntu only a program with an AppArmor profile may. */
const namespace = [
  ...['--dev-bind', '/', '/', '--die-with-parent', '--chdir', '/'],
  ...['SYS_ADMIN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'CHOWN'].flatMap((name) => ['--cap-add', `CAP_${name}`]),
];

/** A command may leave folders that their owner cannot enter. */
const removal = 'rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }';

/** No command runs for longer, so what is older was left by a crash. */
const longestRunMs = 2 * 86_400_000;

const prefix = 'tenon-rehearsal-';

const sideOf = (mode = 0, size = 0, links = 0): Side | undefined => (mode ? { mode, size, links } : undefined);

function parseReport(text: string, folders: string[], scratch: string, startedAt: number): Report {
  const [touched, written]: [Touched[], string[]] = [[], []];
  for (const record of text.split('\0')) {
    const [kind, ...words] = record.split(' ');
    if (kind === 'done') return { end: kind, touched, written, startedAt };
    if (kind === 'failed' || kind === 'opened' || kind === 'too-many') return { end: kind, detail: words.join(' ') };
    const [index = 0, ...sides] = words.slice(0, 7).map(Number);
    const [folder = '', name] = [folders[index], words.slice(7).join(' ')];
    if (kind === 'wrote') written.push(folder);
    if (kind !== 'changed') continue;
    const [path, upper] = [posix.join(folder, name), `${scratch}/${index}/upper/${name}`];
    touched.push({ path, upper, before: sideOf(...sides.slice(0, 3)), after: sideOf(...sides.slice(3)) });
  }
  return { end: 'cut off' };
}

type Programs = { bwrap: string; perl: string; folder: string };
type Unavailable = SandboxState & { available: false };

let script: string | undefined;

/** Makes overlays on a checkout's host. */
class Overlays {
  private readonly probed = new Memo(() => this.probe());
  private readonly removals = new Set<Promise<unknown>>();

  constructor(private readonly checkout: Checkout) {
    checkout.onClose(async () => void (await Promise.all(this.removals)));
  }

  /** Mounts a real overlay once. With `retry`, a failed attempt is repeated. */
  async state({ retry = false } = {}): Promise<SandboxState> {
    const probed = await this.probed.get();
    if (!('reason' in probed)) return { available: true, name: 'overlayfs' };
    if (!retry) return probed;
    this.probed.forget();
    return this.state();
  }

  async require(): Promise<Programs> {
    const probed = await this.probed.get();
    if ('reason' in probed) throw new CannotRehearse(`rehearsal is not available here, because ${probed.reason}`);
    return probed;
  }

  async create(mounts: Mounts): Promise<Overlay> {
    return this.createWith(await this.require(), mounts);
  }

  private async createWith({ bwrap, perl, folder }: Programs, mounts: Mounts): Promise<Overlay> {
    const { host } = this.checkout;
    script ??= readFileSync(packagePath('resources', 'overlay.pl'), 'utf8');
    const placed = await placeFile(host, `overlay-${shortHash(script, 8)}.pl`, script);
    const scratch = `${folder}/${prefix}${randomUUID()}`;
    const { report = [], discard = [], file = [], git = [] } = mounts;
    const pairs = Object.entries({ report, discard, file, git }).flatMap(([kind, paths]) =>
      paths.flatMap((path) => [kind, path]),
    );
    const mounter = [perl, '-t', placed, scratch, String(mostChanges), ...pairs, '--'];
    return {
      wrap: (launch) => ({
        ...launch,
        program: bwrap,
        args: [...namespace, '--setenv', 'LC_ALL', 'C', '--', ...mounter, launch.program, ...launch.args],
      }),
      upperOf: (reported) => `${scratch}/${report.indexOf(reported)}/upper`,
      async report() {
        const [text, first] = await host.read([{ path: `${scratch}/report` }, { path: `${scratch}/hosts`, length: 0 }]);
        return parseReport(String(text?.bytes ?? ''), [...report, ...discard], scratch, first?.stat?.ctimeMs ?? 0);
      },
      discard: () => this.remove([scratch]),
    };
  }

  private remove(folders: string[]): void {
    // The result is not kept waiting for this.
    const removed = setTimeout(20)
      .then(() => this.checkout.host.spawn({ program: '/bin/sh', args: ['-c', removal, 'sh', ...folders], cwd: '/' }))
      .then((process) => capture(process, AbortSignal.timeout(120_000)))
      .catch(() => {})
      .finally(() => this.removals.delete(removed));
    this.removals.add(removed);
  }

  private async removeLeftovers(folder: string): Promise<void> {
    const entries = await this.checkout.host.scan(folder, { depth: 1 });
    const old = entries.filter(({ path, ctimeMs }) => path.startsWith(prefix) && Date.now() - ctimeMs > longestRunMs);
    if (old.length > 0) this.remove(old.map(({ path }) => `${folder}/${path}`));
  }

  private async probe(): Promise<Programs | Unavailable> {
    const { host } = this.checkout;
    const unavailable = (reason: string, remedy: string): Unavailable => ({ available: false, reason, remedy });
    if (host.machine.platform !== 'linux')
      return unavailable('only Linux has overlays', 'Commands get ordinary cards.');
    const { sandbox } = shellOf(this.checkout);
    const state = await sandbox.state();
    if (!state.available) return unavailable('the sandbox cannot start', 'Fix the sandbox first.');
    const [bwrap = 'bwrap', ...perls] = await host.which(['bwrap', '/usr/bin/perl', 'perl']);
    const perl = perls.find(Boolean);
    if (!perl) return unavailable('perl is not installed', 'Install perl.');
    const noHosts = await sandbox.whyNoHosts();
    // Without the relay, nothing would notice that a command wants the network.
    if (noHosts) return unavailable(noHosts.reason, noHosts.remedy);

    const { temporary, cache } = await sandbox.folders();
    let reason = '';
    // In a container, Tenon's own folder is often on an overlay, which cannot hold the writes of another.
    for (const folder of [posix.join(cache, '../../rehearsals'), '/dev/shm']) {
      const overlay = await this.createWith({ bwrap, perl, folder }, { discard: [temporary] });
      const inner = [
        '--unshare-pid',
        '--unshare-net',
        '--ro-bind',
        '/',
        '/',
        '--dev',
        '/dev',
        '--proc',
        '/proc',
        perl,
        '-e',
        '',
      ];
      const process = await host.spawn(overlay.wrap({ program: bwrap, args: inner, cwd: '/' }));
      const { code, stderr } = await capture(process, AbortSignal.timeout(15_000));
      const report = await overlay.report().finally(overlay.discard);
      if (code === 0 && report.end === 'done') {
        await this.removeLeftovers(folder);
        return { bwrap, perl, folder };
      }
      reason ||= report.end === 'failed' ? report.detail : stderr.trim().split('\n')[0] || 'the overlay gave no answer';
    }
    return unavailable(
      reason,
      'It needs Linux 5.11 or later, and user namespaces in which file systems can be mounted.',
    );
  }
}

export const overlaysOf = perCheckout((checkout) => new Overlays(checkout));
