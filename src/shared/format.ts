/** `count(1, 'file')` is "1 file"; `count(2, 'match', 'matches')` is "2 matches". */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? one : many}`;
}

/** A download's size as people read it: "5.7 GB". */
export function formatSize(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}

// The `Intl` formats are made on first use, because making one slows the start.
let compact: Intl.NumberFormat | undefined;
let clock: Intl.DateTimeFormat | undefined;
let calendar: Intl.DateTimeFormat | undefined;

export function tokens(amount: number): string {
  compact ??= new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
  return compact.format(amount).replace('K', 'k');
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.01 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 9950 ? `${Math.max(milliseconds / 1000, 0.1).toFixed(1)}s` : elapsed(milliseconds + 500);
}

/** In whole seconds, for a clock that is running. */
export function elapsed(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** The time if it is today, or else the date. Unlike "5 minutes ago", it needs no timer to stay correct. */
export function moment(at: number): string {
  clock ??= new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
  calendar ??= new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
  return (new Date(at).toDateString() === new Date().toDateString() ? clock : calendar).format(at);
}
