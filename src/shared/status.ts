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
