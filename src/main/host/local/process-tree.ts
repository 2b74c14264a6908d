import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { tenonHome } from '../../config/paths.ts';
import { shortHash } from '../../store/hash.ts';
import { type ProcessRow, processTable, sendSignal, startTime } from './process-table.ts';
import { taskkill } from './windows.ts';

const graceMs = 700;
const giveUpMs = 5000;

/** The name of a variable that all descendants inherit. It finds those that leave their parent and group. */
export function newMark(): string {
  return `TENON_TREE_${randomUUID().slice(0, 8)}`;
}

/** The marked processes, the known ones, those in `group`, and everything that descends from any of them. */
export function members(table: ProcessRow[], mark: string, known: number[], group?: number): number[] {
  const found = new Set(
    table
      .filter((row) => row.environment.includes(mark) || row.group === group || known.includes(row.pid))
      .map((row) => row.pid),
  );
  for (const pid of found) {
    for (const row of table) if (row.parent === pid) found.add(row.pid);
  }
  return [...found];
}

const running = new Set<ProcessTree>();
let endsAtExit = false;

/** A process that leads its own group, with all that it starts. */
export class ProcessTree {
  private known: number[] = [];
  private ending?: Promise<void>;

  constructor(
    private readonly leader: number,
    private readonly mark: string,
    private readonly supervisor = false,
  ) {
    running.add(this);
    if (endsAtExit) return;
    endsAtExit = true;
    process.once('exit', () => {
      for (const tree of running) tree.signal('SIGKILL');
    });
  }

  leaderExited(): void {
    if (!this.ending) running.delete(this);
  }

  /** Sends SIGTERM, then SIGKILL. Resolves once no process is left. */
  end(): Promise<void> {
    this.ending ??= this.endAll().finally(() => running.delete(this));
    return this.ending;
  }

  private async endAll(): Promise<void> {
    const started = performance.now();
    let left = this.signal('SIGTERM');
    for (let pause = 4; left > 0 && performance.now() - started < giveUpMs; pause = Math.min(pause * 2, 50)) {
      await delay(pause);
      left = this.signal(performance.now() - started > graceMs ? 'SIGKILL' : 0);
    }
  }

  /** Returns how many processes were there to get it. */
  private signal(signal: NodeJS.Signals | 0): number {
    if (process.platform === 'win32') {
      const { program, args } = taskkill(this.leader, process.env);
      if (running.has(this)) spawnSync(program, args, { windowsHide: true });
      return 0;
    }
    const table = processTable();
    const numberReused = !running.has(this) && table.some((row) => row.pid === this.leader);
    this.known = members(table, this.mark, this.known, numberReused ? undefined : this.leader);
    const spared = this.supervisor && signal === 'SIGTERM' ? this.leader : undefined;
    return this.known.filter((pid) => sendSignal(pid, pid === spared ? 0 : signal)).length;
  }
}

const prefixOf = (env: NodeJS.ProcessEnv) => shortHash(tenonHome(env), 8);

/** The value of a process's mark: the `TENON_HOME`, and the id and start time of the Tenon that started it. */
export function ownerOf(env: NodeJS.ProcessEnv): string {
  return `${prefixOf(env)}.${process.pid}.${startTime(process.pid)}`;
}

/** Ends what a Tenon with this `TENON_HOME` left running when it crashed. A sandbox needs none of this. */
export function endLeftovers(env: NodeJS.ProcessEnv): void {
  const mark = new RegExp(`TENON_TREE_\\w+=${prefixOf(env)}\\.(\\d+)\\.(\\d+)`);
  for (const { pid, environment } of processTable(true)) {
    const [, owner, started] = mark.exec(environment) ?? [];
    if (owner && pid !== process.pid && startTime(Number(owner)) !== Number(started)) sendSignal(pid, 'SIGKILL');
  }
}
