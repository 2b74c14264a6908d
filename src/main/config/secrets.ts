import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf, messageOf, UsageError } from '../../shared/errors.ts';
import type { KeyPlace } from '../../shared/protocol/models.ts';
import type { HomeAndEnv } from './config.ts';
import { writeWhole } from './folder.ts';

/** By server address. A key in the keychain is listed too, so that a server without one never opens the keychain. */
const savedKeys = z.record(z.string(), z.union([z.object({ key: z.string() }), z.literal('keychain')]));
type SavedKeys = z.output<typeof savedKeys>;

function keyFile(home: string): string {
  return join(home, 'secrets', 'keys.json');
}

function readKeys(home: string): SavedKeys {
  try {
    return savedKeys.parse(JSON.parse(readFileSync(keyFile(home), 'utf8')));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return {};
    // A parser's message would quote the file, keys included.
    throw new UsageError(`${keyFile(home)} cannot be read. Delete it, then enter your keys again.`);
  }
}

function writeKey(home: string, address: string, saved?: SavedKeys[string]): void {
  writeWhole(keyFile(home), JSON.stringify({ ...readKeys(home), [address]: saved }, null, 2));
}

async function keychainEntry(address: string, home: string) {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Left to itself the library falls back on the kernel's keyring, which forgets everything at a reboot.
  return new AsyncEntry('Tenon', `${address} (${home})`, { linux: { store: 'secret-service' } });
}

/** The key that was saved for exactly this address. */
export async function savedKey(address: string, { home }: HomeAndEnv): Promise<string | undefined> {
  const saved = readKeys(home)[address];
  if (saved !== 'keychain') return saved?.key;
  try {
    return (await (await keychainEntry(address, home)).getPassword()) ?? undefined;
  } catch (error) {
    throw new UsageError(`The key for ${address} is in the keychain, which did not open: ${messageOf(error)}`);
  }
}

export function savedKeyPlace(address: string, { home }: HomeAndEnv): KeyPlace | undefined {
  const saved = readKeys(home)[address];
  return saved && (saved === 'keychain' ? { kind: 'keychain' } : { kind: 'file', path: keyFile(home) });
}

/** Saves to the OS keychain or, where there is none, to a file that only this user can read. */
export async function saveKey(address: string, key: string, { home, env }: HomeAndEnv): Promise<void> {
  const inKeychain =
    env.TENON_KEY_STORE?.trim().toLowerCase() !== 'file' &&
    (await keychainEntry(address, home)
      .then((entry) => entry.setPassword(key))
      .then(
        () => true,
        () => false,
      ));
  writeKey(home, address, inKeychain ? 'keychain' : { key });
}

export async function deleteKey(address: string, { home }: HomeAndEnv): Promise<void> {
  const saved = readKeys(home)[address];
  if (saved === 'keychain') await (await keychainEntry(address, home)).deleteCredential();
  if (saved) writeKey(home, address);
}
