import type { SshQuestion } from '../../../shared/protocol/ssh.ts';

/** `needsUser` means that trying again would not help, and might get the account locked. */
export class ConnectError extends Error {
  constructor(
    message: string,
    readonly needsUser = false,
  ) {
    super(message);
  }
}

export class LinkLost extends Error {
  constructor(name: string) {
    super(`The connection to ${name} was lost.`);
  }
}

export const hostKeyChanged = /REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/;

/** Says why ssh ended, from what it printed and from the question that got no answer. */
export function explain(name: string, printed: string, unanswered?: SshQuestion['kind']): ConnectError {
  const lines = printed.split(/[\r\n]+/).filter((line) => line.trim());
  const said = lines
    .slice(-3)
    .join(' ')
    .replace(/^(?:ssh|kex_exchange_identification): (?:read: )?/, '')
    .replace(/\p{Cc}/gu, '')
    .slice(-400);
  if (hostKeyChanged.test(printed)) {
    const place = /Offending \S+ key in (.*)/.exec(printed)?.[1]?.trim() ?? 'your known hosts';
    const remedy = `If you know that it was replaced, remove the old key from ${place}.`;
    return new ConnectError(`The host key of ${name} has changed, so someone may be posing as it. ${remedy}`, true);
  }
  if (unanswered === 'hostKey' || /Host key verification failed/.test(printed)) {
    const remedy = 'Connect once from the app, from a terminal or with ssh itself, and check its fingerprint.';
    return new ConnectError(`The host key of ${name} is not known, and was not accepted. ${remedy}`, true);
  }
  if (unanswered) {
    const remedy = 'Connect from the app or a terminal, or add your key to the SSH agent with ssh-add.';
    return new ConnectError(`Signing in to ${name} needs an answer, and none was given. ${remedy}`, true);
  }
  if (/Permission denied \(|Too many authentication failures/.test(printed)) {
    return new ConnectError(`${name} did not let you in: ${said}`, true);
  }
  return new ConnectError(`Cannot connect to ${name}: ${said || 'it did not start a POSIX shell.'}`);
}
