import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AuthPrompt } from '@earendil-works/pi-ai';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { presetNamed, presets } from '../../shared/presets.ts';
import type { HomeAndEnv } from '../config/config.ts';
import { writeWhole } from '../config/folder.ts';
import { describeServer, type ModelServer } from './server.ts';
import { saveTokens, signInFlow } from './tokens.ts';

const longestWait = 15 * 60_000;

/** The vendor's own address, whatever the settings say under its name: its tokens are for no other. */
export function accountServer(typed: string): ModelServer {
  const name = typed.trim().toLowerCase();
  const accounts = presets.filter(({ account }) => account);
  const found = accounts.find((preset) => preset.name === name || preset.account?.toLowerCase() === name);
  if (found) return describeServer(found.name, {}, {});
  const { label, keyVariables } = presetNamed(name) ?? {};
  const cause = keyVariables
    ? `${label} offers no sign-in that Tenon may use. Give a key in the app's model settings, or in ${keyVariables[0]}.`
    : `"${typed}" has no sign-in.`;
  throw new UsageError(`${cause} You can sign in to ${accounts.map((preset) => preset.name).join(' and ')}.`);
}

/** A random id, by which OpenAI tells one installation from another in the user's list of connected apps. */
function installationId(home: string): string {
  const path = join(home, 'secrets', 'installation-id');
  if (!existsSync(path)) writeWhole(path, randomUUID());
  return readFileSync(path, 'utf8').trim();
}

/** One attempt to sign in. It ends when the browser comes back, or the user pastes the address that it was sent to. */
export class SignIn {
  /** The page for the user to open. */
  readonly page: Promise<string>;
  /** False if it was cancelled. */
  readonly result: Promise<boolean>;
  private readonly cancelled = new AbortController();
  private answer?: (address: string) => void;
  private showPage?: (url: string) => void;

  /** `previous` is ended first, because it may hold the port that the browser comes back to. */
  constructor(server: ModelServer, config: HomeAndEnv, previous: SignIn | undefined, onSignedIn: () => Promise<void>) {
    const shown = new Promise<string>((resolve) => {
      this.showPage = resolve;
    });
    this.result = (previous?.cancel() ?? Promise.resolve()).then(() => this.run(server, config, onSignedIn));
    this.page = Promise.race([shown, this.result.then(() => Promise.reject(new Error('The sign-in was cancelled.')))]);
  }

  paste(address: string): void {
    if (address.trim()) this.answer?.(address.trim());
  }

  async cancel(): Promise<void> {
    this.cancelled.abort();
    await this.result.catch(() => {});
  }

  private pasted({ signal: withdrawn }: AuthPrompt, signal: AbortSignal): Promise<string> {
    const ended = withdrawn ? AbortSignal.any([withdrawn, signal]) : signal;
    return new Promise((resolve, reject) => {
      this.answer = resolve;
      ended.throwIfAborted();
      ended.addEventListener('abort', () => reject(ended.reason));
    });
  }

  private async run(server: ModelServer, config: HomeAndEnv, onSignedIn: () => Promise<void>): Promise<boolean> {
    const { signal } = this.cancelled;
    const timer = setTimeout(() => this.cancelled.abort(), longestWait).unref();
    try {
      const tokens = await (await signInFlow(server, config)).login(
        {
          signal,
          prompt: (prompt) => this.pasted(prompt, signal),
          notify: (event) => event.type === 'auth_url' && this.showPage?.(event.url),
        },
        { agentName: 'Tenon', getDeviceId: () => installationId(config.home) },
      );
      await saveTokens(server, tokens, config);
      await onSignedIn();
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const cause = /^Port (\d+) is in use/.exec(messageOf(error));
      throw new Error(
        `The sign-in to ${server.vendor?.account} failed: ${cause ? `${cause[0]}. End the other program's sign-in, and try again.` : messageOf(error)}`,
      );
    } finally {
      clearTimeout(timer);
    }
  }
}
