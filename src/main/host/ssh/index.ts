import type { Notify } from '../../../shared/protocol/index.ts';
import type { Health } from '../../../shared/status.ts';
import type { Host } from '../host.ts';
import type { HostProcesses } from '../processes.ts';
import type { SshDestination } from './address.ts';
import { Forwards } from './forwards.ts';
import { SshLink } from './link.ts';
import { sshProcesses } from './processes.ts';
import type { Ask } from './prompts.ts';
import { read, scan } from './read.ts';
import { withReadAhead } from './read-ahead.ts';
import { findRipgrep, sshSearch } from './search.ts';
import { arrangeFolders, move, write } from './write.ts';

/** How a host reaches the user. */
export interface Contact {
  ask?: Ask;
  notify?: Notify;
}

interface Shared {
  link: SshLink;
  forwards: Forwards;
  services: Omit<Host, 'machine' | 'close'>;
  holders: number;
}

/** By the environment that Tenon was started with, which stands for one engine, and then by destination. */
const machines = new WeakMap<NodeJS.ProcessEnv, Map<string, Shared>>();

function share(destination: SshDestination, env: NodeJS.ProcessEnv, contact: Contact): Shared {
  const { ask = async () => undefined, notify } = contact;
  const changed = () => notify?.('ssh/changed', status());
  const link = new SshLink({ destination, env, ask, remembered: new Map() }, changed);
  const forwards = new Forwards(link, changed);
  const status = () => ({ ...link.state, host: link.name, forwards: forwards.list() });
  const processes = sshProcesses(link);
  const services = withReadAhead({
    remote: true,
    read: (requests) => read(link, requests),
    scan: (folder, options) => scan(link, folder, options),
    write: (writes, root) => write(link, writes, root),
    arrangeFolders: (folders) => arrangeFolders(link, folders),
    move: (moves) => move(link, moves),
    ...processes,
    ...sshSearch(link, processes),
    link: {
      status,
      reconnect: async () => void (await link.connect()),
      forward: (port) => forwards.open(port),
      stopForwarding: (port) => forwards.close([port]),
      health: () => health(link, processes),
    },
  });
  return { link, forwards, services, holders: 0 };
}

/** The projects on one machine share its connection, which ends when the last of them is closed. */
export async function sshHost(destination: SshDestination, env: NodeJS.ProcessEnv, contact: Contact): Promise<Host> {
  const known = machines.get(env) ?? new Map<string, Shared>();
  const shared = known.get(destination.name) ?? share(destination, env, contact);
  machines.set(env, known.set(destination.name, shared));
  shared.holders++;
  let released = false;

  async function close() {
    if (released) return;
    released = true;
    if (--shared.holders > 0) return;
    known.delete(destination.name);
    shared.forwards.close();
    await shared.link.close();
  }

  try {
    return { ...shared.services, machine: (await shared.link.connect()).machine, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function health(link: SshLink, processes: HostProcesses): Promise<Health[]> {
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
