import { unescape as decodeEscapes } from 'node:querystring';
import { parseJson } from '../../../shared/json.ts';
import { isRecord } from '../../config/jsonc.ts';

/** A value from a protected file that must not be shown. `name` is its variable, where it has one. */
export interface SecretValue {
  value: string;
  name?: string;
}

const secretName = /secret|token|passw|passphrase|credential|salt|(?:key|pass|pwd|pat|auth|dsn)s?(?:$|[_.-])/i;
/** Such a variable describes a secret, and does not hold one. */
const describingName =
  /[_.-](?:ur[li]|path|file|dir|name|user|email|type|kind|mode|alg(?:orithm)?|header|prefix|storage|domain|host|issuer|audience|provider)$|^GIT_CONFIG_KEY_/i;
const placeholder = /^(?:<.*>|\$\{?\w+\}?|x+|\*+)$|^(?:your|insert|replace|change)[_ -]|^changeme/i;
const pathOrAddress = /^(?:\.{0,2}|~)\/[\w.-]+(?:\/[a-z\d_.-]+)+$|^\.{1,2}\/|^[a-z][\w+.-]*:\/\//;

const assignment = /^[\s#;]*(?:export\s+)?([\w.-]+)\s*[=:]\s*(.*)$/;
const quoted = /^(["'`])((?:\\.|(?!\1).)*)\1/;
const addressLogin = /:\/\/([^\s/:@]*):([^\s/]+)@/g;
const passwordOption = /(?:^|[\s;?&])(?:password|pwd)[= ]([^\s;&"']+)/gi;
const registryLogin =
  /(?:_auth|AuthIdent|authorization|token|password|passphrase|secret|api[_-]?key)["']?(?: +value)?[ \t]*[=:>][ \t]*["']?(?:(?:bearer|basic) )?([^\s"'<]+)/gi;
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

const unquoted = (text: string) => quoted.exec(text)?.[2] ?? text.replace(/\s+#.*/, '').trim();
const namesSecret = (name: string) =>
  (secretName.test(name) || /^authorization$/i.test(name)) && !describingName.test(name);

function secretsInLine(line: string): SecretValue[] {
  const [, name, rest] = assignment.exec(line) ?? [];
  // The last line of a key ends in `=`, and a line of `.git-credentials` starts with `https:`.
  if (!name || !rest || /^(?:=|\/\/)/.test(rest)) {
    return [...passwordsIn(line), ...randomParts(line)].map((value) => ({ value }));
  }
  const value = unquoted(rest);
  const isNamedSecret = namesSecret(name) && !pathOrAddress.test(value);
  const whole = isNamedSecret && isDistinctive(value) && !value.includes('-----BEGIN') ? [value] : [];
  return [...whole, ...passwordsIn(value), ...randomParts(value)].map((part) => ({ value: part, name }));
}

/** The values of the variables that are named like secrets. One that a command or another variable fills in is none. */
export function secretVariables(variables: Record<string, string | undefined>): SecretValue[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    if (bundlerHost.test(name)) return bundlerLogin(value).map((part) => ({ value: part, name }));
    const isSecret = namesSecret(name) && !/^\$|\$[({]|`/.test(value) && !/^(?:[/~]|[a-z]:\\)/i.test(value);
    // As in `Bearer TOKEN`.
    const parts = isSecret ? secretsInLine(`${name}=${value.replace(/^(?:bearer|basic|token) /i, '')}`) : [];
    return [...parts, ...passwordsIn(value).map((part) => ({ value: part, name }))];
  });
}

/** What a shell's start-up file sets, in bash's form or in fish's. */
export function variablesIn(script: string): Record<string, string>[] {
  const settings = script.matchAll(/^[ \t#]*(?:(?:export +)?(\w+)=|set +(?:-\w+ +)+(\w+) +)(.*)$/gm);
  return [...settings].map(([, bash, fish = '', rest = '']) => ({ [bash ?? fish]: unquoted(rest) }));
}

/** Such a file is read and committed as any other, but may hold the login of a registry or a service. */
export function isRegistrySettings(path: string): boolean {
  return /(?:^|\/)(?:\.npmrc|\.yarnrc\.yml|\.bundle\/config|auth\.json|nuget\.config|bunfig\.toml|gradle\.properties|pip\.conf|\.?mcp\.json|\.claude\/settings\.local\.json)$/i.test(
    path,
  );
}

/** Bundler names a login after its host: `BUNDLE_GEMS__EXAMPLE__ORG`. Its other names with `__` are settings. */
const bundlerHost = /^BUNDLE_(?!(?:BUILD|MIRROR|LOCAL|GEM|OVERRIDE)__)\S*__/;

/** It is a token, `user:password` or `token:x-oauth-basic`. */
function bundlerLogin(login: string): string[] {
  const [first = '', password] = login.split(/:(.*)/);
  const parts =
    password === undefined ? [] : password === 'x-oauth-basic' ? [first] : [password, ...randomParts(first)];
  return [login, ...parts].filter(isDistinctive);
}

const composerSection = /^(?:http-basic|bearer|(?:github|gitlab|bitbucket|forgejo)-(?:oauth|token))$/;

/** Composer files a token under its host. Only its sections count, as translations are often called `auth.json` too. */
function composerLogins(text: string): string[] {
  const loginsIn = (part: unknown): string[] => {
    if (typeof part === 'string') return [part];
    const entries = isRecord(part) ? Object.entries(part) : [];
    return entries.flatMap(([name, inner]) => (name === 'username' ? randomParts(String(inner)) : loginsIn(inner)));
  };
  const file = parseJson(text);
  const sections = isRecord(file)
    ? Object.keys(file).flatMap((name) => (composerSection.test(name) ? file[name] : []))
    : [];
  return sections.flatMap(loginsIn).filter(isDistinctive);
}

/** The logins in the settings of a package manager or another tool. */
export function registryLogins(path: string, text: string): string[] {
  if (path.endsWith('auth.json')) return composerLogins(text);
  const tokens = [...text.matchAll(registryLogin)].map(([, token = '']) => token);
  const written = tokens.filter((token) => !/\$\{|^%\w+%$/.test(token) && isDistinctive(token));
  const hosts = [...text.matchAll(/^(BUNDLE_\S+): (.*)/gm)].filter(([, name = '']) => bundlerHost.test(name));
  return [...written, ...hosts.flatMap(([, , login = '']) => bundlerLogin(unquoted(login))), ...passwordsIn(text)];
}

/** The long, secret-like values in the text of a protected file: keys, tokens and passwords, but not `PORT=3000`. */
export function secretValues(path: string, text: string): SecretValue[] {
  if (isRegistrySettings(path)) return registryLogins(path, text).map((value) => ({ value }));
  const lines = text.replace(certificate, '').split(/\r\n?|\n/);
  if (!path.endsWith('.pgpass')) return lines.flatMap((line) => secretsInLine(line.trim()));
  const passwords = lines.map((line) => line.split(':').slice(4).join(':').trim());
  return passwords.filter(isDistinctive).map((value) => ({ value }));
}
