import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { getDefaultWritePaths } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { isWithin } from '../../../host/paths.ts';
import { quoteWords } from '../words.ts';
import type { Layout, PathRule } from './layout.ts';

/**
 * A line for `sh` that runs the command under Seatbelt. The profile is sandbox-runtime's. Its manager is not used,
 * because that is one for the whole process and brings a proxy of its own.
 */
export function seatbeltLine({ rules, temporary, network, agent, restricted }: Layout, command: string[]): string {
  const pathsOf = (kinds: PathRule['access'][], inside?: PathRule['access']) =>
    rules.flatMap(({ access, path }, index) => {
      const around = rules.slice(0, index).findLast((outer) => isWithin(path, outer.path));
      return kinds.includes(access) && (!inside || around?.access === inside) ? path : [];
    });
  const writable = pathsOf(['write']);
  return wrapCommandWithSandboxMacOS({
    // The library sets TMPDIR to a folder of its own.
    command: `exec ${quoteWords(['env', `TMPDIR=${temporary}`, ...command])}`,
    binShell: '/bin/sh',
    readConfig: {
      denyOnly: [],
      literalDenyOnly: pathsOf(['hidden', 'locked']),
      literalAllowWithinDeny: pathsOf(['read', 'write'], 'hidden'),
    },
    writeConfig: {
      allowOnly: getDefaultWritePaths().filter((path) => path.startsWith('/dev/')),
      literalAllowOnly: writable,
      denyWithinAllow: [],
      // A denial beats every allowance, also one for a folder inside it.
      literalDenyWithinAllow: pathsOf(['read', 'hidden', 'locked'], 'write').filter(
        (path) => !writable.some((inner) => isWithin(inner, path)),
      ),
    },
    needsNetworkRestriction: !network,
    // Seatbelt has no private loopback, so a test's own server can only be allowed along with all the others there.
    allowLocalBinding: !restricted,
    allowUnixSockets: restricted ? [] : [...writable, ...(agent ? [agent] : [])],
    // Go programs check certificates through a system service, and file watchers use another.
    enableWeakerNetworkIsolation: !restricted,
    allowMachLookup: ['com.apple.FSEvents'],
    allowPty: true,
  });
}
