import type { z } from 'zod';
import { presetNamed } from '../../shared/presets.ts';
import { modelRequests } from '../../shared/protocol/models.ts';
import { deleteKey, savedKey, saveKey } from '../config/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import { listModels } from '../models/listing.ts';
import { installLocal, planLocal, refuseUnlessAllowed } from '../models/local/install.ts';
import { forgetModels } from '../models/open.ts';
import { discover, keyPlace, listProviders, tryModel } from '../models/providers.ts';
import { cleanKey, describeServer, type ModelServer, workspaceHeader } from '../models/server.ts';
import { accountServer, SignIn } from '../models/sign-in.ts';
import { signOut } from '../models/tokens.ts';
import { moveSessions } from '../session/own-settings.ts';
import { subject } from './subject.ts';

const installs = new WeakMap<Engine, AbortController>();
const signIns = new WeakMap<Engine, SignIn>();

type Draft = z.output<(typeof modelRequests)['models/browse']['params']>;

/** A server as it is typed into a form. What the settings add to a provider is for its saved address, unless `keepKey` is set. */
async function drafted(draft: Draft, engine: Pick<Engine, 'config' | 'env' | 'home'>): Promise<ModelServer> {
  const { name, baseUrl, api, keepKey, workspaceId } = draft;
  // Only the `baseUrl` setting has no name, and only it may be sent TENON_API_KEY.
  const typed = { ...describeServer(name || 'new', { baseUrl, api }, engine.env), name };
  const provider = engine.config.settings.providers[name];
  const saved = provider && savedServer(name, engine);
  const same = saved?.baseUrl === typed.baseUrl;
  const server = saved && (same || keepKey) ? describeServer(name, { ...provider, baseUrl, api }, engine.env) : typed;
  const key = draft.key || (saved && keepKey && !same ? await savedKey(saved.baseUrl, engine) : undefined);
  const headers = workspaceId ? { ...server.headers, [workspaceHeader]: workspaceId } : server.headers;
  return { ...server, headers, key: key && cleanKey(key) };
}

/** Nothing, if the provider is unknown or its address is broken; it can be fixed or removed all the same. */
function savedServer(name: string, { config, env }: Pick<Engine, 'config' | 'env' | 'home'>): ModelServer | undefined {
  const provider = config.settings.providers[name];
  try {
    return provider && describeServer(name, provider, env);
  } catch {
    return undefined;
  }
}

function freeName({ name, baseUrl, vendor }: ModelServer, engine: Pick<Engine, 'config' | 'env' | 'home'>): string {
  const { providers } = engine.config.settings;
  const host = new URL(baseUrl).host
    .replace(/^api\./, '')
    .replace(/[^a-z0-9.]+/g, '-')
    .replace(/^\W+/, '');
  const wish = name || vendor?.name || host;
  const taken = (each: string) =>
    each === 'local' || (Object.hasOwn(providers, each) && savedServer(each, engine)?.baseUrl !== baseUrl);
  let free = wish;
  for (let number = 2; taken(free); number++) free = `${wish}-${number}`;
  return free;
}

/** Deletes the key of an address that no provider has any more. */
async function dropUnusedKey(
  old: ModelServer | undefined,
  engine: Pick<Engine, 'config' | 'env' | 'home'>,
): Promise<void> {
  const inUse = Object.keys(engine.config.settings.providers).some(
    (name) => savedServer(name, engine)?.baseUrl === old?.baseUrl,
  );
  if (old && !inUse) {
    await deleteKey(old.baseUrl, engine);
    await signOut(old, engine);
  }
  forgetModels(engine);
}

export default subject(modelRequests, {
  async 'models/list'({ workspace, session, refresh }, engine) {
    const { config } = workspace ? await engine.checkout(workspace) : engine;
    return listProviders((session ? await engine.session(session) : config).settings, engine, refresh);
  },
  'models/discover': (_, engine) => discover(engine),
  'models/browse': async (draft, engine) => listModels(await drafted(draft, engine), engine),
  'models/test': async (draft, engine) =>
    tryModel(await drafted(draft, engine), draft.model.trim(), engine.config.settings, engine),

  async 'models/save'(draft, engine) {
    const name = draft.replace && draft.name ? draft.name : freeName(await drafted(draft, engine), engine);
    const { api = null } = draft;
    const old = savedServer(name, engine);
    const server = await drafted({ ...draft, name }, engine);
    if (server.key) {
      await saveKey(server.baseUrl, server.key, engine);
      // A sign-in would be used in place of the new key.
      await signOut(server, engine);
    }
    const baseUrl = server.baseUrl === presetNamed(name)?.baseUrl ? null : server.baseUrl;
    const moved = old && old.baseUrl !== server.baseUrl;
    const dropped = moved && !draft.keepKey && { keyVariable: null, headers: null };
    if (moved) moveSessions(engine.store, name, old.baseUrl, server.baseUrl);
    await engine.config.update('user', { providers: { [name]: { baseUrl, api, ...dropped } } });
    if (draft.workspaceId)
      await engine.config.update('user', {
        providers: { [name]: { headers: { [workspaceHeader]: draft.workspaceId } } },
      });
    await dropUnusedKey(old, engine);
    return { name, key: keyPlace(server, engine) };
  },

  async 'models/remove'({ name }, engine) {
    const old = savedServer(name, engine);
    const using = (['model', 'fallbackModel'] as const).filter((key) =>
      engine.config.settings[key]?.startsWith(`${name}:`),
    );
    await engine.config.update('user', {
      providers: { [name]: null },
      ...Object.fromEntries(using.map((key) => [key, null])),
    });
    await dropUnusedKey(old, engine);
  },

  async 'models/signIn'({ name }, engine) {
    const server = accountServer(name);
    const signIn = new SignIn(server, engine, signIns.get(engine), async () => {
      await engine.config.update('user', { providers: { [freeName(server, engine)]: {} } });
    });
    signIns.set(engine, signIn);
    return { url: await signIn.page };
  },
  'models/signInResult': (_, engine) => signIns.get(engine)?.result ?? false,
  'models/signInPaste': ({ address }, engine) => signIns.get(engine)?.paste(address),
  'models/signInCancel': (_, engine) => signIns.get(engine)?.cancel(),
  'models/signOut': ({ name }, engine) => signOut(accountServer(name), engine),

  'models/localPlan': ({ model }, engine) => planLocal(model, engine),

  async 'models/localInstall'({ model }, engine) {
    refuseUnlessAllowed(engine.config.settings);
    installs.get(engine)?.abort();
    const pause = new AbortController();
    installs.set(engine, pause);
    try {
      await installLocal(model, engine, pause.signal, (progress) => engine.notify('models/progress', progress));
      return true;
    } catch (error) {
      if (pause.signal.aborted) return false;
      throw error;
    }
  },
  'models/localPause': (_, engine) => installs.get(engine)?.abort(),
});
