import { messageOf, UsageError } from '../../shared/errors.ts';
import type { SessionEvent } from '../../shared/events.ts';
import { isLocal, presetNamed } from '../../shared/presets.ts';
import type { Rule } from '../../shared/protocol/permissions.ts';
import type { SettingsView } from '../../shared/settings/index.ts';
import type { Config } from '../config/config.ts';
import { merge, type Patch } from '../config/jsonc.ts';
import { checkedSettings } from '../config/launch.ts';
import type { SessionLayers } from '../config/layers.ts';
import { ModelError } from '../models/model.ts';
import { resolveModel } from '../models/server.ts';
import type { Store } from '../store/store.ts';
import type { SessionLog } from './log.ts';

/** Where a session's history goes. */
interface Destination {
  /** Its name in `providers`. It is empty for the `baseUrl` setting. */
  provider: string;
  /** The server's origin, or `local`. It is empty if that is not known. */
  address: string;
  /** Which of the two settings came from a flag or a variable. */
  fromLaunch: { model?: boolean; baseUrl?: boolean };
}

/** What is stored with a session: the settings that were chosen for it, and these beside them. */
interface Stored extends Patch {
  $started?: SessionLayers['started'];
  $destination?: Destination;
  $granted?: Rule[];
}

function destinationOf({ settings, origins }: SettingsView, env: NodeJS.ProcessEnv): Destination {
  const { model = '' } = settings;
  const fromLaunch = { model: origins.model === 'launch', baseUrl: origins.baseUrl === 'launch' };
  if (isLocal(model)) return { provider: 'local', address: 'local', fromLaunch };
  const { name, baseUrl } = resolveModel(model, settings, env).server;
  return { provider: name, address: new URL(baseUrl).origin, fromLaunch };
}

/** The user has given a provider a new address, so the sessions that use it go on there. */
export function moveSessions({ sessions }: Pick<Store, 'sessions'>, provider: string, from: string, to: string): void {
  for (const { id } of sessions.list()) {
    const { $destination, ...rest }: Stored = sessions.settings(id);
    if ($destination?.provider === provider && $destination.address === new URL(from).origin)
      sessions.configure(id, { ...rest, $destination: { ...$destination, address: new URL(to).origin } });
  }
}

/**
 * A session's own settings: what was chosen for it, the defaults that it began with, and the server that has its
 * history. Only a choice made for the session sends that history to another server.
 */
export class OwnSettings {
  private stored: Stored = {};
  private layers: SessionLayers = { chosen: {}, started: {} };
  /** The model of the requests under way. It becomes the session's own once it has replied. */
  private asked?: { model: string; destination: Destination };

  constructor(
    private readonly log: SessionLog,
    private readonly config: Config,
  ) {
    this.refresh();
  }

  get view(): SettingsView {
    return this.config.view(this.layers);
  }

  get granted(): Rule[] {
    return this.stored.$granted ?? [];
  }

  set granted($granted: Rule[]) {
    this.save({ $granted });
  }

  /** Takes in what another process has chosen. */
  refresh(): void {
    const stored: Stored = this.log.store.sessions.settings(this.log.id);
    if (JSON.stringify(stored) !== JSON.stringify(this.stored)) this.adopt(stored);
    if (!stored.$started && this.log.events.some(({ type, thread }) => type === 'reply' && !thread)) this.readFromLog();
    this.keepProvider();
  }

  /** `null` removes a choice, so that the default applies. Choosing a model chooses its server too. */
  choose(patch: Patch): void {
    this.refresh();
    const { $started, $destination, $granted, ...before } = this.stored;
    const chosen = checkedSettings(merge(before, patch));
    const next: Stored = { ...chosen, $started, $destination, $granted };
    if (patch.model !== undefined || patch.baseUrl !== undefined) {
      const started = { ...$started, ...(patch.model !== undefined && { model: undefined }) };
      const view = this.config.view({ ...this.layers, chosen, started });
      try {
        next.$destination = destinationOf(view, this.config.env);
      } catch (error) {
        throw new UsageError(messageOf(error));
      }
      next.$started = { ...started, model: view.settings.model ?? '' };
      this.asked = undefined;
    }
    this.write(next);
  }

