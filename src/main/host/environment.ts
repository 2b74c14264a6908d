const secretWord =
  /TOKEN(?!IZER)|SECRET|PASSWORD|PASSWD|PASSPHRASE|COOKIE(?!CUTTER)|CREDENTIAL|(?:API|ACCESS|PRIVATE)KEY|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|JWT)(?:_|$)|_PWD$/i;
const notSecret = /^(?:SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+)$/;
const addressWithPassword = /^[a-z][\w+.-]*:\/\/[^\s/:@]*:[^\s/@]+@/i;
/** Without these, an approved download could not reach a proxy or a package index. */
const neededForDownloads = /proxy$|index(?:_url)?$|registry$/i;

function isSecretName(name: string): boolean {
  return secretWord.test(name) && !notSecret.test(name);
}

/** Leaves out the variables that look like tokens, passwords, keys, cookies or credentials. */
export function withoutSecrets(env: NodeJS.ProcessEnv): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || isSecretName(name)) continue;
    if (!addressWithPassword.test(value) || neededForDownloads.test(name)) kept[name] = value;
  }
  return kept;
}
