import { processTable } from '../../src/main/host/local/process-table.ts';

export function descendants(pid: number, table = processTable()): number[] {
  return table.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...descendants(child.pid, table)]);
}
