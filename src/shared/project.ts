export interface WorkspaceSummary {
  /** A real path, or an `ssh://` address. Requests name a workspace by this. */
  id: string;
  name: string;
  openedAt: number;
  /** The folder is no longer where it was. */
  missing?: boolean;
}

/** `changed` means trusted once, but the project's own settings differ since; it counts as untrusted. */
export interface Trust {
  state: 'trusted' | 'untrusted' | 'changed';
  /** The project's own settings files. With none, there is nothing to ask about. */
  files: string[];
  /** Differs whenever one of those files does. */
  fingerprint: string;
  /** The files that were edited, added or removed since the project was trusted. */
  changed?: string[];
}

export const isSshAddress = (location: string) => /^\s*ssh:\/\//i.test(location);
