const secretNames = [
  /^\.env([._-].*)?$/,
  /\.env$/,
  /^\.envrc$/,
  /^\.dev\.vars(\..*)?$/,
  /^id_(rsa|dsa|ecdsa|ed25519)([._-].*)?$/,
  /^ssh_host_.*_key$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/,
  /^[._]netrc$/,
  /^\.(pgpass|pypirc|git-credentials)$/,
];

const secretName = new RegExp(secretNames.map(({ source }) => source).join('|'));

/** Templates and public keys are made to be shared. */
const sharedNames = /\.(example|sample|template|dist|pub)$/;

/** Whether a path names an `.env` file or a private key. Searches leave these out, and reading one asks first. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  return secretName.test(name) && !sharedNames.test(name);
}

/** The same names, for git's attributes. */
export const secretGlobs = [
  ...['.dev.vars', '.dev.vars.*'],
  ...['.env[._-]*', '*.env', '.envrc', 'ssh_host_*_key', '[._]netrc', '.pgpass', '.pypirc', '.git-credentials'],
  ...['rsa', 'dsa', 'ecdsa', 'ed25519'].flatMap((kind) => [`id_${kind}`, `id_${kind}[._-]*`]),
  ...['pem', 'key', 'p8', 'p12', 'pfx', 'ppk', 'jks', 'keystore'].map((ending) => `*.${ending}`),
];

export const sharedGlobs = ['*.example', '*.sample', '*.template', '*.dist', '*.pub'];
