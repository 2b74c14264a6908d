import type { CommandProposal } from '../../../shared/proposal.ts';

const network =
  /could(?: not|n't) resolve|name resolution|name or service not known|network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|getaddrinfo|dial (?:tcp|udp)|failed to connect|couldn't connect|connection refused|ECONNREFUSED|no route to host/i;
const files =
  /read-only file system|EROFS|device or resource busy|could not (?:lock|write) config|operation not permitted/i;
const credentials =
  /docker\.sock|docker daemon|permission denied \(publickey|gpg failed to sign|unable to locate credentials|\.(?:ssh|aws|kube|gnupg)\/.*no such file|failed to connect to (?:the )?bus/i;

/** Says so when the sandbox is the likely cause of a failure, and how to ask for more. */
export function sandboxHint(output: string, proposal: CommandProposal): string | undefined {
  if (credentials.test(output)) {
    return "The sandbox hides credentials and the host's service sockets. If the command needs them, run it again with unsandboxed: true, which asks the user.";
  }
  if (!proposal.network && network.test(output)) {
    return 'The sandbox has no network, not even the services on this machine. If the command needs it, run it again with network: true, which asks the user.';
  }
  if (files.test(output)) {
    return "The sandbox lets commands write only to the project and $TMPDIR, and not to .git/config, .git/hooks or Tenon's settings. If the command needs more, run it again with unsandboxed: true, which asks the user.";
  }
  return undefined;
}

export function defusedNote(controls: string[]): string | undefined {
  if (controls.length === 0) return undefined;
  const names = controls.join(', ');
  return `The sandbox switched off what the command put in ${names}, because git would act on it outside the sandbox. To set it, run the command with unsandboxed: true, which asks the user.`;
}
