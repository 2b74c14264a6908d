import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import type { SshQuestion } from '../../../shared/protocol/ssh.ts';

/** Resolves with nothing if the user declines, or if there is nobody to ask. */
export type Ask = (question: Omit<SshQuestion, 'id'>, signal: AbortSignal) => Promise<string | undefined>;

const passphrase = /^Enter passphrase/i;
/** Unlike a one-time code, these can be used again. */
const reusable = /^Enter passphrase|(?:'s |\) |^)password(?: for \S+)?:$/i;

function kindOf(text: string, hint: string): SshQuestion['kind'] {
  if (hint === 'none') return 'notice';
  if (hint === 'confirm') return 'confirm';
  return /continue connecting \(yes\/no/.test(text) ? 'hostKey' : 'secret';
}

/** The questions of one run of ssh, which come through `resources/ssh/askpass.sh`. */
export class Prompts {
  unanswered?: SshQuestion['kind'];
  private readonly over = new AbortController();
  private readonly asked = new Set<string>();
  private readonly given = new Map<string, string>();

  constructor(
    private readonly host: string,
    private readonly ask: Ask,
    /** Passwords and passphrases that have worked. They stay in memory, so that Tenon can reconnect by itself. */
    private readonly remembered: Map<string, string>,
  ) {}

  /** Returns whether ssh may go on. Left to itself, it would try an empty password in place of a missing one. */
  async answer(pipePath: string, prompt: string, hint: string): Promise<boolean> {
    // Held open until ssh is done, so that the script neither misses its answer nor outlives Tenon.
    const pipe = openSync(pipePath, 'r+');
    this.over.signal.addEventListener('abort', () => {
      closeSync(pipe);
      rmSync(pipePath, { force: true });
    });
    const text = prompt.replace(/[^\P{Cc}\n]/gu, '').trim();
    const kind = kindOf(text, hint);
    const reply = await this.reply(kind, text);
    if (this.over.signal.aborted || kind === 'notice') return true;
    if (reply === undefined) this.unanswered = kind;
    if (reply === undefined && !passphrase.test(text)) return false;
    writeSync(pipe, reply === undefined ? '\n' : `+${reply}\n`);
    return true;
  }

  end(signedIn: boolean): void {
    this.over.abort();
    if (signedIn) for (const [text, reply] of this.given) this.remembered.set(text, reply);
  }

  private async reply(kind: SshQuestion['kind'], text: string): Promise<string | undefined> {
    const again = this.asked.has(text);
    this.asked.add(text);
    if (again) this.remembered.delete(text);
    if (this.remembered.has(text)) return this.remembered.get(text);
    if (this.unanswered) return undefined;
    const shown = kind === 'hostKey' ? text.replace(/\nAre you sure.*$/, '') : text;
    const reply = await this.ask({ host: this.host, kind, text: shown, again }, this.over.signal);
    if (kind !== 'secret') return reply === 'yes' ? reply : undefined;
    if (reply !== undefined && reusable.test(text)) this.given.set(text, reply);
    return reply;
  }
}
