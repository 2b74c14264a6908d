import { type Activity, silenceSeconds } from '../../shared/session.ts';
import type { StreamListener } from '../models/model.ts';
import type { Run } from '../pipeline/run.ts';

interface OpenRequest {
  /** Set while the model has sent nothing for a long time. */
  silence?: Activity;
  /** Whether starting again would discard output. */
  answering: boolean;
  modelChanged(): boolean;
  restart(): void;
}

/** A session's requests to models that are under way. It says when one is silent, and starts one again on request. */
export class ModelRequests {
  private readonly open = new Set<OpenRequest>();

  constructor(private readonly changed: () => void) {}

  get silence(): Activity | undefined {
    return [...this.open].find(({ silence }) => silence)?.silence;
  }

  retrySilent(): void {
    for (const request of this.open) if (request.silence) request.restart();
  }

  /** A newly chosen model takes over the requests that the former one is not answering. */
  followSettings(): void {
    for (const request of this.open) if (!request.answering && request.modelChanged()) request.restart();
  }

  /** Returns undefined if the request must be made again, with the settings as they are then. */
  async watch<Result>(
    run: Run,
    send: (signal: AbortSignal, listener: StreamListener) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { model } = run.settings;
    const restart = new AbortController();
    const request: OpenRequest = {
      answering: false,
      modelChanged: () => run.settings.model !== model,
      restart: () => restart.abort(),
    };
    let who = model || 'The model';
    let timer: NodeJS.Timeout | undefined;
    const stopClock = () => {
      clearTimeout(timer);
      if (!request.silence) return;
      request.silence = undefined;
      this.changed();
    };
    const startClock = (answering: boolean) => {
      stopClock();
      request.answering = answering;
      const silentSince = Date.now();
      timer = setTimeout(() => {
        Object.assign(request, { answering: false, silence: { text: `${who} has sent nothing`, silentSince } });
        this.changed();
        this.followSettings();
      }, silenceSeconds * 1000);
    };

    const heard = () => startClock(true);

    this.open.add(request);
    startClock(false);
    try {
      return await send(AbortSignal.any([run.signal, restart.signal]), {
        asking(name) {
          who = name;
          startClock(false);
        },
        heard,
        text: heard,
        reasoning: heard,
        waiting(activity) {
          request.answering = false;
          if (activity) stopClock();
          else startClock(false);
          run.busy(activity);
        },
        progress(progress) {
          startClock(false);
          run.checkout.notify('workspaces/progress', progress);
        },
      });
    } catch (error) {
      if (restart.signal.aborted && !run.signal.aborted) return undefined;
      throw error;
    } finally {
      stopClock();
      this.open.delete(request);
    }
  }
}