  /** Called before the session's model is opened. Throws if the settings now lead to another server. */
  checkDestination(): void {
    this.refresh();
    const { $destination: before, $started } = this.stored;
    const { model = '' } = this.view.settings;
    const now = before ? this.destination() : destinationOf(this.view, this.config.env);
    // Whoever names the server at each start means the one that they name now.
    const named = now?.provider ? model !== $started?.model && 'model' : 'baseUrl';
    const relaunched = named && before?.fromLaunch[named] && now?.fromLaunch[named];
    if (!now || (before && now.address !== before.address && !relaunched)) {
      const place = before?.address ? ` at ${before.address.replace(/^https?:\/\//, '')}` : '';
      const cause = `This session used ${model || 'the model'}${place}, which is no longer set up. Nothing was sent.`;
      throw new ModelError('moved', `${cause} Choose a model (--model), and the conversation goes on with that one.`);
    }
    if (!before) this.asked = { model, destination: now };
    else if (now.address !== before.address || model !== $started?.model) this.bind(model, now);
  }

  /** The modes become the session's own with its first message, and the model with its first reply. */
  follow({ type, thread }: SessionEvent): void {
    if (thread) return;
    if (type === 'reply' && this.asked && !this.stored.$destination)
      this.bind(this.asked.model, this.asked.destination);
    if (type !== 'user' || this.stored.$started?.approval) return;
    const { settings, origins } = this.config.view({ ...this.layers, chosen: {} });
    const disable = origins.disable === 'launch' ? settings.disable : undefined;
    this.save({ $started: { ...this.stored.$started, approval: settings.approval, mode: settings.mode, disable } });
  }

  private destination(view = this.view): Destination | undefined {
    try {
      return destinationOf(view, this.config.env);
    } catch {
      return undefined;
    }
  }

  private bind(model: string, $destination: Destination): void {
    this.save({ $destination, $started: { ...this.stored.$started, model } });
  }

  /** A model that was named without its provider stays with it when more providers are set up. */
  private keepProvider(): void {
    const { $destination, $started } = this.stored;
    const model = $started?.model;
    if (!$destination?.provider || !model || this.view.settings.model !== model) return;
    if (model.startsWith(`${$destination.provider}:`) || this.destination()?.address === $destination.address) return;
    const chosen = { ...this.layers.chosen, model: `${$destination.provider}:${model}` };
    if (this.destination(this.config.view({ ...this.layers, chosen }))?.address === $destination.address)
      this.write({ ...this.stored, model: chosen.model, $started: { ...$started, model: chosen.model } });
  }

  /** 0.1.0 stored only what was chosen. The log has the work mode and the model, but not the server. */
  private readFromLog(): void {
    const { settings, origins } = this.view;
    const events = this.log.events.filter(({ thread }) => !thread);
    const mode = events.findLast((event) => event.type === 'turn_started')?.mode;
    const replies = events.filter((event) => event.type === 'reply').filter(({ bot }) => !bot);
    const replied = replies.findLast(({ model }) => model !== settings.fallbackModel)?.model;
    const given = origins.model === 'session' || origins.model === 'launch' || origins.baseUrl === 'launch';
    const model = (given ? undefined : replied) ?? settings.model ?? '';
    const found = this.destination(
      model === (settings.model ?? '') ? this.view : this.config.view({ chosen: { model }, started: {} }),
    );
    // Any server takes a name that it does not know, so the name must be one that belongs to it.
    const belongs =
      model === (this.config.settings.model ?? '') ||
      (found?.provider
        ? model.startsWith(found.provider) || presetNamed(found.provider)?.owns?.test(model)
        : !model.includes(':') || origins.baseUrl === 'launch');
    const $destination =
      found && belongs ? found : { provider: '', address: '', fromLaunch: { model: true, baseUrl: true } };
    this.write({ ...this.stored, $started: { mode, model }, $destination });
  }

  private save(change: Stored): void {
    this.write({ ...this.log.store.sessions.settings(this.log.id), ...change });
  }

  private write(stored: Stored): void {
    this.log.store.sessions.configure(this.log.id, stored);
    this.adopt(stored);
  }

  private adopt(stored: Stored): void {
    const { $started: started = {}, $destination, $granted, ...chosen } = stored;
    this.stored = stored;
    this.layers = { chosen, started, modelFromLaunch: $destination?.fromLaunch.model };
  }
}
