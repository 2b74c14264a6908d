import { UsageError } from '../../../shared/errors.ts';

export interface SshDestination {
  /** `[user@]host[:port]`, as it stands in the address. */
  name: string;
  user?: string;
  host: string;
  port?: string;
}

const form = 'Write it as ssh://[user@]host[:port]/path, or with /~/path for a folder in your home there.';
const parts = /^ssh:\/\/(?:([^/]*)@)?(\[[^\]/]*\]|[^/:]*)(?::(\d*))?([/~].*)?$/is;
// ssh puts both into the shell line of a ProxyCommand, and would take a leading dash for an option.
const plainUser = /^[\p{L}\d_.][\p{L}\d_.@+-]*$/u;
const plainHost = /^(?:[\p{L}\d_][\p{L}\d_.+-]*|\[[\da-f:.]+(?:%\w+)?\])$/iu;

/** The path starts with `/`, or with `~` for the home folder there. */
export function parseAddress(address: string): SshDestination & { path: string } {
  const [, user, host = '', port, path = '~'] = parts.exec(address.trim()) ?? [];
  if (user?.includes(':')) throw new UsageError('An SSH address cannot hold a password. Tenon asks for it.');
  if (!plainHost.test(host) || (user !== undefined && !plainUser.test(user)) || /\0|^~[^/]/.test(path)) {
    throw new UsageError(`${address} is not an SSH address. ${form}`);
  }
  if (port && (Number(port) < 1 || Number(port) > 65_535)) throw new UsageError(`${port} is not a port number.`);
  return {
    name: `${user ? `${user}@` : ''}${host}${port ? `:${port}` : ''}`,
    ...{ user, host: host.replace(/^\[|\]$/g, ''), port: port || undefined },
    path: path.replace(/^\/(?=~(?:\/|$))/, ''),
  };
}
