import { z } from 'zod';
import { providerName, type WireFormat, wireFormats } from '../settings/models.ts';
import type { Progress } from '../status.ts';
import { method } from './method.ts';

/** Where a server's key is. The key itself never leaves the engine. */
export type KeyPlace = { kind: 'keychain' } | { kind: 'file'; path: string } | { kind: 'variable'; name: string };

export interface ListedModel {
  id: string;
  contextWindow?: number;
  /** US dollars for a million tokens. It is from the `prices` setting or, like the abilities, the vendor's catalogue. */
  price?: { input: number; output: number };
  reasons?: boolean;
  seesImages?: boolean;
}

export interface ProviderView {
  /** Its key in the `providers` setting; empty for the `baseUrl` setting, and `local` for the built-in runtime. */
  name: string;
  label: string;
  baseUrl?: string;
  api?: WireFormat;
  key?: KeyPlace;
  /** The account that the user is signed in to. `key` is then where its token is. */
  account?: string;
  /** `value` is what the `model` setting takes. */
  models: (ListedModel & { value: string })[];
  /** Why it has no models to show. */
  problem?: string;
}

/** A server or a key that is on this computer already. */
export interface DiscoveredServer {
  name: string;
  label: string;
  baseUrl: string;
  detail: string;
}

export interface LocalPlan {
  /** What the `model` setting takes. */
  value: string;
  label: string;
  /** What is still to be fetched. Empty when the model is ready. */
  downloads: { label: string; bytes: number; done: number }[];
}

const server = {
  name: providerName.or(z.literal('')),
  baseUrl: z.string(),
  api: z.enum(wireFormats).optional(),
  /** Absent: the key that this address has already, if any. */
  key: z.string().optional(),
  /** The provider's address has changed, and its key and headers are meant for the new one too. */
  keepKey: z.boolean().optional(),
  /** For an Anthropic key that belongs to no one workspace. */
  workspaceId: z
    .string()
    .trim()
    .regex(/^[\w-]*$/, 'A workspace ID looks like wrkspc_01AbC')
    .optional(),
};
const local = { model: z.string().default('local') };

export const modelRequests = {
  /** The models of every server that is set up. Lists are kept for a few minutes unless `refresh` is set. */
  'models/list': method({
    workspace: z.string().optional(),
    session: z.string().optional(),
    refresh: z.boolean().optional(),
  }).returns<ProviderView[]>(),
  /** Looks for keys in the environment and servers on this computer. Only for the set-up screen. */
  'models/discover': method({}).returns<DiscoveredServer[]>(),
  /** The models of a server that is not saved yet. */
  'models/browse': method(server).returns<ListedModel[]>(),
  /** Sends one small request with a tool, and says whether the model called it. */
  'models/test': method({ ...server, model: z.string() }).returns<{ callsTools: boolean; milliseconds: number }>(),
  /** Saves a provider and its key. Without `replace`, it never takes the name of a provider at another address. */
  'models/save': method({ ...server, replace: z.boolean().optional() }).returns<{ name: string; key?: KeyPlace }>(),
  /** Forgets a provider and its key. */
  'models/remove': method({ name: providerName }),
  /** Starts to sign in to a vendor's account, in place of any sign-in under way. Returns the page for the user to open. */
  'models/signIn': method({ name: z.string() }).returns<{ url: string }>(),
  /** Waits until the sign-in is over, and saves the provider. False if it was cancelled. */
  'models/signInResult': method({}).returns<boolean>(),
  /** For a browser on another computer: the address that it was sent to after the sign-in. */
  'models/signInPaste': method({ address: z.string() }),
  'models/signInCancel': method({}),
  /** Deletes the account's tokens. False if there were none. */
  'models/signOut': method({ name: z.string() }).returns<boolean>(),
  'models/localPlan': method(local).returns<LocalPlan>(),
  /** Fetches what `localPlan` lists, with `models/progress`. False if it was paused; asking again resumes. */
  'models/localInstall': method(local).returns<boolean>(),
  'models/localPause': method({}),
};

export interface ModelNotifications {
  'models/progress': Progress;
}
