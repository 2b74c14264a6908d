import { posix } from 'node:path';
import { isRecord } from '../../../config/jsonc.ts';
import type { ServerPlan } from '../setup/plan.ts';

const everySymbol = { valueSet: Array.from({ length: 26 }, (_, index) => index + 1) };

const capabilities = {
  general: { positionEncodings: ['utf-16'] },
  window: { workDoneProgress: true },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    workspaceEdit: { documentChanges: true, resourceOperations: ['create', 'rename', 'delete'] },
    symbol: { symbolKind: everySymbol },
  },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    hover: { contentFormat: ['markdown', 'plaintext'] },
    definition: { linkSupport: true },
    references: {},
    rename: {},
    callHierarchy: {},
    documentSymbol: { hierarchicalDocumentSymbolSupport: true, symbolKind: everySymbol },
  },
  experimental: { serverStatusNotification: true },
};

export interface InitializeResult {
  capabilities?: { diagnosticProvider?: unknown; textDocumentSync?: { save?: unknown } };
  serverInfo?: { name?: string; version?: string };
}

export function initializeParams({ server, root }: ServerPlan, rootUri: string) {
  return {
    // Tenon's process cannot be seen from a sandbox or another machine, and a server exits if it cannot find it.
    processId: null,
    clientInfo: { name: 'Tenon' },
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: posix.basename(root) }],
    initializationOptions: server.initialization ?? {},
    capabilities,
  };
}

/** The answer to a server's own request. A server never gets to write a file or to show anything. */
export function answerTo(method: string, params: unknown, plan: ServerPlan, rootUri: string): unknown {
  if (method === 'workspace/workspaceFolders') return initializeParams(plan, rootUri).workspaceFolders;
  if (method === 'workspace/applyEdit') return { applied: false };
  if (method === 'window/showDocument') return { success: false };
  if (method !== 'workspace/configuration') return null;
  const { settings = {} } = plan.server;
  return (params as { items: { section?: string }[] }).items.map(({ section }) =>
    (section ? section.split('.') : []).reduce<unknown>(
      (value, key) => (isRecord(value) ? value[key] : null) ?? null,
      settings,
    ),
  );
}
