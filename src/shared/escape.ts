/** A pattern that matches exactly this text, for JavaScript and for ripgrep. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Control characters, and those that hide or reorder the text around them. */
const deceptive = /(?![\t\n])[\p{Cc}\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]/gu;

/** Replaces such characters with their code points, so that the user sees exactly what they approve. */
export function revealed(text: string): string {
  return text.replace(deceptive, (found) => `‹U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`);
}
