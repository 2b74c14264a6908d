import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { registriesPattern, registryHosts } from '../../shared/registries.ts';
import { type Destination, destinationOf, isPrivateHost, nameOfDestination } from '../network/destination.ts';
import { type Requirement, wildcard } from './decide.ts';

/** Reads a pattern as people type or paste one: in any case, and perhaps as a URL. */
function parsePattern(pattern: string): { host: string; port: string } {
  const authority = pattern.trim().replace(/^[a-z*]+:\/\/|(?<!\/)\/(?!\/).*$/gi, '');
  const [, name = authority, port = '*'] = /^(\[.*\]|[^:]*):([\d*]+)$/.exec(authority) ?? [];
  const url = `http://${name.includes(':') && !name.startsWith('[') ? `[${name}]` : name}`;
  const isExact = !name.includes('*') && URL.canParse(url);
  const host = isExact ? destinationOf(new URL(url)).host : domainToASCII(name) || name.toLowerCase();
  return { host: host.replace(/\.$/, ''), port };
}

function isRegistry({ host, port }: Destination): boolean {
  return registryHosts.includes(host) && (port === 443 || port === 80);
}

/** A connection to `target`, which is `host:port`. Only the `hosts` rules can allow it. */
export function hostRequirements(target: string): Requirement[] {
  const destination = destinationOf(new URL(`http://${target}`));
  const isPrivate = isPrivateHost(destination.host);
  const name = nameOfDestination(destination);
  const where = destination.host === 'localhost' ? 'a port of this computer' : 'a private address';
  const requirement: Requirement = {
    keys: [{ key: 'hosts', rank: 2 }],
    matches(pattern, policy) {
      if (pattern.trim().toLowerCase() === registriesPattern) return isRegistry(destination);
      const { host, port } = parsePattern(pattern);
      if (isPrivate && policy === 'allow' && host.startsWith('*')) return false;
      // Anyone can have a name that begins like an address.
      if (/^\d[\d.*]*$/.test(host) && !isIP(destination.host)) return false;
      return wildcard(host, destination.host) && wildcard(port, String(destination.port));
    },
    fallback: 'ask',
    reason: `It connects to ${name}${isPrivate ? `, ${where}` : ''}.`,
    remedy: {
      key: 'hosts',
      pattern: name,
      safe: !name.includes('*'),
      ...(isRegistry(destination) && { wider: registriesPattern }),
    },
  };
  // `"hosts": "deny"` covers a private address, but `"hosts": "allow"` does not.
  return [
    requirement,
    ...(isPrivate ? [{ ...requirement, keys: [{ key: 'hosts', rank: 2, patternsOnly: true }] }] : []),
  ];
}
