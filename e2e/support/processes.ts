import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { processTable } from '../../src/main/host/local/process-table.ts';

export function descendants(pid: number, table = processTable()): number[] {
  return table.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...descendants(child.pid, table)]);
}

/** A command that prints "UP AND RUNNING" and runs until it is killed. `alive` lists its processes. */
export function endlessCommand() {
  const marker = randomUUID();
  return {
    command: `node -e "console.log('up and running'.toUpperCase()); setTimeout(() => {}, 300000)" ${marker}`,
    alive: () =>
      execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8', maxBuffer: 2 ** 26 })
        .split('\n')
        .filter((line) => line.includes(marker)),
  };
}
