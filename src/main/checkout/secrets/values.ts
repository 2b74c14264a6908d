import { unescape as decodeEscapes } from 'node:querystring';

/** A value from a protected file that must not be shown. `name` is its variable, where it has one. */
export interface SecretValue {
  value: string;
  name?: string;
}

const secretName = /secret|token|passw|passphrase|credential|salt|(?:key|pass|pwd|pat|auth|dsn)s?(?:$|[_.-])/i;
/** Such a variable describes a secret, and does not hold one. */
const describingName =
  /[_.-](?:ur[li]|path|file|dir|name|user|email|type|kind|mode|alg(?:orithm)?|header|prefix|storage|domain|host|issuer|audience|provider)$/i;
const placeholder = /^(?:<.*>|\$\{?\w+\}?|x+|\*+)$|^(?:your|insert|replace|change)[_ -]|^changeme/i;
const pathOrAddress = /^(?:\.{0,2}|~)\/[\w.-]+(?:\/[a-z\d_.-]+)+$|^\.{1,2}\/|^[a-z][\w+.-]*:\/\//;

const assignment = /^[\s#;]*(?:export\s+)?([\w.-]+)\s*[=:]\s*(.*)$/;
const quoted = /^(["'`])((?:\\.|(?!\1).)*)\1/;
const addressLogin = /:\/\/([^\s/:@]*):([^\s/]+)@/g;
const passwordOption = /(?:^|[\s;?&])(?:password|pwd)[= ]([^\s;&"']+)/gi;
const registryLogin = /(?:_auth|AuthIdent|token|password|passphrase|secret)["']?[ \t]*[=:>][ \t]*["']?([^\s"'<]+)/gi;
const certificate = /-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)[A-Z ]*-----[^-]*-----END [A-Z ]*-----/g;

/** A short or plain word, such as `postgres`, would be masked wherever else it occurs. */
function isDistinctive(value: string): boolean {
  if (placeholder.test(value)) return false;
  if (/^(?:[a-z]+|\d+)$/i.test(value)) return value.length >= 14;
  return value.length >= (/\d/.test(value) ? 8 : 12);
}

/** Whether it changes between digits, small letters and capitals more often than a name does. */
function looksRandom(run: string): boolean {
  const changes = run.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  const longWord = run.split(/[^a-z\d]/i).some((word) => word.length >= 20 && /\d/.test(word) && /[a-z]/i.test(word));
  return longWord || changes >= run.length / 4;
}

function randomParts(text: string): string[] {
  // An address or a path is cut at its slashes, so that only its random part is masked.
  const runs = pathOrAddress.test(text) ? /[\w+-]{20,}/g : /[\w+/-]{20,}={0,2}/g;
  return (text.replaceAll('\\n', '\n').match(runs) ?? []).filter(looksRandom);
}

export function passwordsIn(text: string): string[] {
  const inAddresses = [...text.matchAll(addressLogin)].flatMap(([, user, password = '']) => {
    // A program that has parsed the address prints the password without its escapes.
    if (isDistinctive(password)) return [password, decodeEscapes(password)].filter(isDistinctive);
    const isDefault = password === user || /^(?:pass(?:word)?|secret)$/.test(password) || placeholder.test(password);
    return isDefault ? [] : `${user}:${password}@`;
  });
  const inOptions = [...text.matchAll(passwordOption)].map(([, password = '']) => password);
  return [...inAddresses, ...inOptions.filter(isDistinctive)];
}

function secretsInLine(line: string): SecretValue[] {
  const [, name, rest] = assignment.exec(line) ?? [];
  // The last line of a key ends in `=`, and a line of `.git-credentials` starts with `https:`.
  if (!name || !rest || /^(?:=|\/\/)/.test(rest)) {
    return [...passwordsIn(line), ...randomParts(line)].map((value) => ({ value }));
  }
  const value = quoted.exec(rest)?.[2] ?? rest.replace(/\s+#.*/, '').trim();
  const isNamedSecret = secretName.test(name) && !describingName.test(name) && !pathOrAddress.test(value);
  const whole = isNamedSecret && isDistinctive(value) && !value.includes('-----BEGIN') ? [value] : [];
  return [...whole, ...passwordsIn(value), ...randomParts(value)].map((part) => ({ value: part, name }));
}

/** Such a file is read and committed as any other, but may hold a registry's token. */
export function isRegistrySettings(path: string): boolean {
  return /(?:^|\/)\.(?:npmrc|yarnrc\.yml)$/.test(path);
}

export function registryLogins(text: string): string[] {
  const tokens = [...text.matchAll(registryLogin)].map(([, token = '']) => token);
  const written = tokens.filter((token) => !token.includes('${') && isDistinctive(token));
  return [...written, ...passwordsIn(text)];
}

/** The long, secret-like values in the text of a protected file: keys, tokens and passwords, but not `PORT=3000`. */
export function secretValues(path: string, text: string): SecretValue[] {
  if (isRegistrySettings(path)) return registryLogins(text).map((value) => ({ value }));
  const lines = text.replace(certificate, '').split(/\r\n?|\n/);
  if (!path.endsWith('.pgpass')) return lines.flatMap((line) => secretsInLine(line.trim()));
  const passwords = lines.map((line) => line.split(':').slice(4).join(':').trim());
  return passwords.filter(isDistinctive).map((value) => ({ value }));
}
