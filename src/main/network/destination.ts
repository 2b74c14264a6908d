import { isIP } from 'node:net';
import type { OutsideProposal } from '../../shared/proposal.ts';
import { hostnameOf, isPrivateAddress } from './address.ts';

/** Where a connection goes. `host` is in lower case, with no brackets, and this computer is always `localhost`. */
export interface Destination {
  host: string;
  port: number;
}

export interface HostRequest extends Destination {
  /** The allowed name that resolved to this private address. */
  resolvedFrom?: string;
  /** What wants the connection, such as a command line. The card shows it. */
  by?: string;
}

export interface WaitOptions {
  /** Takes the card away, as when the command that asked has ended. */
  signal?: AbortSignal;
  /** No card is shown, as when the call has ended. */
  rulesOnly?: boolean;
  /** Called if the user is asked, so that a time limit can be paused until `answer` settles. */
  onWait?(answer: Promise<unknown>): void;
}

/** Resolves if the connection may be made. Otherwise it rejects with the reason and the way to allow it. */
export type AuthorizeHost = (request: HostRequest, options?: WaitOptions) => Promise<void>;

const thisComputer = /^(?:(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?|::ffff:7f[\da-f]{2}:[\da-f]+)$/;

export function destinationOf(url: URL): Destination {
  const host = hostnameOf(url);
  const port = Number(url.port) || (/^(?:https|wss):$/.test(url.protocol) ? 443 : 80);
  return { host: thisComputer.test(host) ? 'localhost' : host, port };
}

/** As in a URL: `example.org:443` or `[fd00::1]:80`. */
export function authorityOf({ host, port }: Destination): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function isPrivateHost(host: string): boolean {
  return host === 'localhost' || (isIP(host) !== 0 && isPrivateAddress(host));
}

/** How a card and a rule name it. A public host goes by its name alone on the web's usual ports. */
export function nameOfDestination(destination: Destination): string {
  const { host, port } = destination;
  const byName = (port === 80 || port === 443) && !isPrivateHost(host) && !host.includes(':');
  return byName ? host : authorityOf(destination);
}

export function hostProposal(request: HostRequest): OutsideProposal {
  const { host, resolvedFrom, by } = request;
  return {
    kind: 'outside',
    service: 'host',
    target: authorityOf(request),
    summary: `Connect to ${nameOfDestination(request)}${resolvedFrom ? `, the address of ${resolvedFrom}` : ''}`,
    ...(by && { detail: by }),
    ...(isPrivateHost(host) && { privateAddress: true }),
  };
}
