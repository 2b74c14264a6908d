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

export const noHosts = {
  perl: {
    reason: 'perl is not installed',
    remedy: 'Install perl and restart Tenon. The limits on memory and processes need it too.',
  },
  forwarding: {
    reason: 'the SSH connection forwards no Unix sockets',
    remedy: 'Set AllowStreamLocalForwarding and AllowTcpForwarding to yes in sshd_config there.',
  },
  remoteMac: { reason: 'it is a Mac behind SSH', remedy: 'Run Tenon on that Mac.' },
};

export function explainUnavailable({ reason, remedy }: SandboxState & { available: false }): string {
  return `The sandbox cannot start: ${reason}. ${remedy}`;
}

export function switchedOffNote(controls: string[]): string | undefined {
  if (controls.length === 0) return undefined;
  const names = controls.join(', ');
  return `The sandbox switched off what the command put in ${names}, because git would act on it outside the sandbox. To set it, run the command with unsandboxed: true, which asks the user.`;
}
