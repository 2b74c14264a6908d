import { tenonHome } from '../../config/paths.ts';
import { shortHash } from '../../store/hash.ts';
import { processTable, send, startTime } from './process-table.ts';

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
    if (owner && pid !== process.pid && startTime(Number(owner)) !== Number(started)) send(pid, 'SIGKILL');
  }
}
