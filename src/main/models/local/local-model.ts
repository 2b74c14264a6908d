import { basename } from 'node:path';
import { formatSize } from '../../../shared/format.ts';
import type { Reply } from '../../../shared/messages.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { findNode, provideNode } from '../../network/runtimes.ts';
import { isSmallByName } from '../listing.ts';
import type { Model, ModelProfile, ModelRequest, StreamListener } from '../model.ts';
import { ServerCache } from '../server-cache.ts';
import { normaliseCalls } from '../wire/names.ts';
import type { StoredReplay } from '../wire/wire.ts';
import { withWrittenCalls } from '../wire/written-calls.ts';
import { localFile } from './catalogue.ts';
import { installLocal, isInstalled, planLocal, refuseUnlessAllowed, runtimeFolder } from './install.ts';
import { runLocally } from './runtime.ts';

const largestContext = 32_768;

/** A GGUF file in the built-in runtime. The first request fetches whatever is missing. */
export class LocalModel implements Model {
  private readonly path: string;
  private readonly cache: ServerCache;

  constructor(
    private readonly name: string,
    private readonly settings: Settings,
    private readonly config: HomeAndEnv,
  ) {
    this.path = localFile(name, config).path;
    this.cache = new ServerCache(config.home, this.path);
  }

  get contextWindow(): number {
    return this.settings.contextWindow ?? this.cache.learned.window ?? largestContext;
  }

  async profile(): Promise<ModelProfile> {
    return { local: true, small: isSmallByName(basename(this.path)) };
  }

  async complete(request: ModelRequest, listener: StreamListener = {}): Promise<Reply> {
    const { name, path, settings, config } = this;
    const { signal, ...conversation } = request;
    const found = isInstalled(name, config) && (await findNode(config));
    const node = found || (await this.install(signal, listener));
    const { contextWindow, localThreads: threads, reasoningEffort: effort, maxOutputTokens } = settings;
    const answer = await runLocally({
      loading: {
        folder: runtimeFolder(config.home),
        path,
        contextSize: contextWindow ?? { max: largestContext },
        threads,
      },
      generation: { ...conversation, id: path, effort, maxOutputTokens },
      node,
      env: config.env,
      signal,
      listener,
      loaded: (window) => contextWindow || this.cache.learn({ window }),
    });
    const { calls, replay, ...rest } = withWrittenCalls(answer, request.tools);
    const kept: StoredReplay = { path: 'local', id: path, data: replay };
    return { ...rest, calls: normaliseCalls(calls, request), model: name, replay: kept };
  }

  /** Returns the Node that runs the model. */
  private async install(signal: AbortSignal, listener: StreamListener): Promise<string> {
    refuseUnlessAllowed(this.settings);
    const { downloads } = await planLocal(this.name, this.config);
    const parts = downloads.map(({ label, bytes, done }) => `${label} (${formatSize(bytes - done)})`);
    listener.notice?.({
      level: 'info',
      text: `Downloading ${parts.join(' and ')} into ${this.config.home}. If stopped, it resumes next time.`,
    });
    await installLocal(this.name, this.config, signal, (progress) => listener.progress?.(progress));
    return provideNode(this.config, signal);
  }
}
