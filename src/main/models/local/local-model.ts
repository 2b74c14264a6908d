import { basename } from 'node:path';
import { formatSize } from '../../../shared/format.ts';
import type { Reply } from '../../../shared/messages.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import { isSmallByName } from '../listing.ts';
import { Memory } from '../memory.ts';
import type { Model, ModelProfile, ModelRequest, StreamListener } from '../model.ts';
import type { Machine } from '../server.ts';
import { settleCalls } from '../wire/names.ts';
import type { StoredReplay } from '../wire/wire.ts';
import { withWrittenCalls } from '../wire/written-calls.ts';
import { localFile } from './catalogue.ts';
import {
  installLocal,
  isInstalled,
  planLocal,
  refuseUnlessAllowed,
  runtimeEnvironment,
  runtimeFolder,
} from './install.ts';
import { runLocally } from './runtime.ts';

const largestContext = 32_768;

/** A GGUF file in the built-in runtime. The first request fetches whatever is missing. */
export class LocalModel implements Model {
  private readonly path: string;
  private readonly memory: Memory;

  constructor(
    private readonly name: string,
    private readonly settings: Settings,
    private readonly machine: Machine,
  ) {
    this.path = localFile(name, machine).path;
    this.memory = new Memory(machine.home, this.path);
  }

  get contextWindow(): number {
    return this.settings.contextWindow ?? this.memory.learned.window ?? largestContext;
  }

  async profile(): Promise<ModelProfile> {
    return { local: true, small: isSmallByName(basename(this.path)) };
  }

  async complete(request: ModelRequest, listener: StreamListener = {}): Promise<Reply> {
    const { name, path, settings, machine } = this;
    const { signal, ...conversation } = request;
    if (!isInstalled(name, machine)) await this.install(signal, listener);
    const { contextWindow, localThreads: threads, reasoningEffort: effort, maxOutputTokens } = settings;
    const answer = await runLocally({
      loading: {
        folder: runtimeFolder(machine.home),
        path,
        contextSize: contextWindow ?? { max: largestContext },
        threads,
      },
      generation: { ...conversation, id: path, effort, maxOutputTokens },
      env: await runtimeEnvironment(machine),
      signal,
      listener,
      loaded: (window) => contextWindow || this.memory.learn({ window }),
    });
    const { calls, replay, ...rest } = withWrittenCalls(answer, request.tools);
    const kept: StoredReplay = { path: 'local', id: path, data: replay };
    return { ...rest, calls: settleCalls(calls, request), model: name, replay: kept };
  }

  private async install(signal: AbortSignal, listener: StreamListener): Promise<void> {
    refuseUnlessAllowed(this.settings);
    const { downloads } = await planLocal(this.name, this.machine);
    const parts = downloads.map(({ label, bytes, done }) => `${label} (${formatSize(bytes - done)})`);
    listener.notice?.({
      level: 'info',
      text: `Downloading ${parts.join(' and ')} into ${this.machine.home}. If stopped, it resumes next time.`,
    });
    await installLocal(this.name, this.machine, signal, (progress) => listener.progress?.(progress));
  }
}
