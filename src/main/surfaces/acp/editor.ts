import { isAbsolute, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentContext, ClientCapabilities, ReadTextFileRequest, SessionUpdate } from '@agentclientprotocol/sdk';
import { oneAtATime } from '../../../shared/queue.ts';
import type { Notice } from '../../../shared/status.ts';
import { decode, isBinary } from '../../checkout/files/encoding.ts';
import { withLineFeeds } from '../../checkout/files/text-file.ts';
import type { UnsavedFiles } from '../../config/launch.ts';
import { shortHash } from '../../store/hash.ts';

interface EditorPlace {
  session: string;
  /** The project's real path. */
  workspace: string;
  /** The project as the editor names it, which may be through a symlink. */
  cwd: string;
}

const answerLimitMs = 10_000;
/** An editor takes a moment to reload a file that a command has changed. */
const reloadMs = 400;

/** Editors differ in whether they give back the byte order mark, the line endings and the last line break. */
const versionOf = (text: string) => shortHash(withLineFeeds(text).replace(/^\uFEFF|\n$/g, ''), 32);

/** The editor, as one session talks to it. */
export class Editor {
  private readonly inOrder = oneAtATime();
  /** The versions that each file has had on disk. A buffer that holds one of them has only not been reloaded. */
  private readonly saved = new Map<string, Set<string>>();
  private afterText = false;

  constructor(
    readonly connection: AgentContext,
    readonly capabilities: ClientCapabilities,
    readonly place: EditorPlace,
  ) {}

  /** Updates arrive in the order of these calls, also one that takes time to make. */
  send(update: SessionUpdate | (() => Promise<SessionUpdate>)): void {
    this.inOrder(async () => {
      const made = typeof update === 'function' ? await update() : update;
      const kind = made.sessionUpdate;
      if (kind.endsWith('_chunk') || kind === 'tool_call') this.afterText = kind === 'agent_message_chunk';
      await this.connection.notify('session/update', { sessionId: this.place.session, update: made });
      // The editor has gone, and Tenon is about to end.
    }).catch(() => {});
  }

  /** Resolves once every update so far has been sent. */
  sent(): Promise<void> {
    return this.inOrder(async () => {});
  }

  /** Starts a paragraph of the agent's message. */
  say(markdown: string): void {
    this.send(async () => ({
      sessionUpdate: 'agent_message_chunk',
      content: { type: 'text', text: this.afterText ? `\n\n${markdown}` : markdown },
    }));
  }

  notice(severity: Notice['level'], text: string): void {
    if (this.capabilities.session?.notices) this.send({ sessionUpdate: 'notice', severity, title: text });
    else this.say(text.replace(/[\\`*_[\]<>]/g, '\\$&').replace(/^/gm, '> '));
  }

  absolute(path: string): string {
    return resolve(this.place.cwd, path);
  }

  /** The project's name for one of the editor's paths. One outside the project stays absolute. */
  relative(path: string): string {
    const names = [this.place.cwd, this.place.workspace].map((root) => relative(root, path).replaceAll('\\', '/'));
    return names.find((name) => !/^\.\.(\/|$)/.test(name) && !isAbsolute(name)) ?? path;
  }

  /** Those of the files whose buffer holds something that is not on disk. */
  async unsaved(files: Parameters<UnsavedFiles>[1]): Promise<string[]> {
    if (!this.capabilities.fs?.readTextFile) return [];
    const found = files.map(async ({ path, before }) => {
      if (before && isBinary(before)) return [];
      const versions = this.saved.get(path) ?? new Set();
      this.saved.set(path, versions.add(versionOf(before ? decode(before) : '')));
      const differs = async () => {
        const text = await this.buffer(path);
        return text !== undefined && !versions.has(versionOf(text));
      };
      return (await differs()) && (await sleep(reloadMs).then(differs)) ? [path] : [];
    });
    return (await Promise.all(found)).flat();
  }

  /** An editor answers with an error for a file that it does not have. */
  private async buffer(path: string): Promise<string | undefined> {
    const limit = AbortSignal.timeout(answerLimitMs);
    const params: ReadTextFileRequest = { sessionId: this.place.session, path: this.absolute(path) };
    try {
      const options = { cancellationSignal: limit, stopWaitingOnCancel: true };
      return (await this.connection.request('fs/read_text_file', params, options)).content;
    } catch {
      if (limit.aborted) throw new Error(`The editor did not say whether ${path} is saved. Nothing was changed.`);
    }
  }
}
