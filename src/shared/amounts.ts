const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function tokens(amount: number): string {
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

const clock = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const calendar = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** A time for today, else a date. Unlike an age, it needs no timer to stay true. */
export function moment(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? clock : calendar).format(at);
}
