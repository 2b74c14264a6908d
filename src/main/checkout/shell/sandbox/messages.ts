import type { CommandProposal } from '../../../../shared/proposal.ts';
import type { SandboxState } from '../../../../shared/protocol/shell.ts';

const unconfined = 'To run commands unconfined instead, set "shell" to "unsafe" or pass --shell unsafe.';

export function noSandbox(platform: NodeJS.Platform): SandboxState {
  if (platform === 'linux') {
    const remedy = `Install it, for example with "sudo apt install bubblewrap". ${unconfined}`;
    return { available: false, reason: 'bubblewrap (bwrap) is not installed', remedy };
  }
  const remedy = platform === 'win32' ? `Run Tenon inside WSL 2. ${unconfined}` : unconfined;
  return { available: false, reason: 'this system has neither bubblewrap nor Seatbelt', remedy };
}

export function failedSandbox(program: string, printed: string): SandboxState {
  const cause = printed.trim().split('\n')[0]?.slice(0, 300) || 'it gave no reason';
  const remedy = /namespace|uid map|not permitted|permission denied/i.test(printed)
    ? 'Allow user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile with "userns," or set kernel.apparmor_restrict_unprivileged_userns to 0; a container must be started with them allowed.'
    : `Check that ${program} works in a terminal.`;
  return { available: false, reason: `${program} failed: ${cause}`, remedy: `${remedy} ${unconfined}` };
}

export function explainUnavailable({ reason, remedy }: SandboxState & { available: false }): string {
  return `The sandbox cannot start: ${reason}. ${remedy}`;
}

const networkErrors =
  /could(?: not|n't) resolve|name resolution|name or service not known|network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|getaddrinfo|dial (?:tcp|udp)|failed to connect|couldn't connect|connection refused|ECONNREFUSED|no route to host/i;
const fileErrors =
  /read-only file system|EROFS|device or resource busy|could not (?:lock|write) config|operation not permitted/i;
const credentialErrors =
  /docker\.sock|docker daemon|permission denied \(publickey|gpg failed to sign|unable to locate credentials|\.(?:ssh|aws|kube|gnupg)\/.*no such file|failed to connect to (?:the )?bus/i;

/** Says so when the sandbox is the likely cause of a failure, and how to ask for more. */
export function sandboxHint(output: string, proposal: CommandProposal): string | undefined {
  if (credentialErrors.test(output)) {
    return "The sandbox hides credentials and the host's service sockets. If the command needs them, run it again with unsandboxed: true, which asks the user.";
  }
  if (!proposal.network && networkErrors.test(output)) {
    return 'The sandbox has no network, not even the services on this machine. If the command needs it, run it again with network: true, which asks the user.';
  }
  if (fileErrors.test(output)) {
    return "The sandbox lets commands write only to the project and $TMPDIR, and not to .git/config, .git/hooks or Tenon's settings. If the command needs more, run it again with unsandboxed: true, which asks the user.";
  }
  return undefined;
}

export function switchedOffNote(controls: string[]): string | undefined {
  if (controls.length === 0) return undefined;
  const names = controls.join(', ');
  return `The sandbox switched off what the command put in ${names}, because git would act on it outside the sandbox. To set it, run the command with unsandboxed: true, which asks the user.`;
}
