import type { Layout, PathRule } from './layout.ts';

const services = (names: string[]) =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;

const base = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow file-read*)',
  '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|tty.*|fd/.*|dtracehelper)$"))',
  services(['system.opendirectoryd.libinfo', 'system.logger', 'bsd.dirhelper', 'FSEvents']),
  '(allow system-socket)',
];

// Seatbelt has no private loopback, so a test's own server can only be allowed along with all the others there.
const loopback = [
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const internet = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  services(['SystemConfiguration.configd', 'SystemConfiguration.DNSConfiguration', 'trustd.agent', 'networkd']),
];

const operations: Record<PathRule['access'], (filter: string) => string> = {
  write: (filter) => `(allow file-read* file-write* network-bind network-outbound ${filter})`,
  read: (filter) => `(allow file-read* ${filter}) (deny file-write* ${filter})`,
  hidden: (filter) => `(deny file-read-data file-write* network-outbound ${filter})`,
};

/** The arguments of `sandbox-exec`, up to the program that it runs. Paths go in as parameters, never as profile text. */
export function seatbeltArguments({ rules, network, agent }: Layout): string[] {
  // Of the rules that match, Seatbelt follows the last.
  const paths = rules.flatMap(({ access }, index) => [
    operations[access](`(subpath (param "P${index}"))`),
    `(deny file-write-unlink (literal (param "P${index}")))`,
  ]);
  const profile = [
    ...base,
    ...(network ? internet : loopback),
    ...paths,
    ...(agent ? ['(allow network-outbound (literal (param "AGENT")))'] : []),
  ];
  return [
    ...['-p', profile.join('\n')],
    ...rules.map(({ path }, index) => `-DP${index}=${path}`),
    ...(agent ? [`-DAGENT=${agent}`] : []),
    '--',
  ];
}
