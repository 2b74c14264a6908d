import { z } from 'zod';
import type { LanguagesStatus } from '../lsp.ts';
import { inCheckout, method } from './method.ts';

const ofLanguage = { ...inCheckout, language: z.string() };

export const lspRequests = {
  /** Starts no server and installs none. */
  'lsp/status': method(inCheckout).returns<LanguagesStatus>(),
  'lsp/install': method(ofLanguage),
  /** Stops a language's servers and forgets their failures. They start again when they are next needed. */
  'lsp/stop': method(ofLanguage),
};

export interface LspNotifications {
  'lsp/changed': { workspace: string };
}
