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
}

/** One bar for one piece of long work. `fraction` is absent while the total is unknown. */
export interface Progress {
  id: string;
  label: string;
  fraction?: number;
  done?: boolean;
}

export interface Notice {
  level: 'info' | 'warning' | 'error';
  text: string;
}

/** A line of `tenon doctor`. `remedy` says how to fix what is not `ok`. */
export interface Health {
  name: string;
  state: 'ok' | 'missing' | 'broken';
  detail: string;
  remedy?: string;
}

export const isSshAddress = (location: string) => /^\s*ssh:\/\//i.test(location);
