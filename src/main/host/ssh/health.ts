import type { Health } from '../../../shared/workspace.ts';
import type { HostProcesses } from '../processes.ts';
import type { Link } from './link.ts';
import { findRipgrep } from './search.ts';

export async function health(link: Link, processes: HostProcesses): Promise<Health[]> {
  const ripgrep = await findRipgrep(link, processes);
  const { control, machine } = await link.connection();
  const started = performance.now();
  await control.run('');
  const roundTrip = Math.round(performance.now() - started);
  const name = 'Search';
  const remedy = `Install ripgrep 12 or later on ${link.name}.`;
  return [
    { name: 'Connection', state: 'ok', detail: `${link.name} (${machine.platform}), ${roundTrip} ms a round trip` },
    ripgrep
      ? { name, state: 'ok', detail: ripgrep }
      : { name, state: 'missing', detail: 'no ripgrep there, so the slower grep is used', remedy },
  ];
}
