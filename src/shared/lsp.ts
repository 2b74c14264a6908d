/** Where a server's program comes from. */
export type ServerSource = 'project' | 'user' | 'tenon';

export const sourceNames: Record<ServerSource, string> = {
  project: 'from the project',
  user: 'your own copy',
  tenon: 'installed by Tenon',
};

/** `available` is not installed, but will be when it is first needed. `untrusted` waits for the project to be trusted. */
export type LanguageState =
  'running' | 'starting' | 'installing' | 'failed' | 'installed' | 'available' | 'untrusted' | 'missing' | 'disabled';

export interface LanguageStatus {
  id: string;
  title: string;
  /** The project has files in it. */
  used: boolean;
  state: LanguageState;
  /** The server's name. */
  server: string;
  source?: ServerSource;
  /** The folders that a server is running for. */
  roots: string[];
  /** Why the server cannot run. */
  problem?: string;
  remedy?: string;
  installable: boolean;
}

export interface LanguagesStatus {
  languages: LanguageStatus[];
  /** What is wrong with `lsp.yaml` or `lsp.json`. */
  problems: string[];
}
