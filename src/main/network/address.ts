import { createRequire } from 'node:module';
import { isIP } from 'node:net';

/** On first use, because the policy imports this file at every start. */
const loadIpaddr = (): typeof import('ipaddr.js') => createRequire(import.meta.url)('ipaddr.js');

/** Whether an IP address is anything but an ordinary one on the public internet. */
export function isPrivateAddress(address: string): boolean {
  const ipaddr = loadIpaddr();
  const parsed = ipaddr.process(address);
  if (parsed.range() !== 'unicast') return true;
  return parsed.kind() === 'ipv6' && !parsed.match(ipaddr.parseCIDR('2000::/3'));
}

const standInRanges = ['198.18.0.0/15', '192.0.2.0/24', '198.51.100.0/24', '203.0.113.0/24'];

/** VPN clients and gateways give public names such addresses, which are reserved for tests and belong to no network. */
export function isStandInAddress(address: string): boolean {
  const ipaddr = loadIpaddr();
  const parsed = ipaddr.process(address);
  return parsed.kind() === 'ipv4' && standInRanges.some((range) => parsed.match(ipaddr.parseCIDR(range)));
}

/** The host as a resolver takes it and as rules spell it: no brackets and no final dot. */
export function hostnameOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '');
}

/** Decides without a DNS query, because that would already send the name out of this computer. */
export function looksPrivate(url: URL): boolean {
  const host = hostnameOf(url);
  return isIP(host) ? isPrivateAddress(host) : /(^|\.)localhost$/.test(host);
}

/** For a name that only a proxy can look up: whether it is of a kind that the public internet does not have. */
export function looksInternal(url: URL): boolean {
  return /^[^.]+$|\.(internal|local|localdomain|lan|corp|intranet|home|arpa|svc)$/.test(hostnameOf(url));
}

/** Parsing also turns the octal, hexadecimal and short spellings of an address into the usual one. */
export function parseWebUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base?.href)) throw new Error(`${text} is not a URL. Give a whole one, with https://.`);
  const url = new URL(text, base);
  if (!/^https?:$/.test(url.protocol)) throw new Error(`Only http and https URLs can be fetched, not ${url.protocol}`);
  if (url.username || url.password) throw new Error('A URL with a user name or password cannot be fetched.');
  return url;
}
