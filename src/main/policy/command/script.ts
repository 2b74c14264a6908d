export interface Word {
  /** Without quotes; expansions stay as they were written. */
  text: string;
  /** Its value is known only when the line runs. */
  dynamic?: boolean;
  /** The commands whose output becomes part of it. */
  from?: ShellCommand[];
}

export interface ShellCommand {
  /** The names of the variables that are set in front of it. */
  variables: string[];
  words: Word[];
  /** The commands whose output reaches its standard input. */
  piped: ShellCommand[];
  /** A here-document or a here-string. */
  input?: Word;
}

/** All that a command line would run and open, wherever in a chain, pipe or substitution it stands. */
export interface Script {
  commands: ShellCommand[];
  writes: Word[];
  reads: Word[];
  forkBomb: boolean;
  /** False if it may run more than `commands` shows. */
  understood: boolean;
}

export function emptyScript(): Script {
  return { commands: [], writes: [], reads: [], forkBomb: false, understood: true };
}

export function joinWords(words: Word[], separator = ' '): Word {
  return {
    text: words.map(({ text }) => text).join(separator),
    dynamic: words.some(({ dynamic }) => dynamic),
    from: words.flatMap(({ from }) => from ?? []),
  };
}

const namedEscapes: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"' };

/** Reads `$'…'`. An escape that is not followed here, or a NUL, leaves the value unknown. */
export function ansiWord(quoted: string): Word {
  const text = quoted.slice(2, -1).replace(/\\(x[\da-fA-F]{1,2}|[0-7]{1,3}|.)/gs, (_, code: string) => {
    const number = code.startsWith('x') ? Number(`0${code}`) : Number.parseInt(code, 8);
    return namedEscapes[code] ?? String.fromCharCode(number < 128 ? number : 0);
  });
  return text.includes('\0') ? { text: quoted, dynamic: true } : { text };
}

/** A command's program without its folder, as a case-insensitive file system would find it. */
export function programOf(words: Word[]): string {
  return (words[0]?.text ?? '')
    .replace(/^.*[/\\]/s, '')
    .replace(/\.(?:exe|cmd|bat)$/i, '')
    .toLowerCase();
}
