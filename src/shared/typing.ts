import type { SlashCommand } from './protocol/commands.ts';

/** The slash command that a message spells, if it does. A path such as `/etc/hosts` is none. */
export function commandIn(message: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\/([\w:-]+)(?:\s+|$)(.*)/s.exec(message.trim()) ?? [];
  return name ? { name, argument } : undefined;
}

/** The word itself, and each way to leave one letter out of it. Two words that share one of these differ by a slip. */
function slipsOf(word: string): string[] {
  return [word, ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1))];
}

/** Whether what looks like a command is a sentence that starts with a folder, such as "/tmp is full, why?". */
export function isSentence(
  { name, argument }: { name: string; argument: string },
  commands: { name: string }[],
): boolean {
  const typed = name.toLowerCase();
  const slips = typed.length > 3 && typed.length < 100 ? slipsOf(typed) : [];
  const means = (known: string) => known === typed || slipsOf(known).some((slip) => slips.includes(slip));
  return argument !== '' && !commands.some((command) => means(command.name.toLowerCase()));
}

/**
 * For a character class: what touches a mention without a space in other languages. That is the letters of Thai, Lao,
 * Chinese, Japanese and Korean, their punctuation, and other languages' quotes and marks.
 */
export const unspaced = '\\u0e00-\\u0eff\\u3001-\\u9fff\\uac00-\\ud7af\\uff00-\\uffef«»‹›„“¿¡…،؛؟।';

const mentionAtEnd = new RegExp(`(?:^|[\\s([${unspaced}])@([^\\s@]*)$`);

/** The word that ends at the caret, if it can be completed: a command at the very start, or a mention. */
export function wordAtCaret(beforeCaret: string): { start: number; slash?: string; query?: string } {
  const slash = /^\/([\w:-]*)$/.exec(beforeCaret)?.[1]?.toLowerCase();
  const query = mentionAtEnd.exec(beforeCaret.slice(-300))?.[1];
  return { slash, query, start: query === undefined ? 0 : beforeCaret.length - query.length - 1 };
}

export interface Completion {
  /** Replaces the word being typed. */
  insert: string;
  label: string;
  detail?: string;
  /** A command that takes nothing more, so Enter runs it. */
  whole?: boolean;
}

/** Enter takes a completion unasked only if it holds the typed word. A looser match needs Tab or an arrow key. */
export function spellsOut({ insert }: Completion, word: string): boolean {
  return insert.toLowerCase().includes(word.slice(1).toLowerCase());
}

export function commandCompletions(commands: SlashCommand[], slash: string): Completion[] {
  return commands
    .filter(({ name }) => name.includes(slash))
    .sort((one, other) => one.name.indexOf(slash) - other.name.indexOf(slash))
    .map(({ name, description, hint }) => ({
      insert: `/${name} `,
      label: hint ? `/${name} ${hint}` : `/${name}`,
      detail: description,
      whole: !hint || name === slash,
    }));
}

export function pathCompletion(path: string): Completion {
  const [, folder, label = path] = /^(.*\/)?([^/]+\/?)$/s.exec(path) ?? [];
  return { insert: /\s/.test(path) ? `@"${path}" ` : `@${path} `, label, detail: folder };
}
